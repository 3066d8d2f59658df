"""The default method: a logit for each word, from the text tower and then from labels."""

from composight_training.methods.default.training import Fitted, fit_default, train_blend

__all__ = ["Fitted", "fit_default", "train_blend"]
