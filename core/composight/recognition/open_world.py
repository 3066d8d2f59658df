"""The best compositions of a whole vocabulary, found without listing its attribute sets."""

from collections.abc import Callable

import numpy as np

from composight.arrays import Bools, Floats, Ints
from composight.vocabulary import Vocabulary

Compose = Callable[[Ints, Ints], Floats]

BEAM = 24
_PROBED_OBJECTS = 3
_SCORED_FOR_EACH_KEPT = 3


class OpenWorld:
    """A beam search that starts from bare objects and adds one attribute a step.

    A set that still lacks a `pick: one` group takes that group next, and is not an answer yet.
    Scoring is nearly all of the cost, so a step skips the sets that the last gain of their new
    attribute, with the same object, would leave far behind.
    """

    def __init__(self, vocabulary: Vocabulary, max_attributes: int) -> None:
        picks = np.array([group.pick for group in vocabulary.attribute_groups.values()], dtype=str)
        self._max_attributes = max_attributes
        self._groups = vocabulary.group_ids()
        # [A + 1, G]; the last row, all false, is what the padding id -1 selects.
        self._membership = np.append(self._groups, -1)[:, None] == np.arange(len(picks))
        self._exclusive = picks != "any"
        applies = vocabulary.applicable().T @ self._membership[:-1]
        self._required = applies & (picks == "one")

    def search(
        self, joint_vector: Floats, compose_ids: Compose, allowed: Bools, k: int
    ) -> tuple[Ints, Ints, Floats]:
        """The best k sets whose pairs are all `allowed` [A, O], best first.

        Returns attribute ids [k, L] padded with -1, object ids [k] and scores [k].
        """

        def score(attributes: Ints, objects: Ints) -> Floats:
            return compose_ids(attributes, objects) @ joint_vector

        width = max(BEAM, k)
        # An object whose required group is wholly masked can never become an answer.
        reachable = ~(self._required & ~(allowed.T @ self._membership[:-1])).any(axis=1)
        objects = np.flatnonzero(reachable)
        attributes = np.full((len(objects), 1), -1, dtype=np.int64)
        scores = score(attributes, objects)
        probed = objects[np.argsort(-scores)[:_PROBED_OBJECTS]]
        allowed = allowed & self._shortlist(score, probed, allowed, width)[:, None]

        found: list[tuple[Ints, Ints, Floats]] = []
        best = np.float32(-np.inf)
        gains = np.full(allowed.shape, np.inf, dtype=np.float32)
        for size in range(self._max_attributes + 1):
            filled = self._membership[attributes].any(axis=1)
            lacking = self._required[objects] & ~filled
            whole = ~lacking.any(axis=1)
            found.append((attributes[whole], objects[whole], scores[whole]))
            if size == self._max_attributes or not len(scores):
                break
            falling, best = scores.max() < best, scores.max()
            if falling and whole.all() and sum((each[2] > best).sum() for each in found) >= k:
                break
            beam = np.argsort(-scores)[:width]
            due = lacking & (lacking.cumsum(axis=1) == 1)
            open_groups = np.where(whole[:, None], ~(filled & self._exclusive), due)[beam]
            attributes, objects, scores = attributes[beam, :size], objects[beam], scores[beam]
            may_add = open_groups[:, self._groups] & allowed.T[objects]
            np.put_along_axis(may_add, attributes, False, axis=1)
            estimates = scores[:, None] + gains.T[objects]
            attributes, parents, added = _grow(attributes, objects, may_add, estimates, width)
            objects, before = objects[parents], scores[parents]
            scores = score(attributes, objects)
            gains[added, objects] = -np.inf
            np.maximum.at(gains, (added, objects), scores - before)
        return _best(found, k)

    def _shortlist(
        self, score: Callable[[Ints, Ints], Floats], probed: Ints, allowed: Bools, width: int
    ) -> Bools:
        """[A]: the attributes worth trying, by their scores with the likeliest objects."""
        count = len(self._groups)
        if count <= width or not len(probed):
            return np.ones(count, dtype=bool)
        singles = np.tile(np.arange(count), len(probed))[:, None]
        scores = score(singles, np.repeat(probed, count)).reshape(len(probed), count)
        merits = np.where(allowed.T[probed], scores, -np.inf).max(axis=0)
        order = np.argsort(-merits)
        chosen = np.zeros(count, dtype=bool)
        chosen[order[:width]] = True
        for group in np.flatnonzero(self._required.any(axis=0)):
            chosen[order[self._groups[order] == group][: width // 3]] = True
        return chosen


def _grow(
    attributes: Ints, objects: Ints, may_add: Bools, estimates: Floats, width: int
) -> tuple[Ints, Ints, Ints]:
    """The best-estimated sets with one more attribute, their parents, and that attribute."""
    parents, added = np.nonzero(may_add)
    order = np.argsort(-estimates[parents, added], kind="stable")
    parents, added = parents[order], added[order]
    sets = np.sort(np.column_stack([attributes[parents], added]), axis=1)
    rows = np.column_stack([sets, objects[parents]])
    # Two parents may reach one set. Rows compare far faster as bytes than with `axis=0`.
    _, first = np.unique(rows.view(f"V{rows.shape[1] * rows.itemsize}"), return_index=True)
    untried = np.isinf(estimates[parents[first], added[first]]).sum()
    kept = np.sort(first)[: untried + _SCORED_FOR_EACH_KEPT * width]
    return sets[kept], parents[kept], added[kept]


def _best(found: list[tuple[Ints, Ints, Floats]], k: int) -> tuple[Ints, Ints, Floats]:
    objects = np.concatenate([each[1] for each in found])
    scores = np.concatenate([each[2] for each in found])
    attributes = np.full((len(scores), found[-1][0].shape[1]), -1, dtype=np.int64)
    start = 0
    for sets, _, _ in found:
        attributes[start : (start := start + len(sets)), : sets.shape[1]] = sets
    order = np.argsort(-scores, kind="stable")[:k]
    return attributes[order], objects[order], scores[order]
