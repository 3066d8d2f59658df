"""Exact search in a small gallery, or in any gallery on a GPU."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from composight.arrays import Bools, Floats, Ints
from composight.model import Model
from composight.vectors.flat_index import GPU_MAX_K, FlatIndex
from composight_index.engines.ranking import Matching, PooledRanking, Ranking, Scoring, best_places

_ROOM_FOR_TIES = 8


class ExactIndex:
    """On a CPU it keeps a second copy of the vectors, without their embeddings.

    A scan takes as long as its bytes take to arrive, and most of them are the embedding's, which
    a query of known words multiplies by zero.
    """

    def __init__(self, model: Model, device: Literal["cpu", "cuda"]) -> None:
        self.flat = FlatIndex(model.width, device)
        self._layout = model.layout
        self._others = np.delete(np.arange(model.width), model.layout.embedding_columns())
        self._narrow = FlatIndex(len(self._others), device) if device == "cpu" else None

    @property
    def device(self) -> str:
        return self.flat.device

    def add(self, _keys: Ints, vectors: Floats) -> None:
        rows = len(self.flat) + np.arange(len(vectors))
        self.flat.add(rows, vectors)
        if self._narrow is not None:
            self._narrow.add(rows, np.take(vectors, self._others, axis=1))

    def rank(self, scoring: Scoring) -> Ranking:
        if self.device == "cpu":
            return _ExactRanking(self, scoring)
        return PooledRanking(scoring, self.search, self.flat.vectors, GPU_MAX_K - _ROOM_FOR_TIES)

    def search(self, vector: Floats, k: int, keep: Bools) -> tuple[Ints, Floats]:
        if self._narrow is None or self._layout.reads_embedding(vector):
            return self.flat.search(vector, k, keep)
        return self._narrow.search(vector[self._others], k, keep)


@dataclass(frozen=True)
class _ExactRanking:
    index: ExactIndex
    scoring: Scoring

    def best(self, k: int, keep: Bools) -> tuple[Ints, Floats]:
        if self.scoring.combine is None:
            return self.index.search(self.scoring.readings[0], k, keep)
        rows = np.flatnonzero(keep)
        rows = rows[best_places(self._all[rows], k)]
        return rows, self._all[rows]

    def matching(self, least: float, keep: Bools, thorough: bool) -> Matching:
        return Matching(np.flatnonzero(keep & (self._all[: len(keep)] >= least)))

    def values(self, rows: Ints) -> Floats:
        return self._all[rows]

    @cached_property
    def _all(self) -> Floats:
        return self.scoring.values(self.index.flat.products(self.scoring.readings))
