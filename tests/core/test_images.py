import csv
import io
import os
import random
import struct
import sys
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms, ImageOps

from composight import images
from composight.errors import (
    DamagedImageError,
    ImageError,
    ImageTooLargeError,
    UnsupportedImageError,
)
from composight.images import decoder
from tests.needs import shared_data

FORMATS = ["JPEG", "PNG", "WEBP", "AVIF", "HEIC", "TIFF", "GIF", "BMP"]
ERRORS = {"413": ImageTooLargeError, "415": UnsupportedImageError, "422": DamagedImageError}


def picture(width=48, height=32):
    """Smooth, and unlike itself under any flip or turn."""
    corners = np.array([[[220, 30, 30], [30, 200, 30]], [[30, 30, 220], [230, 220, 40]]], np.uint8)
    return Image.fromarray(corners).resize((width, height), Image.Resampling.BILINEAR)


def saved(image, format, **options):
    buffer = io.BytesIO()
    if format == "HEIC":
        pillow_heif.encode(image.mode, image.size, image.tobytes(), buffer, **options)
    else:
        image.save(buffer, format, **options)
    return buffer.getvalue()


def distance(a, b):
    assert a.size == b.size
    return np.abs(np.asarray(a, float) - np.asarray(b, float)).mean()


def png_header(width, height):
    """A PNG that declares a size and has no pixels to decode."""

    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT")


def test_every_awkward_file_gets_its_listed_outcome():
    folder = shared_data("awkward")
    cases = list(csv.DictReader((folder / "cases.csv").read_text().splitlines()))
    assert cases
    for case in cases:
        path = folder / case["file"]
        if case["status"] in ERRORS:
            with pytest.raises(ERRORS[case["status"]]):
                images.decode(path)
            continue
        image = images.decode(path)
        assert image.mode == "RGB"
        assert images.decode(images.thumbnail(path.read_bytes())).width <= images.THUMBNAIL_SIZE
        if case["looks_like"]:
            assert distance(image, Image.open(folder / case["looks_like"]).convert("RGB")) < 2, case


@pytest.mark.parametrize("format", FORMATS)
def test_formats_go_by_content(format, tmp_path):
    data = saved(picture(), format)
    (tmp_path / "photo.txt").write_bytes(data)
    assert distance(images.decode(tmp_path / "photo.txt"), picture()) < 6
    assert images.inspect(data) == images.ImageInfo(f"image/{format.lower()}", 48, 32)


@pytest.mark.parametrize("format", ["PPM", "ICO", "EPS", "JPEG2000", "PDF", "TGA"])
def test_other_formats_of_pillow_are_refused(format):
    with pytest.raises(UnsupportedImageError, match="JPEG, PNG"):
        images.decode(saved(picture(), format))


def test_text_that_starts_like_a_bitmap_is_not_an_image():
    with pytest.raises(UnsupportedImageError):
        images.inspect(b"BMW parts list, updated on Monday")


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF", "HEIC", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_applied_once(format, orientation):
    stored = picture()
    stored.getexif()[0x0112] = orientation
    upright = ImageOps.exif_transpose(stored)
    data = saved(stored, format, exif=stored.getexif().tobytes())
    assert distance(images.decode(data), upright) < 6
    info = images.inspect(data)
    assert (info.width, info.height) == upright.size
    assert distance(images.decode(images.decode(data)), upright) < 6


@pytest.mark.parametrize(
    ("mode", "format", "options"),
    [
        ("RGBA", "PNG", {}),
        ("LA", "PNG", {}),
        ("RGBA", "WEBP", {}),
        ("RGBA", "AVIF", {}),
        ("RGBA", "HEIC", {}),
        ("RGBA", "TIFF", {}),
        ("P", "GIF", {"transparency": 0}),
        ("P", "PNG", {"transparency": 0}),
        ("L", "PNG", {"transparency": 0}),
        ("I;16", "PNG", {"transparency": 0}),
        ("RGB", "PNG", {"transparency": (0, 0, 0)}),
    ],
)
@pytest.mark.parametrize("at_least", [None, 4])
def test_transparency_goes_on_white(mode, format, options, at_least):
    data = saved(Image.new(mode, (32, 32)), format, **options)
    assert np.asarray(images.decode(data, at_least=at_least)).min() > 250


@pytest.mark.parametrize(
    ("dtype", "white", "format"),
    [("<u2", 65535, "PNG"), (">u2", 65535, "TIFF"), ("<i4", 65535, "TIFF"), ("<f4", 1, "TIFF")],
)
def test_deep_grey_is_scaled(dtype, white, format):
    grey = picture().convert("L")
    deep = Image.fromarray((np.asarray(grey) / 255 * white).astype(dtype))
    assert distance(images.decode(saved(deep, format)), grey.convert("RGB")) < 1


@pytest.mark.parametrize("format", ["GIF", "PNG", "WEBP", "AVIF", "TIFF", "MPO"])
def test_an_animation_gives_its_first_frame(format):
    red, blue = (Image.new("RGB", (32, 32), colour) for colour in ("red", "blue"))
    assert distance(images.decode(saved(red, format, save_all=True, append_images=[blue])), red) < 3


def test_a_colour_profile_is_applied():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    data = saved(Image.new("RGBA", (8, 8), "red"), "PNG", icc_profile=swapped)
    assert distance(images.decode(data), Image.new("RGB", (8, 8), "blue")) < 2


def test_broken_metadata_does_not_spoil_sound_pixels():
    data = saved(picture(), "PNG", icc_profile=b"not a profile", exif=b"Exif\0\0nonsense")
    assert distance(images.decode(data), picture()) == 0


def test_a_callers_image_is_left_alone():
    original = picture()
    original.info["comment"] = "mine"
    decoded = images.decode(original)
    assert decoded is not original
    assert (original.info, decoded.info) == ({"comment": "mine"}, {})
    assert distance(original, decoded) == 0


@pytest.mark.parametrize("format", ["JPEG", "BMP"])
def test_large_images_are_reduced_but_never_below_the_size_asked_for(format):
    small = images.decode(saved(picture(2000, 1500), format), at_least=160)
    assert 160 <= small.height < 400
    assert distance(small, picture(*small.size)) < 2


def test_limits_are_checked_from_the_header():
    assert images.inspect(png_header(20_000, 12_500)).width == 20_000
    for size in [(20_000, 12_501), (1, 1_000_001)]:
        with pytest.raises(ImageTooLargeError, match="250 megapixels"):
            images.decode(png_header(*size))


def test_too_many_bytes_are_refused(tmp_path):
    path = tmp_path / "huge.png"
    path.write_bytes(saved(picture(), "PNG"))
    os.truncate(path, images.MAX_BYTES)
    assert images.decode(path).size == (48, 32)
    os.truncate(path, images.MAX_BYTES + 1)
    for source in (path, path.read_bytes()):
        with pytest.raises(ImageTooLargeError, match="50 MB"):
            images.decode(source)


def test_paths_that_are_not_files_fail_at_once(tmp_path):
    os.mkfifo(tmp_path / "pipe.jpg")
    for name in ("pipe.jpg", ".", "absent.jpg", "nul\0.jpg"):
        with pytest.raises(ImageError, match="file"):
            images.decode(tmp_path / name)


def test_heic_without_its_extra_names_the_extra(monkeypatch):
    data = saved(picture(), "HEIC")
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(UnsupportedImageError, match=r"composight\[heic\]"):
        images.decode(data)


def test_threads_share_one_pixel_budget(monkeypatch):
    monkeypatch.setattr(decoder, "_budget", decoder._PixelBudget(2 * 48 * 32))
    render, inside, peaks = decoder._render, [], []
    pair, release = threading.Barrier(2, timeout=60), threading.Event()

    def watched(image, at_least):
        if image.width > 48:
            assert release.wait(60)
            return render(image, at_least)
        inside.append(image)
        pair.wait()
        peaks.append(len(inside))
        result = render(image, at_least)
        pair.wait()
        inside.pop()
        return result

    monkeypatch.setattr(decoder, "_render", watched)
    with ThreadPoolExecutor(9) as pool:
        giant = pool.submit(images.decode, saved(picture(200, 200), "PNG"))
        list(pool.map(images.decode, [saved(picture(), "PNG")] * 32))  # Not held up by the giant.
        release.set()
    assert max(peaks) == 2
    assert giant.result().size == (200, 200)


@pytest.mark.parametrize("format", FORMATS)
def test_corrupt_files_raise_only_image_errors(format):
    exif = Image.Exif()
    exif[0x0112] = 6
    original = saved(picture(), format, exif=exif.tobytes())
    generator, refused = random.Random(format), 0
    for _ in range(100):
        data = bytearray(original)
        for _ in range(generator.randint(1, 4)):
            reach = generator.choice([min(200, len(data)), len(data)])
            data[generator.randrange(reach)] = generator.randrange(256)
        data = bytes(data[: generator.choice([None, None, generator.randrange(len(data))])])
        try:
            info = images.inspect(data)
            if info.width * info.height < 1_000_000:
                assert images.decode(data, at_least=8).mode == "RGB"
        except ImageError:
            refused += 1
    assert 0 < refused < 100
