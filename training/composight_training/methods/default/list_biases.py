"""Biases that give each declared composition its share of its object's photos."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from composight.arrays import Floats
from composight.model.factorisation import compose
from composight.model.probability import logsumexp
from composight.vocabulary.composition import Composition
from composight_training.datasets.training_data import TrainingData
from composight_training.methods.default.selection import ENOUGH_VAL
from composight_training.methods.default.word_heads import WordHeads

_WEIGHTS = (0.0, 0.5, 1.0)
_LARGEST = 4.0  # In nats.


def list_biases(heads: WordHeads, data: TrainingData) -> dict[Composition, float] | None:
    """As much of them as val favours. None if val is too small to say."""
    if len(data.val.truth) < ENOUGH_VAL:
        return None
    declared = data.dataset.declared
    train, val = ([each.composition for each in data.dataset.split(s)] for s in ("train", "val"))
    logits, val_logits = (heads.logits(each.features)[0] for each in (data.train, data.val))
    counts, losses = Counter(train), np.zeros(len(_WEIGHTS))
    biases: dict[Composition, float] = {}
    for name in dict.fromkeys(each.object for each in train):
        own = [each for each in declared if each.object == name]
        # Every composition is credited with the usual count, so that an unseen one has a share.
        wanted = np.log([counts[each] + len(train) / len(counts) for each in own])
        shown = _scores(heads, logits[[each.object == name for each in train]], own)
        gaps = _shares(wanted) - _shares(logsumexp(_shares(shown).T)[:, 0])
        gaps = gaps.clip(-_LARGEST, _LARGEST)
        biases |= dict(zip(own, gaps.tolist(), strict=True))
        rows = [row for row, each in enumerate(val) if each.object == name]
        scores, truth = _scores(heads, val_logits[rows], own), [own.index(val[i]) for i in rows]
        losses -= [_shares(scores + w * gaps)[range(len(rows)), truth].sum() for w in _WEIGHTS]
    weight = _WEIGHTS[losses.argmin()]
    return {each: weight * bias for each, bias in biases.items() if weight}


def _scores(heads: WordHeads, logits: Floats, compositions: Sequence[Composition]) -> Floats:
    """[N, C]: log-probabilities of one object's compositions, up to a constant for each photo."""
    vectors = compose(heads.pair_biases, *heads.vocabulary.encode(compositions))
    scores: Floats = logits @ vectors[:, : logits.shape[1]].T + vectors[:, -1]
    return scores


def _shares(logs: Floats) -> Floats:
    return logs - logsumexp(logs)
