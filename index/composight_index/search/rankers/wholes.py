"""Ranks a gallery by one vector for each image."""

import numpy as np

from composight.arrays import Bools, Floats, Ints
from composight.search.ranking import SearchPlan
from composight_index.engines.ranking import Matching, Scoring
from composight_index.search.rankers.copies import with_copies_tied
from composight_index.search.rankers.ranker import Link, Reading, Reasons, least_value
from composight_index.search.scope import Scope
from composight_index.storage.tables.image_table import unpack

_LARGEST_PRODUCT = 256.0


class WholeRanker:
    def __init__(self, scope: Scope, plan: SearchPlan) -> None:
        self._scope, self._plan = scope, plan
        self.reading = Reading(plan.query, plan.origin, plan.ignored)
        # Products keep apart the images whose probabilities round to the same number.
        self._link: Link = plan.probability if plan.linear else np.asarray
        scoring = Scoring.of(plan.vector)
        if not plan.linear:
            scoring = Scoring(plan.readings, plan.vectors, plan.combine)
        self._ranking = scope.index.rank(scoring, scope.rows)

    def best(self, count: int, keep: Bools) -> tuple[Ints, Floats]:
        contents = self._scope.rows.contents
        rows, values = with_copies_tied(lambda k: self._ranking.best(k, keep), count, contents)
        return rows, self._link(values)

    def matching(self, least: float, keep: Bools) -> Matching:
        least = least_value(self._link, least, -_LARGEST_PRODUCT, _LARGEST_PRODUCT)
        if np.isinf(least):
            return Matching(np.flatnonzero(keep & (least < 0)))
        return self._ranking.matching(least, keep, self._scope.thorough)

    def scores(self, rows: Ints) -> Floats:
        return self._link(self._ranking.values(rows))

    def reasons(self, rows: Ints, explain: bool) -> list[Reasons]:
        if not explain:
            return [Reasons()] * len(rows)
        stored = unpack([row.vector for row in self._scope.features(rows)])
        return [Reasons(self._plan.explain(v)) for v in self._scope.model.image_vectors(stored)]
