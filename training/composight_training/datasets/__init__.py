"""Labelled images, in the forms that people have them."""

from composight_training.datasets.checking import Finding, check_dataset, usable_samples
from composight_training.datasets.dataset import Dataset, Sample, Split
from composight_training.datasets.reading import read_dataset

__all__ = [
    "Dataset",
    "Finding",
    "Sample",
    "Split",
    "check_dataset",
    "read_dataset",
    "usable_samples",
]
