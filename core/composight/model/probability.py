"""The few functions of scores that serving needs."""

import numpy as np

from composight.arrays import Floats
from composight.model.manifest import Softmax

SOFTMAX_CANDIDATES = 64
"""A prediction's probability is normalised over this many of the best candidates."""


def logsumexp(scores: Floats) -> Floats:
    """Over the last axis, which is kept with length 1."""
    peak = scores.max(axis=-1, keepdims=True)
    total: Floats = peak + np.log(np.exp(scores - peak).sum(axis=-1, keepdims=True))
    return total


def sigmoid(logits: Floats) -> Floats:
    probabilities: Floats = np.exp(-np.logaddexp(0, -logits))
    return probabilities


def log_sigmoid(logits: Floats) -> Floats:
    # Several times as fast as `logaddexp`, which NumPy does not vectorise.
    logs: Floats = np.minimum(logits, 0) - np.log1p(np.exp(-np.abs(logits)))
    return logs


def log_complement(log_probabilities: Floats) -> Floats:
    return np.log(-np.expm1(np.minimum(log_probabilities, -1e-7)))


def prediction_probabilities(scores: Floats, softmax: Softmax) -> Floats:
    """Probabilities for scores [..., candidates] that are sorted best first."""
    logits = scores / np.float32(softmax.temperature)
    shares: Floats = np.exp(logits - logsumexp(logits[..., :SOFTMAX_CANDIDATES]))
    return shares * np.float32(softmax.ceiling)
