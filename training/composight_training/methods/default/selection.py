"""Chooses how far labels move the heads, and calibrates them, on labels that they did not see."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from composight.arrays import Bools, Floats, Ints
from composight.model.probability import logsumexp
from composight_training.engine.posterior import most_probable
from composight_training.engine.run import Run
from composight_training.methods.default.heads import (
    AttributeTruth,
    Change,
    Projection,
    changed,
    fit_attributes,
    fit_objects,
)
from composight_training.methods.default.word_heads import WordHeads

# Of each weight's prior, with the usual one first. A prior fades as labels grow; a decay would not.
VARIANCES = (0.011, 0.003, 0.04, 0.15, 0.6)
_USUAL_FOR_OBJECTS = 0.04
# In nats, for each factor of e from the usual variance: a few labels cannot argue for much.
_CHOICE_COST = 1.0
# How much of the single pairs' biases is kept. At 1, a composition that is new never wins.
_PAIR_SHARES = (0.5, 0.0, 0.25, 0.75, 1.0)
_TEMPERATURE_SPREAD = 0.15
_FOLDS = 5
ENOUGH_VAL, _ENOUGH_HELD_OUT = 200, 800
_FEWEST_TO_CALIBRATE = 15
_OTHERS = 1000

_Fit = TypeVar("_Fit")


@dataclass(frozen=True)
class Labelled:
    """`words` [N, A + O] has the labels, and `val` [N] those that must not be learnt from.

    `fresh` [N] has those that the starting heads did not learn from, which alone can judge.
    `others` [M, F] are photos without labels, which show what the labelled ones stand out from.
    """

    features: Floats
    words: Floats
    val: Bools
    fresh: Bools
    others: Floats | None = None


@dataclass(frozen=True)
class Taught:
    """`before` and `after` are the shares of the `held_out` labels that were wholly right."""

    heads: WordHeads
    held_out: int = 0
    before: float = 0.0
    after: float = 0.0


class _Trial:
    """Fits to some labels, and the logits that they give others."""

    def __init__(
        self, start: WordHeads, labelled: Labelled, blocks: Sequence[int], fit: Ints, judged: Ints
    ) -> None:
        inputs, count = start.inputs(labelled.features[fit]), len(start.vocabulary.attributes)
        others = inputs[:0] if labelled.others is None else start.inputs(labelled.others[:_OTHERS])
        self.projection = Projection.of(np.vstack([inputs, others]), blocks)
        self._level = len(others) >= len(inputs)
        self._start, self._projected = start, self.projection(inputs)
        self._logits = start.logits(labelled.features[fit])
        self._truth = AttributeTruth.of(start.vocabulary, labelled.words[fit])
        self._objects = labelled.words[fit, count:]
        self._judged = self.projection(start.inputs(labelled.features[judged]))
        self._judged_logits = start.logits(labelled.features[judged])
        self._owners = labelled.words[judged, count:].argmax(axis=1)

    def objects(self, variance: float, *, with_gaps: bool) -> tuple[Change, Floats]:
        gaps = self._truth.object_gaps() if with_gaps else 0.0
        change = fit_objects(
            self._logits[1], self._projected, self._objects, variance, level=self._level, gaps=gaps
        )
        return change, change(self._judged_logits[1], self._judged)

    def attributes(self, variance: float) -> tuple[tuple[Change, Floats, Floats], Floats]:
        """The logits [2, N, A] are those with the groups' biases, and then the single pairs'."""
        biases = self._start.pair_biases
        change, groups, pairs = fit = fit_attributes(
            self._logits[0], biases, self._projected, self._truth, variance
        )
        logits = change(self._judged_logits[0], self._judged) + (biases + groups)[self._owners]
        return fit, np.stack([logits, pairs[self._owners]])


def teach(start: WordHeads, labelled: Labelled, blocks: Sequence[int], run: Run) -> Taught:
    """Settings are chosen on val or by cross-validation. Then all but val is fitted."""
    start, count = start.over(sum(blocks)), len(start.vocabulary.attributes)
    train, val = np.flatnonzero(~labelled.val), np.flatnonzero(labelled.val & labelled.fresh)
    folds = list(_folds(train, labelled.fresh)) if len(val) < ENOUGH_VAL else []
    trials = [_Trial(start, labelled, blocks, *pair) for pair in [(train, val), *folds]]
    rows = np.concatenate([val, *(judged for _, judged in folds)])
    truth = AttributeTruth.of(start.vocabulary, labelled.words[rows])
    shares = _PAIR_SHARES if len(val) >= ENOUGH_VAL else _PAIR_SHARES[:1]

    def object_loss(logits: Floats) -> float:
        return -float((logits - logsumexp(logits))[np.arange(len(rows)), truth.objects].sum())

    def best_share(logits: Floats) -> tuple[float, float]:
        return min((truth.loss(logits[0] + share * logits[1])[0], share) for share in shares)

    run.progress("Fitting the objects", 0, 1)
    # Whether a gap in the labels is a fact about the object, only val's own pairs can tell.
    ways = (False, True) if len(val) else (False,)
    fits = (partial(_Trial.objects, with_gaps=each) for each in ways)
    object_change, objects = min(
        (_choose(trials, fit, object_loss, _USUAL_FOR_OBJECTS) for fit in fits),
        key=lambda found: object_loss(found[1]),
    )
    run.progress("Fitting the attributes", 0, 1)
    (change, groups, pairs), parts = _choose(
        trials, _Trial.attributes, lambda logits: best_share(logits)[0], VARIANCES[0]
    )
    share = best_share(parts)[1]
    heads = changed(start, trials[0].projection, slice(count, None), object_change)
    heads = changed(heads, trials[0].projection, slice(count), change)
    heads = replace(heads, pair_biases=start.pair_biases + groups + np.float32(share) * pairs)
    if len(rows) < _FEWEST_TO_CALIBRATE:
        return Taught(heads)
    attributes = parts[0] + share * parts[1]
    first, first_objects = start.logits(labelled.features[rows])
    return Taught(
        heads.scaled(*_sharpness(attributes, objects, truth)),
        len(rows),
        _exact_match(first + start.pair_biases[truth.objects], first_objects, truth),
        _exact_match(attributes, objects, truth),
    )


def _folds(train: Ints, fresh: Bools) -> Iterator[tuple[Ints, Ints]]:
    """Only as many as it takes to judge enough labels."""
    judges = np.random.default_rng(0).permutation(train[fresh[train]])
    if len(judges) < _FOLDS:
        return
    for number, fold in enumerate(np.array_split(judges, _FOLDS)):
        if number * len(fold) < _ENOUGH_HELD_OUT:
            yield np.setdiff1d(train, fold), fold


def _choose(
    trials: Sequence[_Trial],
    fit: Callable[[_Trial, float], tuple[_Fit, Floats]],
    loss: Callable[[Floats], float],
    usual: float,
) -> tuple[_Fit, Floats]:
    """The first trial's fit, and all trials' logits. Walks from `usual` while the loss falls."""
    tried: dict[float, tuple[float, _Fit, Floats]] = {}

    def cost(variance: float) -> float:
        if variance not in tried:
            fits, parts = zip(*(fit(trial, variance) for trial in trials), strict=True)
            logits = np.concatenate(parts, axis=-2)
            total = loss(logits) + _CHOICE_COST * abs(np.log(variance / usual))
            tried[variance] = total, fits[0], logits
        return tried[variance][0]

    best, ordered = usual, sorted(VARIANCES)
    for side in ([v for v in ordered if v > usual], [v for v in ordered[::-1] if v < usual]):
        for variance in side:
            if cost(variance) >= cost(best):
                break
            best = variance
        if best != usual:
            break
    cost(best)
    return tried[best][1:]


def _sharpness(attributes: Floats, objects: Floats, truth: AttributeTruth) -> tuple[Floats, float]:
    """The best factors for each attribute's logits [A], and for the objects'."""
    ids, membership = truth.softmaxes.ids, truth.softmaxes.membership
    objects = objects - objects.max(axis=1, keepdims=True)
    right = objects[np.arange(len(objects)), truth.objects].sum()

    def loss(groups: Floats, single: Floats) -> tuple[float, list[Floats]]:
        factors, factor = (np.exp(_TEMPERATURE_SPREAD * x.clip(-20, 20)) for x in (groups, single))
        total, errors = truth.loss(attributes * factors[ids])
        partitions = logsumexp(factor * objects)
        expected = (np.exp(factor * objects - partitions) * objects).sum()
        return total + float(partitions.sum() - factor[0] * right), [
            _TEMPERATURE_SPREAD * factors * ((errors * attributes).sum(axis=0) @ membership),
            _TEMPERATURE_SPREAD * factor * (expected - right),
        ]

    groups, single = most_probable(loss, [(membership.shape[1],), (1,)])
    return np.exp(_TEMPERATURE_SPREAD * groups)[ids], float(np.exp(_TEMPERATURE_SPREAD * single[0]))


def _exact_match(attributes: Floats, objects: Floats, truth: AttributeTruth) -> float:
    right = objects.argmax(axis=1) == truth.objects
    for softmax, own in enumerate(truth.softmaxes.members):
        none = 0 if truth.softmaxes.optional[softmax] else -np.inf
        labelled = np.where(truth.present[:, own].any(axis=1), 0, none)
        labelled = labelled + (attributes[:, own] * truth.present[:, own]).sum(axis=1)
        best = np.maximum(attributes[:, own].max(axis=1), none)
        right &= (labelled >= best) | (truth.counted[:, softmax] == 0)
    return float(right.mean())
