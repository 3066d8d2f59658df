"""Exact search in a small gallery, or in any gallery on a GPU."""

from typing import Literal

import numpy as np

from composight.arrays import Bools, Floats, Ints
from composight.model import Model
from composight.vectors.flat_index import FlatIndex


class ExactIndex(FlatIndex):
    """On a CPU it keeps a second copy of the vectors, without their embeddings.

    A scan takes as long as its bytes take to arrive, and most of them are the embedding's, which
    a query of known words multiplies by zero. The owner keeps searches apart from `add`.
    """

    def __init__(self, model: Model, device: Literal["cpu", "cuda"]) -> None:
        super().__init__(model.width, device)
        self._layout = model.layout
        self._others = np.delete(np.arange(model.width), model.layout.embedding_columns())
        self._narrow = FlatIndex(len(self._others), device) if device == "cpu" else None

    def add(self, ids: Ints, vectors: Floats) -> None:
        super().add(ids, vectors)
        if self._narrow is not None:
            self._narrow.add(ids, np.take(vectors, self._others, axis=1))

    def search(self, vector: Floats, k: int, keep: Bools | None = None) -> tuple[Ints, Floats]:
        if self._narrow is None or self._layout.reads_embedding(vector):
            return super().search(vector, k, keep)
        return self._narrow.search(vector[self._others], k, keep)
