"""Where something lies in a photo."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from composight.arrays import Floats
from composight.errors import InvalidInputError

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as fractions of the upright photo."""

WHOLE: Box = (0.0, 0.0, 1.0, 1.0)


def check_box(values: Iterable[float | str]) -> Box:
    given = list(values)
    try:
        left, top, right, bottom = map(float, given)
    except (TypeError, ValueError):
        left = top = right = bottom = 0
    if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
        raise InvalidInputError(
            f"{' '.join(map(str, given))[:80]!r} is not a box. Give left, top, right and bottom as "
            "fractions of the photo, from 0 to 1, such as 0.1 0.2 0.5 0.9."
        )
    return left, top, right, bottom


def parse_box(text: str) -> Box:
    """Four numbers, with spaces, commas or semicolons between them, and perhaps in brackets."""
    plain = text.strip().strip("[]()").replace(";", " ")
    if len(spaced := plain.split()) == 4:  # A comma inside a number is then a decimal one.
        return check_box(number.strip(",").replace(",", ".") for number in spaced)
    return check_box(plain.replace(",", " ").split())


def format_box(box: Box) -> str:
    return " ".join(f"{value:g}" for value in box)


def to_box(values: Floats) -> Box:
    """Rounded, as no box is known to better than a thousandth."""
    left, top, right, bottom = (round(value, 3) for value in values.tolist())
    return left, top, right, bottom


def shared_sides(one: Floats, other: Floats) -> Floats:
    """[..., 2]: the width and the height that boxes [..., 4] have in common."""
    sides = np.minimum(one[..., 2:], other[..., 2:]) - np.maximum(one[..., :2], other[..., :2])
    shared: Floats = sides.clip(0)
    return shared


def overlap(one: ArrayLike, other: ArrayLike) -> Floats:
    """Intersection over union of boxes [..., 4], which broadcast."""
    a, b = np.asarray(one, np.float32), np.asarray(other, np.float32)
    shared = shared_sides(a, b).prod(axis=-1)
    areas = (a[..., 2:] - a[..., :2]).prod(axis=-1) + (b[..., 2:] - b[..., :2]).prod(axis=-1)
    ratio: Floats = shared / np.maximum(areas - shared, 1e-12)
    return ratio
