"""From a box in pixels to fractions of the upright photo."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import ExifTags, Image

from composight import images
from composight.errors import ImageError
from composight.images.boxes import Box

# For each EXIF orientation that swaps the sides: whether x, and y, then run backwards.
_MIRRORED = {5: (False, False), 6: (True, False), 7: (True, True), 8: (False, True)}
_SAME_SHAPE = 0.02


@dataclass(frozen=True, slots=True)
class Frame:
    """The picture that the boxes were drawn on, and the EXIF turn that it still lacked."""

    width: float
    height: float
    orientation: int = 1

    def box(self, pixels: Sequence[float], degrees: float = 0) -> Box | None:
        """The part inside the photo, if any. CVAT gives a tilted box as level, with its angle."""
        x, y, width, height = pixels
        sin, cos = abs(math.sin(math.radians(degrees))), abs(math.cos(math.radians(degrees)))
        across = abs(width) * cos + abs(height) * sin
        down = abs(width) * sin + abs(height) * cos
        xs = [(x + (width + side * across) / 2) / self.width for side in (-1, 1)]
        ys = [(y + (height + side * down) / 2) / self.height for side in (-1, 1)]
        if self.orientation in _MIRRORED:
            xs, ys = (
                [1 - edge for edge in reversed(edges)] if mirrored else edges
                for edges, mirrored in zip((ys, xs), _MIRRORED[self.orientation], strict=True)
            )
        left, right, top, bottom = (round(min(max(edge, 0.0), 1.0), 6) for edge in (*xs, *ys))
        return (left, top, right, bottom) if left < right and top < bottom else None


def frame_of(path: Path, width: float | None, height: float | None) -> Frame | None:
    """None where the boxes cannot be placed.

    Labelling tools show a photo upright, while scripts often measure it as it is stored. The
    size that the annotation file states tells the two apart.
    """
    try:
        data = images.read(path)
        upright = images.inspect(data)
    except ImageError:  # The check before training reports the photo.
        return Frame(width, height) if width and height else None
    if not width or not height:
        return Frame(upright.width, upright.height)
    shape = upright.width / upright.height
    same, turned = (
        math.isclose(ratio, shape, rel_tol=_SAME_SHAPE)
        for ratio in (width / height, height / width)
    )
    if same or not turned:
        return Frame(width, height)
    orientation = _orientation(data)
    return Frame(width, height, orientation) if orientation in _MIRRORED else None


def _orientation(data: bytes) -> int:
    try:
        with Image.open(io.BytesIO(data)) as image:
            return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Broken metadata can raise nearly anything.
        return 1
