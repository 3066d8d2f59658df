"""A photo in 1.5 kB, which is enough to tell its copies from photos that are only alike."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from composight.arrays import Pixels

FINGERPRINT = "miniature-1"
"""Miniatures are stored as features are, under this name."""
SIDE = 32
LEAST_INPUT = 4 * SIDE
"""A JPEG that is decoded for a smaller square may shift by half a cell of the miniature."""


class Miniatures(NamedTuple):
    """Luma [N, 32, 32] and chroma [N, 2, 16, 16], as JPEG keeps them."""

    luma: NDArray[np.uint8]
    chroma: NDArray[np.uint8]


def miniature(pixels: Pixels) -> bytes:
    """From a photo that has been resized to a square [S, S, 3]."""
    image = Image.fromarray(pixels)
    factor, rest = divmod(image.width, SIDE)
    small = image.resize((SIDE, SIDE), Image.Resampling.BILINEAR) if rest else image.reduce(factor)
    planes = small.convert("YCbCr")
    chroma = np.asarray(planes.reduce(2)).transpose(2, 0, 1)[1:]
    return planes.tobytes("raw", "Y") + chroma.tobytes()


def unpack_miniatures(stored: Sequence[bytes]) -> Miniatures:
    rows = np.frombuffer(b"".join(stored), np.uint8).reshape(-1, SIDE * SIDE * 3 // 2)
    luma, chroma = np.split(rows, [SIDE * SIDE], axis=1)
    return Miniatures(luma.reshape(-1, SIDE, SIDE), chroma.reshape(-1, 2, SIDE // 2, SIDE // 2))
