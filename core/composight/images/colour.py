"""From any pixel format to 8-bit sRGB on white."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms


def to_8_bit(image: Image.Image) -> Image.Image:
    """The same picture in mode L, LA, RGB, RGBA or CMYK. It may be `image` itself."""
    if image.mode == "F" or image.mode.startswith("I"):
        return _scale_deep_grey(image)
    if image.mode == "CMYK":
        return image
    mode = "L" if image.mode in ("1", "L", "LA", "La") else "RGB"
    if image.has_transparency_data:
        mode += "A"
    return image if image.mode == mode else image.convert(mode)


def to_srgb(image: Image.Image, profile: object) -> Image.Image:
    """A new RGB image. Transparency goes on white, since black would be tagged as a colour."""
    alpha = image.getchannel("A") if image.mode in ("LA", "RGBA") else None
    colours = image.convert(image.mode[:-1]) if alpha else image
    transform = _transform(profile, colours.mode) if isinstance(profile, bytes) else None
    colours = transform.apply(colours) if transform else colours.convert("RGB")
    if alpha is None:
        return colours
    white = Image.new("RGB", image.size, "white")
    white.paste(colours, mask=alpha)
    return white


def _scale_deep_grey(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips at 255, which turns nearly every 16-bit image white."""
    values = np.asarray(image)
    if image.mode.startswith("I;16"):
        grey = values >> 8
    else:
        # Floats and 32-bit integers declare no white point: take the first usual one that fits.
        values = np.nan_to_num(values, posinf=0, neginf=0)
        peak = float(values.max())
        white = next((level for level in (2, 255, 65535) if peak <= level), peak)
        white = 1 if white == 2 else white  # Highlights of a 0 to 1 image may overshoot.
        grey = np.rint(values.clip(0, white).astype(np.float32) * (255 / white))
    result = Image.fromarray(grey.astype(np.uint8))
    if "transparency" in image.info:
        result.putalpha(Image.fromarray(values != image.info["transparency"]))
    return result


@lru_cache(maxsize=4)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """Cached, because one camera puts the same profile in every photo."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    except (OSError, ImageCms.PyCMSError):  # Viewers too ignore a broken or mismatched profile.
        return None
