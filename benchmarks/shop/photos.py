"""Copies of a photo as shops come by them, and photos that only look like copies."""

import io

import numpy as np
from PIL import Image, ImageDraw

_FILTERS = (Image.Resampling.BILINEAR, Image.Resampling.BICUBIC, Image.Resampling.LANCZOS)
_INKS = ("red", "black", "gold", "royalblue", "limegreen", "deeppink", "darkorange")


def jpeg(image, quality=90):
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=int(quality))
    return buffer.getvalue()


def resized(image, random):
    factor = 2 ** random.uniform(-1, 1)
    size = round(image.width * factor), round(image.height * factor)
    return jpeg(image.resize(size, _FILTERS[random.integers(3)]), random.integers(75, 96))


def recompressed(image, random):
    return jpeg(image, random.integers(30, 71))


def badged(image, random):
    """A box or a disc near a corner, or a banner along an edge, with a word in it."""
    shape, full = random.integers(3), np.array(image.size)
    size = full * ((1, random.uniform(0.1, 0.18)) if shape == 2 else random.uniform(0.15, 0.4, 2))
    size = np.full(2, size.min() * 1.2) if shape == 1 else size
    margin = 0 if shape == 2 else full * random.uniform(0, 0.05)
    start = np.where(random.integers(0, 2, 2), margin, full - size - margin)
    draw = ImageDraw.Draw(image := image.copy())
    outline = draw.ellipse if shape == 1 else draw.rectangle
    outline([*start, *(start + size)], random.choice(_INKS))
    letters = max(min(size[0] / 3.2, size[1] * 0.8), 4)
    draw.text(tuple(start + size / 2), "SALE", "white", anchor="mm", font_size=letters)
    return jpeg(image, random.integers(75, 96))


def all_three(image, random):
    for change in (badged, resized):
        image = Image.open(io.BytesIO(change(image, random)))
    return jpeg(image, random.integers(50, 81))


COPIES = (resized, recompressed, badged, all_three)


def recoloured(image, random):
    """The same shot with its main colour turned to another hue. None if it has little colour."""
    pixels = np.array(image.convert("HSV"))
    hue, vivid = pixels[..., 0], np.ptp(np.asarray(image), axis=2) > 50
    if not vivid.any():
        return None
    main = np.bincount(hue[vivid] // 16).argmax() * 16 + 8
    own = (np.abs((hue.astype(int) - main + 128) % 256 - 128) < 24) & (pixels[..., 1] > 40)
    if (own & vivid).mean() < 0.03:
        return None
    hue[own] += np.uint8(random.integers(50, 206))
    return jpeg(Image.fromarray(pixels, "HSV").convert("RGB"))


def shot_again(image, random):
    """Another photo for a catalogue that is too small: turned, moved, scaled and tinted."""
    turn, scale = np.radians(random.uniform(-40, 40)), random.uniform(0.8, 1.4)
    matrix = scale * np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    matrix[:, 0] *= random.choice([-1, 1])
    middle = np.array(image.size) / 2
    shift = middle * (1 + random.uniform(-0.25, 0.25, 2)) - matrix @ middle
    affine = np.column_stack([matrix, shift]).ravel()
    moved = image.transform(
        image.size, Image.Transform.AFFINE, affine, Image.Resampling.BILINEAR, fillcolor="white"
    )
    ink = (255 - np.asarray(moved)) * random.uniform(0.6, 1, 3)
    return jpeg(Image.fromarray(255 - ink.astype(np.uint8)))
