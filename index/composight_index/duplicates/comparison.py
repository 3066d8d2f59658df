"""Whether two miniatures are of one photo.

Resizing and compression err at edges, and their errors cancel over a few cells. Another colour or
another product does not cancel. So the differences are blurred, and whatever is left must be a
badge: small, near the border, and unlike what it hides.
"""

from functools import cache

import numpy as np
from scipy import ndimage

from composight.arrays import Bools, Floats, Ints
from composight.images.miniature import SIDE, Miniatures

# What copies may differ by: (at any size, more for each miniature cell to a pixel of the photo).
_LUMA = (4.5, 4.0)
_CHROMA = (3.8, 2.0)
_SHARE_OF_DETAIL = (0.07, 0.12)
_BLEED = (3.5, 8.0)  # In cells: JPEG spreads a badge's colour over a block of 16 pixels.
_FLAT = 4
_BADGE_CONTRAST = 30
_BADGE_AREA = 0.25
_BADGE_INSET = SIDE // 6
_MOST_BADGES = 2
_MOST_CHANGED = 0.5
_LEAST_DETAIL_LEFT = 0.35
_SAME_OUTLINES = 0.8
_CHUNK = 128

_Box = tuple[slice, slice]


def are_copies(miniatures: Miniatures, sides: Floats, pairs: Ints) -> Bools:
    """For `pairs` [P, 2] of places. `sides` has each photo's mean side in pixels."""
    answers = np.zeros(len(pairs), bool)
    for start in range(0, len(pairs), _CHUNK):
        own = pairs[start : start + _CHUNK]
        luma, chroma = (each[own].astype(np.float32) for each in miniatures)
        coarseness = np.minimum(SIDE / sides[own].min(axis=1), 1)
        answers[start : start + _CHUNK] = _compare(luma, chroma, coarseness)
    return answers


def _compare(luma: Floats, chroma: Floats, coarseness: Floats) -> Bools:
    """`luma` is [P, 2, 32, 32], and `chroma` [P, 2, 2, 16, 16]."""
    most_luma, most_chroma, most_share = (
        base + more * coarseness for base, more in (_LUMA, _CHROMA, _SHARE_OF_DETAIL)
    )
    edges = _edges(luma)
    detail = _blur(edges.min(axis=1))
    shade = np.abs(_blur(luma[:, 0] - luma[:, 1]))
    tint = np.linalg.norm(_blur(chroma[:, 0] - chroma[:, 1]), axis=1)
    tint -= 0.25 * _blur(np.linalg.norm(_edges(chroma), axis=2).min(axis=1))
    changed = shade - 0.1 * detail > most_luma[:, None, None]
    changed |= _doubled(tint) > most_chroma[:, None, None]
    shared = edges.min(axis=1)
    needed = _LEAST_DETAIL_LEFT * edges.sum(axis=(2, 3)).min(axis=1)
    hopeful = changed.mean(axis=(1, 2)) < _MOST_CHANGED
    hopeful &= (shared * ~changed).sum(axis=(1, 2)) >= needed
    answers = np.zeros(len(luma), bool)
    for i in np.flatnonzero(hopeful):
        rest = ~changed[i]
        if changed[i].any():
            planes = np.concatenate([luma[i, :, None], _doubled(chroma[i])], axis=1)
            rest = _beside_badges(planes, changed[i], round(_BLEED[0] + _BLEED[1] * coarseness[i]))
        if rest.any() and shared[i][rest].sum() >= needed[i]:
            answers[i] = _rms(shade[i][rest]) <= most_share[i] * (_rms(detail[i][rest]) + _FLAT)
    return answers


def _beside_badges(planes: Floats, changed: Bools, bleed: int) -> Bools:
    """The cells of `planes` [2, 3, 32, 32] that no badge covers, if badges explain every change."""
    contrast = np.linalg.norm(planes[0] - planes[1], axis=0)
    patches, _ = ndimage.label(ndimage.maximum_filter(changed, 3))
    rest, unexplained, area = ~changed, changed.copy(), 0
    for _ in range(_MOST_BADGES):
        own = contrast * (patches == patches.flat[(contrast * unexplained).argmax()])
        core = own > max(_BADGE_CONTRAST, own.max() / 3)
        if not core.any():
            break
        [badge] = ndimage.find_objects(core.view(np.int8))
        area += _area(badge)
        if area > _BADGE_AREA * SIDE**2 or not _is_badge(planes, core, badge):
            break
        covered, around = _grown(badge, 2), _grown(badge, bleed)
        rest[covered] = unexplained[covered] = False
        unexplained[around] &= contrast[around] > own.max() / 3
        if not unexplained.any():
            return rest
    return np.zeros_like(rest)


def _is_badge(planes: Floats, core: Bools, box: _Box) -> bool:
    """A part in another colour keeps its outlines, and a print on a shirt is in the middle."""
    if min(min(each.start, SIDE - each.stop) for each in box) > _BADGE_INSET:
        return False
    if all(each.start < SIDE / 2 + 1 and each.stop > SIDE / 2 - 1 for each in box):
        return False
    around = _grown(box, 1)
    outlines = _edges(planes[:, :, *around]).sum(axis=1)[:, core[around]]
    one, other = outlines - outlines.mean(axis=1, keepdims=True)
    return bool(one @ other <= _SAME_OUTLINES * np.sqrt((one @ one) * (other @ other)))


def _grown(box: _Box, margin: int) -> _Box:
    rows, columns = (slice(max(each.start - margin, 0), each.stop + margin) for each in box)
    return rows, columns


def _area(box: _Box) -> int:
    return int((box[0].stop - box[0].start) * (box[1].stop - box[1].start))


def _rms(values: Floats) -> float:
    return float(np.sqrt(values @ values / len(values)))


def _doubled(planes: Floats) -> Floats:
    return planes.repeat(2, axis=-1).repeat(2, axis=-2)


def _edges(planes: Floats) -> Floats:
    down, across = np.gradient(planes, axis=(-2, -1))
    strength: Floats = np.sqrt(down * down + across * across)
    return strength


def _blur(planes: Floats) -> Floats:
    weights = _gaussian(planes.shape[-1])
    return weights @ planes @ weights.T


@cache
def _gaussian(side: int) -> Floats:
    weights: Floats = ndimage.gaussian_filter1d(np.eye(side, dtype=np.float32), 1, axis=0)
    return weights
