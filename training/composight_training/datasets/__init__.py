"""Labelled images, in the forms that people have them."""

from composight_training.datasets.dataset import Dataset, Sample, Split
from composight_training.datasets.reading import read_dataset

__all__ = ["Dataset", "Sample", "Split", "read_dataset"]
