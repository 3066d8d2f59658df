"""P(composition) as P(object) times, for each attribute group, P(its value | object)."""

import numpy as np

from composight.arrays import Bools, Floats, Ints
from composight.vocabulary import Vocabulary

_LARGEST_LOGIT = 35.0  # The exponential of twice this is still a float32.
_TINY = np.float32(1e-30)
_LEAD = 1e-3  # In nats: how far the likeliest object's best composition stays ahead.
_UNSAID = np.float32(5)  # In nats: what a composition loses by leaving out a required group.
_ROWS_AT_ONCE = 128


class Softmaxes:
    """How attributes compete: one softmax for an exclusive group, and one for each other value.

    An `optional` softmax also has the choice of no value, whose logit is 0.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        groups = vocabulary.group_ids()
        picks = np.array([each.pick for each in vocabulary.attribute_groups.values()], str)[groups]
        own = len(vocabulary.attribute_groups) + np.arange(len(groups))
        keys = np.where(picks == "any", own, groups)
        self.starts: Ints = np.flatnonzero(np.diff(keys, prepend=-1))  # [S]
        self.ids: Ints = np.cumsum(np.diff(keys, prepend=-1) != 0) - 1  # [A]
        self.membership: Floats = np.eye(len(self.starts), dtype=np.float32)[self.ids]  # [A, S]
        self.optional: Bools = picks[self.starts] != "one"  # [S]
        self.members = [np.flatnonzero(column) for column in self.membership.T]


def compose(pair_biases: Floats, attributes: Ints, objects: Ints) -> Floats:
    """[C, A + O + 1]: a 1 for each word, and then the sum of the pairs' biases."""
    count = pair_biases.shape[1]
    vectors = np.zeros((len(objects), sum(pair_biases.shape) + 1), np.float32)
    np.put_along_axis(vectors, np.column_stack([attributes, count + objects]), 1, axis=1)
    vectors[:, -1] = (vectors[:, :count] * pair_biases[objects]).sum(axis=1)
    return vectors


class Factorisation:
    """An attribute's logit with an object is the image's logit for it plus `pair_biases` [O, A].

    Only the pairs that are `possible` [O, A] have any probability.
    """

    def __init__(
        self, vocabulary: Vocabulary, pair_biases: Floats, possible: Bools, max_attributes: int
    ) -> None:
        self.pair_biases = pair_biases
        self._softmaxes = Softmaxes(vocabulary)
        self._possible = possible
        self._max_attributes = max_attributes
        self._odds = _exp(pair_biases) * possible
        self._may_lack = self._softmaxes.optional | (possible @ self._softmaxes.membership == 0)

    def joint(self, logits: Floats, objects: Floats, allowed: Bools) -> tuple[Floats, Floats]:
        """Vectors whose inner product with `compose` is log P(composition), and its highest [N].

        `logits` [N, A] are the attributes', and `objects` [N, O] are log-probabilities. An object
        with surer attributes could outscore the likeliest one. It is lowered to just below the
        likeliest one's best composition of `allowed` [O, A] pairs, so that the two answers agree.
        """
        logits = self._anchored(logits).clip(-_LARGEST_LOGIT, _LARGEST_LOGIT)
        columns = objects - np.log(self._partitions(logits)).sum(axis=-1)
        highest = np.empty(len(logits), np.float32)
        for start in range(0, len(logits), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            best = columns[rows] + self._best(logits[rows], allowed)
            likeliest = objects[rows].argmax(axis=1, keepdims=True)
            highest[rows] = np.take_along_axis(best, likeliest, axis=1)[:, 0]
            excess = (best - highest[rows, None] + _LEAD).clip(min=0)
            np.put_along_axis(excess, likeliest, 0, axis=1)
            columns[rows] -= excess
        return np.hstack([logits, columns, np.ones((len(logits), 1))], dtype=np.float32), highest

    def attributes(self, logits: Floats, objects: Floats) -> Floats:
        """[N, A]: each attribute's log-probability, given that the object can have it."""
        shares = np.exp(objects - objects.max(axis=1, keepdims=True)) + _TINY
        logits, shown = self._anchored(logits), np.empty_like(logits)
        for softmax, own in enumerate(self._softmaxes.members):
            odds, given = self._odds[:, own], _exp(logits[:, own])
            partitions = given @ odds.T + self._may_lack[:, softmax]
            shown[:, own] = given * ((shares / partitions) @ odds)
        logs: Floats = np.log(np.maximum(shown / (shares @ self._possible + _TINY), _TINY))
        return np.minimum(logs, 0)

    def _anchored(self, logits: Floats) -> Floats:
        """A required group's logits may all shift. A label without one of its values scores 0."""
        if not logits.shape[1]:
            return logits
        highest = np.maximum.reduceat(logits, self._softmaxes.starts, axis=1)
        shifts = np.where(self._softmaxes.optional, np.float32(0), _UNSAID - highest)
        anchored: Floats = logits + shifts[:, self._softmaxes.ids]
        return anchored

    def _partitions(self, logits: Floats) -> Floats:
        """[N, O, S]."""
        partitions = np.tile(self._may_lack.astype(np.float32), (len(logits), 1, 1))
        for softmax, own in enumerate(self._softmaxes.members):
            partitions[..., softmax] += _exp(logits[:, own]) @ self._odds[:, own].T
        return partitions

    def _best(self, logits: Floats, allowed: Bools) -> Floats:
        """[N, O]: the highest sum of attribute logits that each object can have."""
        if not logits.shape[1]:
            return np.zeros((len(logits), len(allowed)), np.float32)
        pairs = logits[:, None] + np.where(allowed, self.pair_biases, np.float32(-np.inf))
        gains = np.maximum.reduceat(pairs, self._softmaxes.starts, axis=-1)
        required = ~self._may_lack
        optional = -np.sort(-np.where(required, 0, gains.clip(min=0)), axis=-1)
        room = np.arange(required.shape[1]) < self._max_attributes - required.sum(1, keepdims=True)
        best: Floats = (gains.clip(-2 * _LARGEST_LOGIT) * required + optional * room).sum(axis=-1)
        return best


def _exp(logits: Floats) -> Floats:
    odds: Floats = np.exp(logits.clip(-_LARGEST_LOGIT, _LARGEST_LOGIT))
    return odds
