"""Exact search in a small gallery, or in any gallery on a GPU."""

from typing import Literal

import numpy as np

from composight.arrays import Bools, Floats, Ints
from composight.model import Model
from composight.vectors.flat_index import GPU_MAX_K, FlatIndex
from composight_index.engines.ranking import Matching, PooledRanking, Ranking, Scoring, best_places

_ROOM_FOR_TIES = 8


class ExactIndex:
    def __init__(self, model: Model, device: Literal["cpu", "cuda"]) -> None:
        self.flat = FlatIndex(model.width, device)

    @property
    def device(self) -> str:
        return self.flat.device

    def add(self, _keys: Ints, vectors: Floats) -> None:
        self.flat.add(len(self.flat) + np.arange(len(vectors)), vectors)

    def rank(self, scoring: Scoring) -> Ranking:
        flat = self.flat
        if self.device == "cpu":
            return _ExactRanking(flat, scoring)
        return PooledRanking(scoring, flat.search, flat.vectors, GPU_MAX_K - _ROOM_FOR_TIES)


class _ExactRanking:
    """Scores a row when it is first asked about, so the page and the total share one scan."""

    def __init__(self, flat: FlatIndex, scoring: Scoring) -> None:
        self._flat, self._scoring = flat, scoring
        self._values = np.full(len(flat), np.nan, np.float32)

    def best(self, k: int, keep: Bools) -> tuple[Ints, Floats]:
        rows = np.flatnonzero(keep)
        places = best_places(values := self.values(rows), k)
        return rows[places], values[places]

    def matching(self, least: float, keep: Bools, thorough: bool) -> Matching:
        rows = np.flatnonzero(keep)
        return Matching(rows[self.values(rows) >= least])

    def values(self, rows: Ints) -> Floats:
        if len(new := rows[np.isnan(self._values[rows])]):
            products = self._flat.products(self._scoring.readings, new)
            self._values[new] = self._scoring.values(products)
        return self._values[rows]
