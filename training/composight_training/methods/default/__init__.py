"""The default method: the text tower's prior, word heads and the graph model, as one model."""

from composight_training.methods.default.training import train_blend

__all__ = ["train_blend"]
