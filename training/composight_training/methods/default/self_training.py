"""Learns from photos without labels: those that look alike tend to show the same object."""

from collections.abc import Sequence

import numpy as np

from composight.arrays import Floats
from composight.model.probability import logsumexp
from composight_training.methods.default.heads import Projection, changed, fit_objects
from composight_training.methods.default.word_heads import WordHeads

FEWEST_PHOTOS, MOST_PHOTOS = 200, 4000
_NEIGHBOURS = 15
_OWN_VOTES = 3.0
_SHARPNESS = 2.0
_VARIANCE = 0.011


def self_train(heads: WordHeads, features: Floats, blocks: Sequence[int]) -> WordHeads:
    """Each photo's guess is pooled with its neighbours', sharpened, and learnt as if a label.

    Neighbours must be mutual, so that a rare object is not outvoted. Attributes are left alone:
    the photos nearest to a red shirt are shirts of any colour.
    """
    if len(features) < FEWEST_PHOTOS:
        return heads
    heads = heads.over(sum(blocks))
    inputs, logits = heads.inputs(features), heads.logits(features)[1]
    projection = Projection.of(inputs, blocks)
    projected = projection(inputs)
    points = projected / np.maximum(np.linalg.norm(projected, axis=1, keepdims=True), 1e-6)
    cosines = points @ points.T
    near = cosines >= np.partition(cosines, -_NEIGHBOURS, axis=1)[:, -_NEIGHBOURS, None]
    votes = (near & near.T).astype(np.float32)
    np.fill_diagonal(votes, _OWN_VOTES)
    guesses = (votes @ np.exp(logits - logsumexp(logits))) ** _SHARPNESS
    guesses /= guesses.sum(axis=1, keepdims=True)
    change = fit_objects(logits, projected, guesses, _VARIANCE, weights_only=True)
    return changed(heads, projection, slice(len(heads.vocabulary.attributes), None), change)
