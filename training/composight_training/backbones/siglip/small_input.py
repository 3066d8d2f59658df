"""Fit SigLIP's image tower to fewer patches than it was trained on, with no training.

A position embedding is the sum of a row's and a column's, both rippling too finely to survive
interpolation. A few places also carry a mark, which sets their tokens aside as the model's scratch
space. So whole rows and columns are cut out, and the marked embeddings move over intact.
"""

import math

import numpy as np

from composight.arrays import Bools, Floats

_MARK = 5  # Times the median distance of an embedding from its row's and column's sum.


def can_cut(trained_side: int, side: int) -> bool:
    """Whether more than half of the rows, but not all, would stay."""
    return trained_side / 2 < side < trained_side


def softening(trained_side: int, side: int) -> float:
    """Attention over fewer tokens is sharper. This factor brings its entropy back."""
    return math.sqrt(math.log(side) / math.log(trained_side))


def interpolate_positions(grid: Floats, side: int) -> Floats:
    """[S, S, D] to [side * side, D], with PyTorch's bicubic kernel, as transformers does it."""
    centres = (np.arange(side) + 0.5) * len(grid) / side - 0.5
    taps = np.floor(centres)[:, None] + np.arange(-1, 3)
    d = np.abs(taps - centres[:, None])
    kernel = np.where(d <= 1, (1.25 * d - 2.25) * d**2 + 1, -0.75 * (d - 1) * (d - 2) ** 2)
    weights = np.einsum(
        "st,stg->sg", kernel, np.eye(len(grid))[taps.clip(0, len(grid) - 1).astype(int)]
    )
    positions: Floats = np.einsum("ai,bj,ijd->abd", weights, weights, grid, optimize=True)
    return positions.reshape(side * side, -1).astype(np.float32)


def cut_positions(grid: Floats, side: int) -> Floats:
    """[S, S, D] to [side * side, D]. The border stays, with the middle of the rest."""
    trained_side = len(grid)
    plain, distances, marked = _marks(grid)
    first = 1 + (trained_side - side) // 2
    kept = [0, *range(first, first + side - 2), trained_side - 1]
    positions: Floats = np.where(marked[..., None], plain, grid)[np.ix_(kept, kept)]
    positions = positions.reshape(side * side, -1)

    # In integers, so that every machine breaks ties alike. The strongest mark chooses first.
    centres = (2 * np.argwhere(np.ones((side, side))) + 1) * trained_side
    free = np.arange(len(centres))
    for place in np.argwhere(marked)[np.argsort(-distances[marked])][: len(free)]:
        nearest = np.square(centres[free] - (2 * place + 1) * side).sum(axis=1).argmin()
        positions[free[nearest]] = grid[tuple(place)]
        free = np.delete(free, nearest)
    return positions


def register_tokens(positions: Floats) -> tuple[int, ...]:
    """The marked places among [T, D]."""
    side = math.isqrt(len(positions))
    return tuple(np.flatnonzero(_marks(positions.reshape(side, side, -1))[2]).tolist())


def _marks(grid: Floats) -> tuple[Floats, Floats, Bools]:
    """The embeddings without marks, their distances from the real ones, and which are marked."""
    plain = _rows_plus_columns(grid)
    distances = np.linalg.norm(grid - plain, axis=-1)
    return plain, distances, distances > _MARK * np.median(distances)


def _rows_plus_columns(grid: Floats) -> Floats:
    """Median polish: means would spread each mark along its row and column."""
    columns = np.zeros_like(grid[:1])
    for _ in range(4):
        rows = np.median(grid - columns, axis=1, keepdims=True)
        columns = np.median(grid - rows, axis=0, keepdims=True)
    plain: Floats = rows + columns
    return plain
