"""The pairs of photos that are worth comparing, found without looking at all pairs.

A badge spoils only part of a photo. So each half, and the middle, looks for its own nearest
neighbours in an inverted file.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from composight.arrays import Floats, Ints
from composight.images.miniature import Miniatures
from composight.vectors.flat_index import load_faiss

_GRID = 8
PARTS = np.s_[:4, :], np.s_[4:, :], np.s_[:, :4], np.s_[:, 4:], np.s_[2:6, 2:6]
"""In cells of the grid."""
_NEIGHBOURS = 4
_FARTHEST = 3.0  # As the root mean square over a part's cells.
_BLANK = 1.0
_PROBES = 4
_EXACT_UP_TO = 4096


def candidate_pairs(miniatures: Miniatures) -> Iterator[Ints]:
    """For each of PARTS, pairs [P, 2] of places, the lower first."""
    luma, chroma = (_cells(each) for each in miniatures)
    for part in PARTS:
        shades = luma[(slice(None), *part)].reshape(len(luma), -1)
        tints = chroma[(slice(None), slice(None), *part)].reshape(len(luma), -1)
        # Blank parts are all alike. Photos that are blank all over meet by their middles.
        shown = shades.std(axis=1) > _BLANK
        places = np.flatnonzero(shown | (part is PARTS[-1]))
        yield np.sort(places[_near_pairs(np.hstack([shades, tints])[places] - 128)], axis=1)


def _cells(planes: NDArray[np.uint8]) -> Floats:
    step = planes.shape[-1] // _GRID
    total = np.zeros((*planes.shape[:-2], _GRID, _GRID), np.float32)
    for row, column in np.ndindex(step, step):
        total += planes[..., row::step, column::step]
    return total / np.float32(step**2)


def _near_pairs(vectors: Floats) -> Ints:
    count, width = vectors.shape
    if count < 2:
        return np.empty((0, 2), np.int64)
    faiss = load_faiss()
    index = faiss.IndexFlatL2(width)
    if count > _EXACT_UP_TO:
        lists = round(2 * math.sqrt(count))
        index = faiss.IndexIVFFlat(index, width, lists)
        index.cp.niter, index.cp.min_points_per_centroid = 5, 1
        index.cp.max_points_per_centroid = 32
        # Thousands of photos of one backdrop fill one list, which must not be read whole.
        index.nprobe, index.max_codes = _PROBES, 4 * _PROBES * count // lists
        index.train(vectors)
    index.add(vectors)
    distances, found = index.search(vectors, min(_NEIGHBOURS + 1, count))
    near = (found >= 0) & (found != np.arange(count)[:, None])
    near &= distances <= width * _FARTHEST**2
    return np.column_stack([np.nonzero(near)[0], found[near]])
