"""Biases that give each declared composition its share of its object's photos."""

from collections import Counter
from collections.abc import Sequence
from itertools import product

import numpy as np

from composight.arrays import Floats
from composight.model.factorisation import compose
from composight.model.probability import logsumexp
from composight.vocabulary.composition import Composition
from composight_training.datasets.training_data import TrainingData
from composight_training.methods.default.selection import ENOUGH_VAL
from composight_training.methods.default.word_heads import WordHeads

# Val chooses how much the biases weigh, how closely the shares follow the labels' counts, and how
# many nats a composition without labels gains. If it is rich in those, the counts say little.
_WEIGHTS, _COUNT_POWERS, _UNSEEN_GAINS = (0.0, 0.5, 1.0), (1.0, 0.5, 0.0), (0.0, 0.5, 1.0)
# The heads are too sure of the photos that taught them. As they are, they would seem never to lean
# to a composition without labels, however near its photos are. Chosen by cross-validation.
_SOFTENING = 0.7
_LEAST_OBJECT_SHARE = 1e-3
_LARGEST = 4.0  # In nats.


def list_biases(heads: WordHeads, data: TrainingData) -> dict[Composition, float] | None:
    """As much of them as val favours. None if val is too small to say."""
    if len(data.val.truth) < ENOUGH_VAL:
        return None
    train, val = ([each.composition for each in data.dataset.split(s)] for s in ("train", "val"))
    logits, object_logits = heads.logits(data.train.features)
    objects, val_logits = _shares(_SOFTENING * object_logits), heads.logits(data.val.features)[0]
    counts, choices = Counter(train), list(product(_WEIGHTS, _COUNT_POWERS, _UNSEEN_GAINS))
    losses = np.zeros(len(choices))
    biases: dict[Composition, Floats] = {}
    for name in dict.fromkeys(each.object for each in train):
        own = [each for each in data.dataset.declared if each.object == name]
        # Every composition is credited with the usual count, so that an unseen one has a share.
        wanted = np.log([counts[each] + len(train) / len(counts) for each in own])
        shown = _shown(heads, logits, objects[:, heads.vocabulary.object_ids[name]], own)
        unseen = np.array([each not in counts for each in own])
        options = [
            weight * (_shares(power * wanted + gain * unseen) - shown).clip(-_LARGEST, _LARGEST)
            for weight, power, gain in choices
        ]
        biases |= dict(zip(own, np.transpose(options), strict=True))
        rows = [row for row, each in enumerate(val) if each.object == name]
        scores, truth = _scores(heads, val_logits[rows], own), [own.index(val[i]) for i in rows]
        losses -= [_shares(scores + each)[range(len(rows)), truth].sum() for each in options]
    best = losses.argmin()
    return {each: float(bias[best]) for each, bias in biases.items() if choices[best][0]}


def _shown(
    heads: WordHeads, logits: Floats, shares: Floats, compositions: Sequence[Composition]
) -> Floats:
    """[C]: the log of the share that the heads give each of one object's compositions.

    A photo counts by the object's log-probability in it, `shares` [N], whatever its label says.
    """
    rows = shares >= shares.max() + np.log(_LEAST_OBJECT_SHARE)
    given = _shares(_SOFTENING * _scores(heads, logits[rows], compositions))
    return _shares(logsumexp(given.T + shares[rows])[:, 0])


def _scores(heads: WordHeads, logits: Floats, compositions: Sequence[Composition]) -> Floats:
    """[N, C]: log-probabilities of one object's compositions, up to a constant for each photo."""
    vectors = compose(heads.pair_biases, *heads.vocabulary.encode(compositions))
    scores: Floats = logits @ vectors[:, : logits.shape[1]].T + vectors[:, -1]
    return scores


def _shares(logs: Floats) -> Floats:
    return logs - logsumexp(logs)
