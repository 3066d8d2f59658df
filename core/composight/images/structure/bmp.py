"""Pillow decodes run-length BMPs in Python, a run or a pixel at a time."""

from PIL import Image

from composight.images.structure.limits import check_count

MAX_RUN_PIXELS = 16_000_000
MAX_RUN_BYTES = 8 * 1024 * 1024

_RUN_LENGTH = (1, 2)


def check(image: Image.Image, data: bytes) -> None:
    if image.info.get("compression") in _RUN_LENGTH:
        check_count(image.width * image.height, MAX_RUN_PIXELS, "pixels in run-length coding")
        check_count(len(data), MAX_RUN_BYTES, "bytes in run-length coding")
