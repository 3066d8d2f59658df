"""Ranks a gallery by its photos' regions.

The index gives candidates, each with a bound on its score. They are scored exactly, from their
stored regions, until no bound that is left could reach the page. Photos that are no match follow,
in the order of their whole-photo scores.
"""

import math

import numpy as np

from composight.arrays import Bools, Floats, Ints
from composight.model.probability import sigmoid
from composight.search.region_terms import LEAST_MATCH
from composight.search.scene_ranking import Matches, ScenePlan
from composight_index.engines.ranking import Matching, Scoring, doubled, highest
from composight_index.search.rankers.ranker import Reading, Reasons
from composight_index.search.scope import Scope
from composight_index.storage.tables.feature_rows import to_scenes

# How many photos are scored: for a query that has no bound, and at most for one that has.
POOL, MOST_SCORED = 256, 1024
# How many more are scored to count the matches, and by a search that is thorough.
COUNTED, COUNTED_THOROUGHLY = 256, 2048
_LARGE, _LARGE_SHARE = 100_000, 8  # A gallery with more photos scores a share of those.
_LEAST_SAMPLE = 24
_FIRST_SCORED = 16
_BATCH = 128
_ROUNDING = 5e-5
_JOINT_SLACK = 1.0  # In nats: how far region 0 may score above a bound, by its composition.


class SceneRanker:
    """`known` has the log-scores that earlier searches for this query found, by content."""

    def __init__(self, scope: Scope, plan: ScenePlan, known: dict[int, float]) -> None:
        self._scope, self._plan, self._known = scope, plan, known
        self.reading = Reading(plan.query, plan.whole.origin, (), plan.phrases)
        self._wholes = [scope.index.rank(Scoring.of(each), scope.rows) for each in plan.vectors]
        self._bounded = plan.bounded
        self._budget = COUNTED_THOROUGHLY if scope.thorough else COUNTED
        self._budget //= _LARGE_SHARE if len(scope.rows) > _LARGE else 1

    def best(self, count: int, keep: Bools) -> tuple[Ints, Floats]:
        if self._bounded:
            rows = self._within_bounds(count, keep)
            if self._plan.reads_joint:
                rows = np.union1d(rows, self._by_whole(doubled(2 * _FIRST_SCORED, count), keep)[0])
        else:
            rows = self._pool(doubled(POOL, count), keep)
        logs = self._log_scores(rows)
        order = np.lexsort((rows, -logs))[: np.count_nonzero(logs > LEAST_MATCH)]
        rows, scores = rows[order], np.exp(logs[order])
        if len(rows) < count:
            rest, products = self._by_whole(count, keep)
            new = ~np.isin(rest, rows)
            rows = np.append(rows, rest[new])
            scores = np.append(scores, math.exp(LEAST_MATCH) * sigmoid(products[new]))
        return rows[:count], scores[:count]

    def matching(self, least: float, keep: Bools) -> Matching:
        if least <= 0:
            return Matching(np.flatnonzero(keep))
        if least <= math.exp(LEAST_MATCH):
            rows, scores = self.best(self._budget, keep)
            ended = len(rows) < self._budget or scores[-1] < least
            return Matching(np.sort(rows[scores >= least]), bool(ended))
        return self._count_bounded(least, keep) if self._bounded else self._count_pool(least, keep)

    def scores(self, rows: Ints) -> Floats:
        return np.exp(self._log_scores(rows))

    def reasons(self, rows: Ints, explain: bool) -> list[Reasons]:
        found = self._match(rows)
        return [Reasons(found.explain(i) if explain else (), found.of(i)) for i in range(len(rows))]

    def _count_bounded(self, least: float, keep: Bools) -> Matching:
        bar = math.log(least) - (_JOINT_SLACK if self._plan.reads_joint else _ROUNDING)
        rows, bounds = self._bounds(len(keep), keep, bar)
        if self._affords(rows):
            return Matching(np.sort(rows[self.scores(rows) >= np.float64(least)]))
        # An even sample tells what share of the candidates match. Those are taken from the top.
        sample = _ordered(rows)[:: len(rows) // max(self._budget // 8, _LEAST_SAMPLE)]
        share = np.mean(self.scores(sample) >= least)
        matched = rows[highest(bounds, round(share * len(rows)))] if share else rows[:0]
        return Matching(_ordered(matched), exact=False)

    def _count_pool(self, least: float, keep: Bools) -> Matching:
        size = POOL
        rows = self._pool(size, keep)
        while True:
            matched = rows[self.scores(rows) >= np.float64(least)]
            if len(rows) == np.count_nonzero(keep):
                return Matching(matched)
            # While matches are a good part of the pool, there are likely to be more beyond it.
            if 8 * len(matched) < size or not self._affords(rows := self._pool(2 * size, keep)):
                return Matching(matched, exact=False)
            size *= 2

    def _affords(self, rows: Ints) -> bool:
        if len(rows) > self._budget + len(self._known):
            return False
        return len({*self._scope.rows.contents[rows].tolist()} - self._known.keys()) <= self._budget

    def _pool(self, size: int, keep: Bools) -> Ints:
        """The likeliest rows, in order, or all if they are not many more."""
        if np.count_nonzero(keep) <= max(2 * size, self._budget):
            return np.flatnonzero(keep)
        rows, bounds = self._bounds(size, keep)
        return np.union1d(self._by_whole(size, keep)[0], rows[highest(bounds, size)])

    def _by_whole(self, count: int, keep: Bools) -> tuple[Ints, Floats]:
        rows, products = map(
            np.concatenate, zip(*(each.best(count, keep) for each in self._wholes), strict=True)
        )
        order = np.lexsort((rows, -products))
        firsts = order[np.sort(np.unique(rows[order], return_index=True)[1])][:count]
        return rows[firsts], products[firsts]

    def _bounds(self, count: int, keep: Bools, bar: float = -math.inf) -> tuple[Ints, Floats]:
        """Rows that may score above the `bar`, each with a bound on its score, as logarithms."""
        scope, rows, bounds = self._scope, [np.empty(0, np.int64)], [np.empty(0, np.float32)]
        for terms, constant in self._plan.bounds:
            if terms:
                above = max(bar - constant, 0) if len(self._plan.bounds) == 1 else 0
                found, products = scope.index.search_regions(terms, count, scope.rows, keep, above)
                rows, bounds = [*rows, found], [*bounds, products + np.float32(constant)]
        if len(rows) <= 2:
            return rows[-1], bounds[-1]
        found, places = np.unique(np.concatenate(rows), return_inverse=True)
        # An alternative whose terms a photo lacks may still add a little.
        sums = np.bincount(places, np.exp(np.concatenate(bounds))) + (
            len(rows) - 1 - np.bincount(places)
        ) * math.exp(LEAST_MATCH)
        logs = np.log(sums).astype(np.float32)
        return found[logs > bar], logs[logs > bar]

    def _within_bounds(self, count: int, keep: Bools) -> Ints:
        rows, bounds = self._bounds(most := doubled(MOST_SCORED, 2 * count), keep)
        order = np.lexsort((rows, -bounds))[:most]
        rows, bounds = rows[order][bounds[order] > LEAST_MATCH + _ROUNDING], bounds[order]
        done = 0
        while done < len(rows):
            logs = np.sort(self._log_scores(rows[:done]))
            if done >= count and bounds[done] + _ROUNDING < logs[-count]:
                break
            done += max(count + _FIRST_SCORED - done, min(done, _BATCH))
        return rows[:done]

    def _log_scores(self, rows: Ints) -> Floats:
        """By content, so that copies of a file tie exactly."""
        contents, known = self._scope.rows.contents[rows].tolist(), self._known
        new = [*{c: r for c, r in zip(contents, rows, strict=True) if c not in known}.items()]
        for start in range(0, len(new), _BATCH):
            own, batch = zip(*new[start : start + _BATCH], strict=True)
            known.update(zip(own, self._match(np.array(batch)).log_scores.tolist(), strict=True))
        return np.array([known[content] for content in contents], np.float32)

    def _match(self, rows: Ints) -> Matches:
        return self._plan.match(to_scenes(self._scope.model, self._scope.features(rows)))


def _ordered(rows: Ints) -> Ints:
    return np.sort(rows, kind="stable")  # It takes one pass over rows that are in order already.
