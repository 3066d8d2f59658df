"""Ranks a gallery by its photos' regions.

The index gives candidates, each with a bound on its score. They are scored exactly, from their
stored regions, until no bound that is left could reach the page. Photos that are no match follow,
in the order of their whole-photo scores.
"""

import math
from collections.abc import Sequence

import numpy as np

from composight.arrays import Floats, Ints
from composight.model import Model
from composight.model.probability import sigmoid
from composight.search.region_terms import LEAST_MATCH
from composight.search.scene_ranking import ScenePlan
from composight_index.engines.image_index import ImageIndex
from composight_index.engines.index_terms import Clauses
from composight_index.storage.tables.feature_rows import FeatureRows, to_scenes

# How many photos are scored: for a query that has no bound, and at most for one that has.
POOL, MOST_SCORED = 256, 1024
_FIRST_SCORED = 16
_BATCH = 128
_ROUNDING = 1e-3


class SceneRanking:
    """One search. `gone` collects the keys that the index has, and the database no longer does."""

    def __init__(self, rows: FeatureRows, model: Model, plan: ScenePlan, clauses: Clauses) -> None:
        self._rows, self._model, self._plan, self._clauses = rows, model, plan, clauses
        self._scores: dict[int, float] = {}
        self._by_content: dict[str, float] = {}  # So that copies of a file tie exactly.
        self.gone: list[int] = []

    def best(self, index: ImageIndex, depth: int) -> tuple[Ints, Floats]:
        """The keys and scores of `depth` photos. A longer list begins with a shorter one."""
        plan, self._scores, self.gone = self._plan, {}, []
        if plan.bounded:
            if plan.reads_joint:
                self._score(self._whole(index, _doubled(2 * _FIRST_SCORED, depth))[0])
            self._score_within_bounds(index, depth)
        else:
            pool = _doubled(POOL, depth)
            self._score(self._whole(index, pool)[0])
            if plan.terms:
                self._score(index.search_regions(plan.terms, pool, self._clauses)[0])
        matches = [key for key, score in self._scores.items() if score > LEAST_MATCH]
        keys = np.array(sorted(matches, key=lambda key: (-self._scores[key], key)), np.int64)
        scores = np.exp(np.array([self._scores[key] for key in keys.tolist()], np.float32))
        if len(keys) < depth:
            rest, products = self._whole(index, depth)
            new = ~np.isin(rest, keys)
            keys = np.append(keys, rest[new])
            scores = np.append(scores, math.exp(LEAST_MATCH) * sigmoid(products[new]))
        return keys[:depth], scores[:depth]

    def _whole(self, index: ImageIndex, count: int) -> tuple[Ints, Floats]:
        return index.search(self._plan.vector, count, self._clauses)

    def _score_within_bounds(self, index: ImageIndex, depth: int) -> None:
        most = _doubled(MOST_SCORED, 2 * depth)
        keys, bounds = index.search_regions(self._plan.terms, most, self._clauses)
        bounds = bounds + self._plan.constant
        keys, done = keys[bounds > LEAST_MATCH + _ROUNDING], 0
        while done < len(keys):
            best = sorted(self._scores.values(), reverse=True)
            if len(best) >= depth and bounds[done] + _ROUNDING < best[depth - 1]:
                break
            more = max(depth + _FIRST_SCORED - done, min(done, _BATCH))
            self._score(keys[done : done + more])
            done += more

    def _score(self, candidates: Ints) -> None:
        keys: Sequence[int] = [key for key in candidates.tolist() if key not in self._scores]
        for start in range(0, len(keys), _BATCH):
            rows = self._rows.by_keys(batch := keys[start : start + _BATCH])
            self.gone += [key for key in batch if key not in rows]
            if new := {r.sha256: r for r in rows.values() if r.sha256 not in self._by_content}:
                found = self._plan.match(to_scenes(self._model, list(new.values())))
                self._by_content.update(zip(new, found.log_scores.tolist(), strict=True))
            self._scores.update({key: self._by_content[row.sha256] for key, row in rows.items()})


def _doubled(count: int, needed: int) -> int:
    """In a few large steps, so that the pages of one search are cut from the same ranking."""
    while count < needed:
        count *= 2
    return min(count, 16_384)
