"""The whole jobs: from a data set, or from words alone, to a model folder."""

from composight_training.pipeline.supervised import train

__all__ = ["train"]
