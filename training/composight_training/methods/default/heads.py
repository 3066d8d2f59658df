"""Fits the heads to labels. Gaussian priors hold every weight near where it started."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np
from scipy.linalg import block_diag

from composight.arrays import Floats, Ints
from composight.model.factorisation import Softmaxes
from composight.model.probability import logsumexp
from composight.vocabulary import Vocabulary
from composight_training.engine.posterior import most_probable
from composight_training.methods.default.word_heads import WordHeads

# Standard deviations of the priors, besides the weights'. Chosen on validation photos.
_SCALE, _BIAS = 0.25, 0.5
_GROUP_OF_OBJECT, _PAIR = 0.7, 0.4
# An object without labels competes this many nats lower, over the count of the right one's labels.
# So one label of a sneaker does not teach that all shoes are sneakers, and twenty labels may.
_UNLABELLED_HANDICAP = 6.0
_LARGEST_LOGIT = 60.0
_LARGEST_GAP = 6.0  # In nats.


@dataclass(frozen=True)
class Projection:
    """From the features to each block's main directions, slightly whitened."""

    mean: Floats
    matrix: Floats

    @classmethod
    def of(cls, inputs: Floats, blocks: Sequence[int]) -> "Projection":
        mean, parts = inputs[:, : sum(blocks)].mean(axis=0), []
        for number, (start, stop) in enumerate(pairwise(accumulate(blocks, initial=0))):
            rank, length = (768, 10.0) if number == 0 else (256, 4.0)
            variances, directions = _components(inputs[:, start:stop] - mean[start:stop], rank)
            # The floor keeps directions that a few images happen not to vary in from growing.
            gains = (variances + 0.05 * variances.sum() / min(rank, stop - start) + 1e-12) ** -0.25
            spread = np.sqrt((variances * gains**2).sum())
            parts.append(directions * gains * length / spread if spread > 1e-6 else 0 * directions)
        return cls(mean, block_diag(*parts).astype(np.float32))

    def __call__(self, inputs: Floats) -> Floats:
        return (inputs[:, : len(self.mean)] - self.mean) @ self.matrix


@dataclass(frozen=True)
class Change:
    """To some words' logits: they grow by `growth` about `centre`, and gain a linear term."""

    growth: Floats
    centre: Floats
    weights: Floats
    biases: Floats

    def __call__(self, logits: Floats, projected: Floats) -> Floats:
        return (
            logits + self.growth * (logits - self.centre) + projected @ self.weights + self.biases
        )


def changed(heads: WordHeads, projection: Projection, words: slice, change: Change) -> WordHeads:
    weights, biases = heads.weights.copy(), heads.biases.copy()
    folded = projection.matrix @ change.weights
    weights[:, words] *= 1 + change.growth
    weights[: len(folded), words] += folded
    biases[words] += change.growth * (biases[words] - change.centre)
    biases[words] += change.biases - projection.mean @ folded
    return replace(heads, weights=weights, biases=biases)


def fit_objects(
    logits: Floats,
    projected: Floats,
    truth: Floats,
    variance: float,
    *,
    weights_only: bool = False,
    level: bool = False,
    gaps: Floats | float = 0.0,
) -> Change:
    """`truth` [N, O] has a distribution for each photo. An object that has none stays as it is.

    With `level`, the biases add up to nothing: labelled objects gain only where photos look so.
    `gaps` [N, O] are nats by which an object competes lower for a photo, in the fit alone.
    """
    counts, spread = truth.sum(axis=0), np.float32(np.sqrt(variance))
    taught = np.flatnonzero(counts >= 0.5)
    handicap = (counts < 0.5) * (_UNLABELLED_HANDICAP / (truth @ counts))[:, None] + gaps
    logits = logits - logits.max(axis=1, keepdims=True)
    bias, scale = (0.0, 0.0) if weights_only else (_BIAS, _SCALE)

    def bias_term(values: Floats) -> Floats:
        term: Floats = np.float32(bias) * (values - level * values.mean())
        return term

    def loss(weights: Floats, biases: Floats, growth: Floats) -> tuple[float, list[Floats]]:
        scores = logits * (1 + scale * growth) - handicap
        scores[:, taught] += projected @ (spread * weights) + bias_term(biases)
        scores -= logsumexp(scores)
        errors = np.exp(scores) - truth
        own = errors[:, taught]
        gradients = [
            spread * (projected.T @ own),
            bias_term(own.sum(0)),
            scale * (errors * logits).sum(),
        ]
        return -float((scores * truth).sum(dtype=np.float64)), gradients

    found = most_probable(loss, [(projected.shape[1], len(taught)), (len(taught),), (1,)])
    weights = np.zeros((projected.shape[1] + 1, len(counts)), np.float32)
    weights[:, taught] = np.vstack([spread * found[0], bias_term(found[1])])
    return Change(scale * found[2], np.zeros(1, np.float32), weights[:-1], weights[-1])


@dataclass(frozen=True)
class AttributeTruth:
    """`present` [N, A] and `objects` [N] are the labels.

    `counted` [N, S] has the softmaxes that apply, less the required ones that a label leaves open.
    `gaps` [O, A] are those of these labels: see `_gaps`.
    """

    softmaxes: Softmaxes
    present: Floats
    objects: Ints
    counted: Floats
    gaps: Floats

    @classmethod
    def of(cls, vocabulary: Vocabulary, words: Floats) -> "AttributeTruth":
        softmaxes = Softmaxes(vocabulary)
        present, objects = np.split(words, [len(vocabulary.attributes)], axis=1)
        ids = objects.argmax(axis=1)
        optional = vocabulary.applicable()[softmaxes.starts].T[ids] & softmaxes.optional
        counted = np.maximum(present @ softmaxes.membership, optional)
        return cls(softmaxes, present, ids, counted, _gaps(objects.T @ present, softmaxes))

    def object_gaps(self) -> Floats:
        """[N, O]: how far each photo's attributes fall into the gaps of each object's labels.

        If no circle in training is yellow, the head of circle otherwise learns to refuse yellow.
        """
        gaps: Floats = (self.present @ self.gaps.T).clip(max=_LARGEST_GAP)
        return gaps

    def loss(self, logits: Floats) -> tuple[float, Floats]:
        """The negative log-likelihood and its gradient, for logits that have their pair biases."""
        logits = logits.clip(-_LARGEST_LOGIT, _LARGEST_LOGIT)
        odds, ids = np.exp(logits), self.softmaxes.ids
        partitions = odds @ self.softmaxes.membership + self.softmaxes.optional
        loss = (np.log(partitions) * self.counted).sum(dtype=np.float64)
        errors = odds * (self.counted / partitions)[:, ids] - self.present
        return float(loss - (logits * self.present).sum(dtype=np.float64)), errors


def fit_attributes(
    logits: Floats, pair_biases: Floats, projected: Floats, truth: AttributeTruth, variance: float
) -> tuple[Change, Floats, Floats]:
    """Also what to add to the pair biases: for an object's whole groups, and for single pairs.

    The biases explain that most wallets are brown, so the head of brown need not learn wallets.
    A word without labels keeps its head, and only gets rarer with the objects that lacked it.
    """
    membership, ids = truth.softmaxes.membership, truth.softmaxes.ids
    taught, spread = np.flatnonzero(truth.present.any(axis=0)), np.float32(np.sqrt(variance))
    grows = _SCALE * membership[taught].any(axis=0).astype(np.float32)
    objects, places = np.unique(truth.objects, return_inverse=True)
    owners = np.eye(len(objects), dtype=np.float32)[places]
    centre = logits.mean(axis=0)
    start = logits + pair_biases[truth.objects] - truth.gaps[truth.objects]
    centred = logits - centre

    def loss(
        weights: Floats, biases: Floats, growth: Floats, groups: Floats, pairs: Floats
    ) -> tuple[float, list[Floats]]:
        scores = start + centred * (grows * growth)[ids]
        scores += (_GROUP_OF_OBJECT * groups[:, ids] + _PAIR * pairs)[places]
        scores[:, taught] += projected @ (spread * weights) + _BIAS * biases
        total, errors = truth.loss(scores)
        own, by_object = errors[:, taught], owners.T @ errors
        return total, [
            spread * (projected.T @ own),
            _BIAS * own.sum(axis=0),
            grows * ((errors * centred).sum(axis=0) @ membership),
            _GROUP_OF_OBJECT * by_object @ membership,
            _PAIR * by_object,
        ]

    count, softmaxes = membership.shape
    shapes = [(projected.shape[1], len(taught)), (len(taught),), (softmaxes,)]
    found = most_probable(loss, [*shapes, (len(objects), softmaxes), (len(objects), count)])
    weights = np.zeros((projected.shape[1] + 1, count), np.float32)
    weights[:, taught] = np.vstack([spread * found[0], _BIAS * found[1]])
    groups, pairs = np.zeros_like(pair_biases), np.zeros_like(pair_biases)
    groups[objects], pairs[objects] = _GROUP_OF_OBJECT * found[3][:, ids], _PAIR * found[4]
    return Change((grows * found[2])[ids], centre, weights[:-1], weights[-1]), groups, pairs


def _gaps(counts: Floats, softmaxes: Softmaxes) -> Floats:
    """[O, A]: for each pair that no label has, how many labels chance would have given it.

    The fit takes such a pair to be that many nats rarer, and the model then forgets this. If no
    wallet in training is red, the head of red would otherwise learn to refuse wallets.
    """
    in_group = (counts @ softmaxes.membership)[:, softmaxes.ids]
    expected = in_group * counts.sum(axis=0) / in_group.sum(axis=0).clip(min=1)
    gaps: Floats = expected.clip(max=_LARGEST_GAP) * (counts == 0)
    return gaps


def _components(centred: Floats, rank: int) -> tuple[Floats, Floats]:
    """The largest variances [K], and their directions [F, K]."""
    if len(centred) < centred.shape[1] / 2:
        _, values, rows = np.linalg.svd(centred, full_matrices=False)
        return values[:rank] ** 2 / len(centred), rows[:rank].T
    variances, directions = np.linalg.eigh(centred.T @ centred / len(centred))
    return variances[-rank:].clip(min=0), directions[:, -rank:]
