"""From the bytes of any format to upright sRGB pixels, within limits on size and work."""

import importlib
import io
import os
import re
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageFile

from composight.errors import (
    DamagedImageError,
    ImageError,
    ImageTooLargeError,
    UnsupportedImageError,
)
from composight.images.colour import to_8_bit, to_srgb
from composight.images.structure import avif, bmp, gif, jpeg, png, tiff

ImageSource = bytes | str | os.PathLike[str] | IO[bytes] | Image.Image | NDArray[np.uint8]

MAX_BYTES = 50 * 1024 * 1024
MAX_PIXELS = 250_000_000
MAX_SIDE = 1_000_000  # Each row costs a pointer, so a thin image is far larger than its pixels.
THUMBNAIL_SIZE = 384
PREVIEW_SIZE = 2048
# For choosing the files of a folder. Decoding goes by content alone.
EXTENSIONS = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".hif", ".jfif", ".jpe", ".jpeg", ".jpg"}
    | {".png", ".tif", ".tiff", ".webp"}
)

# Format: its signature, and the only reader that gets to see such bytes.
_FORMATS = {
    "JPEG": (rb"\xff\xd8\xff", "PIL.JpegImagePlugin", "JpegImageFile"),
    "PNG": (rb"\x89PNG\r\n\x1a\n", "PIL.PngImagePlugin", "PngImageFile"),
    "WebP": (rb"RIFF....WEBP", "PIL.WebPImagePlugin", "WebPImageFile"),
    "AVIF": (rb"....ftyp(....){0,8}avi[fs]", "PIL.AvifImagePlugin", "AvifImageFile"),
    "HEIC": (rb"....ftyp(....){0,8}he[iv][cxms]", "pillow_heif", "HeifImageFile"),
    "TIFF": (rb"II[*+]\0|MM\0[*+]", "PIL.TiffImagePlugin", "TiffImageFile"),
    "GIF": (rb"GIF8[79]a", "PIL.GifImagePlugin", "GifImageFile"),
    "BMP": (rb"BM.{13}\0\0\0", "PIL.BmpImagePlugin", "BmpImageFile"),
}
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

# Pillow's own limit is a global, and lower than ours: it would refuse 200-megapixel phone photos.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


@dataclass(frozen=True)
class ImageInfo:
    """The width and height are those of the upright image."""

    media_type: str
    width: int
    height: int


class _PixelBudget:
    """Bounds the pixels that all threads together hold at full size."""

    def __init__(self, pixels: int) -> None:
        self._total = self._free = pixels
        self._returned = threading.Condition()
        self._next_in_line = threading.Lock()
        self._giant = threading.Lock()

    @contextmanager
    def holding(self, pixels: int) -> Iterator[None]:
        if pixels > self._total:
            with self._giant:  # One at a time in a lane of their own, so no photo waits for one.
                yield
            return
        with self._next_in_line, self._returned:  # Small images cannot starve a large one.
            self._returned.wait_for(lambda: self._free >= pixels)
            self._free -= pixels
        try:
            yield
        finally:
            with self._returned:
                self._free += pixels
                self._returned.notify()


_budget = _PixelBudget(40_000_000)


def read(path: str | os.PathLike[str]) -> bytes:
    """The bytes of an image file, refused before they are read if there are too many."""
    try:
        status = Path(path).stat()
        if not stat.S_ISREG(status.st_mode):  # Reading a named pipe would wait for ever.
            raise ImageError("The path is not a regular file.")
        _check_bytes(status.st_size)
        return Path(path).read_bytes()
    except OSError as error:
        raise ImageError(f"The file cannot be read: {error.strerror}.") from error
    except ValueError as error:
        raise ImageError(f"The file cannot be read: {error}.") from error


def as_bytes(source: ImageSource) -> bytes:
    """The bytes of an image file. Pixels are saved as a PNG."""
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if isinstance(source, str | os.PathLike):
        return read(source)
    if isinstance(source, Image.Image | np.ndarray):
        buffer = io.BytesIO()
        decode(source).save(buffer, "PNG")
        return buffer.getvalue()
    if isinstance(source, io.TextIOBase):
        raise ImageError('The file is open as text. Open it in binary mode, "rb".')
    if not hasattr(source, "read"):
        raise ImageError(
            "An image is a path, bytes, an open file, a PIL image or an array, and this is of "
            f"type {type(source).__name__}."
        )
    return source.read(MAX_BYTES + 1)


def inspect(data: bytes) -> ImageInfo:
    """Check the format and the limits without decoding any pixel."""
    name = _format_of(data)
    with _translated(name), _open(data, name)[0] as image:
        width, height = image.size
        if name != "TIFF" and _orientation(image) >= 5:  # The TIFF reader swaps them itself.
            width, height = height, width
    return ImageInfo(f"image/{name.lower()}", width, height)


def decode(source: ImageSource, *, at_least: int | None = None) -> Image.Image:
    """The first frame: upright, in sRGB, on white and without metadata.

    With `at_least`, the image may come back smaller, but no side shrinks below that length.
    """
    if isinstance(source, np.ndarray):
        source = _from_array(source)
    if isinstance(source, Image.Image):
        with _translated(source.format or "PIL"):
            _check_size(*source.size)
            with _budget.holding(source.width * source.height):
                return _render(source, at_least)
    data = as_bytes(source)
    name = _format_of(data)
    with _translated(name):
        image, pixels = _open(data, name)
        if name == "JPEG" and at_least:
            image.draft(None, (at_least, at_least))
            if not image.info.get("progressive"):  # Those keep every coefficient at any scale.
                pixels = image.width * image.height
        with _budget.holding(pixels):
            try:
                return _render(image, at_least)
            finally:
                image.close()  # Frees the pixels before the budget is handed on.


def thumbnail(data: bytes, size: int = THUMBNAIL_SIZE) -> bytes:
    """An upright JPEG that fits in a square of `size`."""
    image = decode(data, at_least=size)
    image.thumbnail((size, size))
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=85)
    return buffer.getvalue()


def _from_array(pixels: NDArray[np.uint8]) -> Image.Image:
    if pixels.dtype != np.uint8 or pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,), (4,)):
        raise ImageError(
            f"The array is {pixels.dtype} of shape {pixels.shape}. An image is uint8 of shape "
            "(height, width), with a last axis of 3 for RGB or 4 for RGBA."
        )
    return Image.fromarray(pixels)


def _format_of(data: bytes) -> str:
    if not data:
        raise DamagedImageError("The image is empty (0 bytes).")
    _check_bytes(len(data))
    for name, (signature, _, _) in _FORMATS.items():
        if re.match(signature, data, re.DOTALL):
            return name
    raise UnsupportedImageError(f"The data is not an image in one of: {', '.join(_FORMATS)}.")


def _open(data: bytes, name: str) -> tuple[ImageFile.ImageFile, int]:
    """The image, not yet decoded, and the pixels that decoding it in full takes."""
    _, module, reader = _FORMATS[name]
    try:
        plugin = importlib.import_module(module)
    except ImportError as error:
        raise UnsupportedImageError(
            "HEIC images need the heic extra. Run: pip install 'composight[heic]'"
        ) from error
    coded = 0
    metadata: dict[str, bytes | str] = {}
    if name == "JPEG":
        jpeg.check(data)
    elif name == "PNG":
        data, metadata = png.split_metadata(data)
    elif name == "AVIF":
        coded = avif.coded_pixels(data)
    elif name == "TIFF":
        tiff.check_tags(data)
    image = getattr(plugin, reader)(gif.CountedBlocks(data) if name == "GIF" else io.BytesIO(data))
    image.info.update(metadata)
    _check_size(*image.size)
    if name == "TIFF":
        coded = tiff.check_layout(image.tag_v2, data)
    elif name == "BMP":
        bmp.check(image, data)
    return image, max(image.width * image.height, coded)


def _check_bytes(count: int) -> None:
    if count > MAX_BYTES:
        raise ImageTooLargeError(f"The image has {count:,} bytes; the limit is 50 MB.")


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise ImageTooLargeError(
            f"The image is {width:,} x {height:,} pixels; the limit is "
            f"{MAX_PIXELS // 1_000_000} megapixels, and {MAX_SIDE:,} pixels a side."
        )
    if min(width, height) < 1:
        raise DamagedImageError("The image has no pixels.")


@contextmanager
def _translated(name: str) -> Iterator[None]:
    try:
        yield
    except ImageError:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning, MemoryError) as error:
        raise ImageTooLargeError(f"The {name} image is too large to decode.") from error
    except Exception as error:  # Corrupt data makes the readers raise nearly any type.
        raise DamagedImageError(
            f"The {name} image is damaged or cut short. Copy or export it again."
        ) from error


def _orientation(image: Image.Image) -> int:
    try:
        tiff.check_tags(_exif(image))
        # The base method, because PNG's own decodes the whole image in search of a late chunk.
        value = Image.Image.getexif(image).get(ExifTags.Base.Orientation)
    except Exception:  # Broken metadata is no reason to refuse sound pixels.
        return 1
    return int(value) if value is not None and value in _UPRIGHT else 1


def _exif(image: Image.Image) -> bytes:
    """ImageMagick keeps a PNG's as text: three lines of heading, then hexadecimal."""
    text = image.info.get(png.RAW_EXIF, "")
    exif: bytes = image.info.get("exif") or bytes.fromhex("".join(text.split("\n")[3:]))
    return exif.removeprefix(b"Exif\0\0").removeprefix(b"Exif\0\0")


def _render(source: Image.Image, at_least: int | None) -> Image.Image:
    source.load()
    orientation = _orientation(source)
    image = to_8_bit(source)
    if at_least:
        # Averaging boxes is crude, so the last factor of two is left to the caller's filter.
        factor = min(image.size) // (2 * at_least)
        if factor > 1:
            image = image.reduce(factor)
    image = to_srgb(image, source.info.get("icc_profile"))
    image.info = {}
    return image.transpose(_UPRIGHT[orientation]) if orientation in _UPRIGHT else image
