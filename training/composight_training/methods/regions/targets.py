"""What the labels of some photos say about their regions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from composight.arrays import Bools, Floats, Ints
from composight.images.boxes import WHOLE
from composight.model.regions.features import Regions
from composight.model.regions.head import RegionHead
from composight.vocabulary.composition import Instance

_OUTSIDE = 0.15  # A region with less of itself in an object's boxes is not that object.
_INSIDE = 0.7


@dataclass(frozen=True)
class Targets:
    """N photos with K regions, and their I labelled objects."""

    absent: Bools  # [N, O, 1]
    outside: Bools  # [N, O, K]: the regions that are not an object which the photo has
    photos: Ints  # [I]
    objects: Ints  # [I]
    fits: Floats  # [I, K]: the log-weight of each region for being the object
    parts: Floats  # [I, K]: each region's share of the object, or 0 without a box
    attributes: Floats  # [I, A]
    lacking: Floats  # [I, softmaxes]: the optional groups that apply, and have no value


def region_targets(
    head: RegionHead, regions: Regions, labels: Sequence[Sequence[Instance]]
) -> Targets:
    flat = [(photo, each) for photo, own in enumerate(labels) for each in own]
    photos = np.array([photo for photo, _ in flat])
    ids, objects = head.vocabulary.encode([each.composition for _, each in flat])
    boxes = np.array([each.box or WHOLE for _, each in flat], np.float32)
    inside = regions[photos].inside(boxes)
    parts = _parts(inside, photos, boxes)
    inside /= np.maximum(inside.max(axis=1, keepdims=True), 1e-6)
    covered = np.zeros((len(regions), len(head.applicable), regions.count), np.float32)
    np.maximum.at(covered, (photos, objects), inside)
    present = np.zeros(covered.shape[:2], bool)
    present[photos, objects] = True
    outside = (covered < _OUTSIDE) & present[..., None]
    attributes = np.zeros((len(flat), len(head.softmaxes) + 1), np.float32)
    np.put_along_axis(attributes, ids, 1, axis=1)
    applies = (head.applicable[objects] @ head.membership > 0) & head.optional
    lacking = (applies & (attributes[:, :-1] @ head.membership == 0)).astype(np.float32)
    fits = np.log(inside + 0.02, dtype=np.float32)
    absent = ~present[..., None]
    return Targets(absent, outside, photos, objects, fits, parts, attributes[:, :-1], lacking)


def _parts(inside: Floats, photos: Ints, boxes: Floats) -> Floats:
    """[I, K]. Of the boxes that a region lies in, the smallest is likely to be its object's."""
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)
    claims = (inside > _INSIDE) / areas[:, None] * (areas < 1)[:, None]
    strongest = np.zeros((photos.max() + 1, inside.shape[1]), np.float32)
    np.maximum.at(strongest, photos, claims)
    parts: Floats = ((claims > 0) & (claims >= strongest[photos])).astype(np.float32)
    parts /= np.maximum(parts.sum(axis=1, keepdims=True), 1)
    return parts
