"""Picks, from all of a large gallery, the rows whose embeddings may meet a query best.

FAISS's fast scan reads four bits for each two of the sketches' codes, and looks them up in
registers. That is several times as quick as multiplying out even the coarsest sketch.
"""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from composight.arrays import Bools, Floats, Ints
from composight.vectors.flat_index import ReadWriteLock, load_faiss, row_selector
from composight_index.engines.sketch import Codes

LEAST_SAMPLE = 1024
_ITERATIONS = 8  # Of k-means. Sixteen centres in a plane settle long before FAISS's 25.


class Shortlist:
    """Thread-safe. `sizes` has the length of the vector that one step of each code stands for."""

    def __init__(self, index: Any, sizes: Floats) -> None:
        self._index, self._sizes = index, sizes
        # Each strong direction shares its bits with a weak one. An odd one out meets itself.
        order, half = np.argsort(sizes, kind="stable"), (len(sizes) + 1) // 2
        self._pairs = np.column_stack([order[::-1][:half], order[:half]]).ravel()
        self._shares = 1 / np.bincount(self._pairs).astype(np.float32)
        self._lock = ReadWriteLock()

    @classmethod
    def fit(cls, sample: Codes, sizes: Floats) -> Self:
        faiss, half = load_faiss(), (len(sizes) + 1) // 2
        shortlist = cls(faiss.IndexPQFastScan(2 * half, half, 4, faiss.METRIC_INNER_PRODUCT), sizes)
        shortlist._index.pq.cp.niter = _ITERATIONS
        shortlist._index.train(shortlist._spread(sample))
        return shortlist

    @classmethod
    def restore(cls, saved: NDArray[np.uint8], sizes: Floats) -> Self:
        return cls(load_faiss().deserialize_index(saved), sizes)

    def saved(self) -> NDArray[np.uint8]:
        with self._lock.reading():
            saved: NDArray[np.uint8] = load_faiss().serialize_index(self._index)
        return saved

    def add(self, codes: Codes) -> None:
        with self._lock.writing():
            self._index.add(self._spread(codes))

    def best(self, weights: Floats, count: int, keep: Bools) -> Ints:
        """About the `count` kept rows whose codes have the highest products with these weights."""
        query = (weights * self._shares / self._sizes)[None].take(self._pairs, axis=1)
        with self._lock.reading():
            options = None
            if (later := self._index.ntotal - len(keep)) or not keep.all():
                selector = row_selector(np.pad(keep, (0, later)))
                options = load_faiss().SearchParameters(sel=selector)
            rows: Ints = self._index.search(query, count, params=options)[1][0]
        return rows[rows >= 0]

    def _spread(self, codes: Codes) -> Floats:
        return (codes * self._sizes).take(self._pairs, axis=1)
