"""Histograms of the colours in a photo's patches. Stored regions depend on every number here."""

import numpy as np

from composight.arrays import Bools, Floats, Ints, Pixels

COLOUR_BINS = 64
_BACKDROP_LEVELS, _BACKDROP_SHARE, _BACKDROP_WEIGHT = 8, 0.7, 0.05


def colour_bins(pixels: Pixels) -> Ints:
    """Each pixel's bin, with four levels of each channel."""
    bins: Ints = (pixels // 64) @ np.array([16, 4, 1])
    return bins


def patch_colours(pixels: Pixels, side: int, *, with_backdrop: bool = False) -> Floats:
    """[T, bins]: counts of pixels.

    A studio's backdrop hardly counts, or every thin thing in front of it would be white.
    """
    lines = np.arange(len(pixels)) * side // len(pixels)
    cells = (lines[:, None] * side + lines) * COLOUR_BINS + colour_bins(pixels)
    weights = None if with_backdrop else np.where(_backdrop(pixels), _BACKDROP_WEIGHT, 1).ravel()
    counts = np.bincount(cells.ravel(), weights, side**2 * COLOUR_BINS)
    return counts.reshape(-1, COLOUR_BINS).astype(np.float32)


def _backdrop(pixels: Pixels) -> Bools:
    """[S, S]: the pixels with the border's colour, if most of the border has one."""
    border = np.ones(pixels.shape[:2], bool)
    border[1:-1, 1:-1] = False
    colour = np.median(pixels[border], axis=0).astype(np.int16)
    same: Bools = np.logical_and.reduce(np.abs(pixels - colour) <= _BACKDROP_LEVELS, axis=-1)
    return same if same[border].mean() >= _BACKDROP_SHARE else np.zeros_like(same)
