"""Inverted lists of the photos' region terms: four bytes for each term of each photo."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from composight.arrays import Floats
from composight.search.region_terms import LEAST_MATCH, SparseVectors
from composight_index.engines.column import Column

SEGMENT_ROWS = 8192
_STEP = -LEAST_MATCH / 65_535
_POSTING = np.dtype([("row", "<u2"), ("value", "<u2")])


class _Segment(NamedTuple):
    """Postings in order of term. Those of `terms[i]` are from `starts[i]` to `starts[i + 1]`."""

    terms: NDArray[np.uint32]
    starts: NDArray[np.int32]
    postings: NDArray[np.void]


class RegionIndex:
    """Rows are only ever added. The latest are scanned unsorted, until they fill a segment.

    It leaves locking to its owner.
    """

    def __init__(self) -> None:
        self._rows = 0
        self._segments: list[_Segment] = []
        self._latest: tuple[Mapping[int, float], Floats] = ({}, np.zeros(0, np.float32))
        self._terms, self._postings = Column(np.uint32), Column(_POSTING)

    def add(self, vectors: SparseVectors) -> None:
        terms = vectors.terms
        values = np.ceil(vectors.values / _STEP).clip(0, 65_535)  # Upwards, as they are bounds.
        while len(terms):
            first = self._rows % SEGMENT_ROWS
            count = min(SEGMENT_ROWS - first, len(terms))
            rows, places = np.nonzero(values[:count])
            postings = np.empty(len(rows), _POSTING)
            postings["row"], postings["value"] = first + rows, values[rows, places]
            self._terms.extend(terms[rows, places])
            self._postings.extend(postings)
            self._rows += count
            terms, values = terms[count:], values[count:]
            if self._rows % SEGMENT_ROWS == 0:
                self._seal()

    def scores(self, weights: Mapping[int, float]) -> Floats:
        """Each row's inner product with a sparse query. A search asks again for its total."""
        asked, scores = self._latest
        if asked != weights or len(scores) != self._rows:
            scores = self._products(weights)
            scores.flags.writeable = False
            self._latest = weights, scores
        return scores

    def _products(self, weights: Mapping[int, float]) -> Floats:
        scores = np.zeros(self._rows, np.float32)
        for term, weight in weights.items():
            lists = [_postings(segment, term) for segment in self._segments]
            lists.append(self._postings.values[self._terms.values == term])
            step = np.float32(weight * _STEP)
            for number, postings in enumerate(lists):
                own = scores[number * SEGMENT_ROWS :]
                np.add.at(own, postings["row"].astype(np.intp), step * postings["value"])
        return scores

    def arrays(self) -> dict[str, NDArray[Any]]:
        arrays = {"region_terms": self._terms.values, "region_postings": self._postings.values}
        for number, segment in enumerate(self._segments):
            arrays |= {f"segment{number}.{name}": a for name, a in segment._asdict().items()}
        return arrays

    def restore(self, arrays: Mapping[str, NDArray[Any]], rows: int) -> None:
        self._rows = rows
        self._segments = [
            _Segment(*(arrays[f"segment{number}.{name}"] for name in _Segment._fields))
            for number in range(rows // SEGMENT_ROWS)
        ]
        self._terms.extend(arrays["region_terms"])
        self._postings.extend(arrays["region_postings"])

    def _seal(self) -> None:
        order = np.argsort(self._terms.values, kind="stable")
        terms, starts = np.unique(self._terms.values[order], return_index=True)
        ends = np.append(starts, len(order)).astype(np.int32)
        self._segments.append(_Segment(terms, ends, self._postings.values[order]))
        self._terms, self._postings = Column(np.uint32), Column(_POSTING)


def _postings(segment: _Segment, term: int) -> NDArray[np.void]:
    first, last = segment.terms.searchsorted(np.array([term, term + 1], np.uint32))
    return segment.postings[segment.starts[first] : segment.starts[last]]
