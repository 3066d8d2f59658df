"""Files that are costly for their size are refused undecoded, and sound ones like them are read."""

import io
import struct
import zlib

import pytest
from PIL import Image, ImageCms

from composight import images
from composight.errors import DamagedImageError, ImageTooLargeError
from composight.images import decoder
from composight.images.structure import avif
from tests.costly_images import (
    chunk,
    gif_with,
    grid,
    jpeg_of_scans,
    jpeg_with,
    plain,
    png_with,
    run_length_bmp,
    segment,
    tiff,
)

MEGABYTE = 1 << 20
TURNED = b'<x tiff:Orientation="6"/>'


def exif_of_fractions(count):
    """It also says that the picture is turned."""
    tags = struct.pack("<HHHIIHHII", 2, 274, 3, 1, 6, 282, 5, count, 38)
    return b"II*\0\x08\0\0\0" + tags + bytes(4) + b"\1" * 8 * count


def deflated_strips(count, length):
    strips = {"strips": [8] * count, "strip_bytes": [length] * count}
    return tiff(1, count, bytes(length), compression=8, rows=1, **strips)


def jpeg_in_tiff(data):
    return tiff(16, 16, data, compression=7, strips=8, strip_bytes=len(data))


def one_tile(side):
    data = zlib.compress(bytes(min(side, 1024) ** 2))
    shape = {"tile_width": side, "tile_height": side}
    return tiff(16, 16, data, compression=8, tiles=8, tile_bytes=len(data), **shape)


def avif_tile(side):
    return plain("AVIF", (side, side), "RGB", speed=10)


COSTLY = {
    "scans": (lambda: jpeg_of_scans(101), "100 scans"),
    "scans of a large picture": (lambda: jpeg_of_scans(33, 4096), "32 scans"),
    "scans after tables": (lambda: b"\xff\xd8\xff\xd9" + jpeg_of_scans(101), "100 scans"),
    "scans after reserved markers": (
        lambda: jpeg_of_scans(101, between=b"\xff\x02\x7f\x7f"),
        "100 scans",
    ),
    "scans between false ends": (
        lambda: jpeg_of_scans(101, between=segment(0xFE, b"\xff\xd9")),
        "100 scans",
    ),
    "markers": (lambda: jpeg_with(segment(0xFE) * 5000), "5,000 markers"),
    "resources": (
        lambda: jpeg_with(segment(0xED, b"Photoshop 3.0\0" + (b"8BIM" + bytes(8)) * 5000) * 51),
        "250,000 Photoshop resources",
    ),
    "chunks": (lambda: png_with(chunk(b"abCd") * 250_000, late=True), "250,000 chunks"),
    "blocks": (lambda: gif_with(b"!\xfe" + b"\1a" * 250_000 + b"\0"), "250,000 blocks"),
    "strips": (lambda: tiff(1, 2, bytes(9), rows=1, strips=[8] * 250_001), "250,000 strips"),
    "strips drawn again": (
        lambda: tiff(1000, 2000, bytes(MEGABYTE), rows=1000, strips=[8] * 100),
        "pixels in its strips",
    ),
    "strips that share bytes": (lambda: deflated_strips(101, MEGABYTE), "bytes in its strips"),
    "a tile past the picture": (lambda: one_tile(16_384), "pixels in its strips or tiles"),
    "scans in a strip": (lambda: jpeg_in_tiff(jpeg_of_scans(101)), "100 scans"),
    "fractions": (lambda: exif_of_fractions(50_001), "50,000 fractions"),
    "run-length pixels": (lambda: run_length_bmp(10**6, 17, b"\1\1\0\0" * 17), "pixels in run"),
    "run-length bytes": (lambda: run_length_bmp(2, 2, bytes(9 * MEGABYTE)), "bytes in run"),
    "tiles": (lambda: grid(avif_tile(64), 71, 64), "5,000 tiles"),
    "frames past their tiles": (lambda: grid(avif_tile(512), 50, 64), "pixels in its AV1 frames"),
}


@pytest.mark.parametrize("name", COSTLY)
def test_a_costly_file_is_refused_before_it_is_decoded(name, monkeypatch):
    make, limit = COSTLY[name]
    data = make()
    monkeypatch.setattr(decoder, "_render", lambda *_: pytest.fail("It was decoded."))
    for use in (images.inspect, images.decode):
        with pytest.raises(ImageTooLargeError, match=limit):
            use(data)


DAMAGED = {
    "padding": (lambda: jpeg_with(segment(0xFE) + bytes(3 * MEGABYTE)), "padding"),
    "tables": (lambda: jpeg_with(segment(0xDB, (b"\0" + b"\1" * 64) * 1000) * 40), "tables"),
    "fill": (lambda: jpeg_of_scans(7, between=b"\xff" * 70_000), "fill bytes"),
    "overlap": (lambda: tiff(1000, 2, bytes(2000), rows=1, strips=[8, 9]), "strips overlap"),
}


@pytest.mark.parametrize("name", DAMAGED)
def test_damage_that_is_costly_to_read_is_found_first(name):
    make, cause = DAMAGED[name]
    with pytest.raises(DamagedImageError, match=cause):
        images.inspect(make())


def progressive_mpo():
    frames = [Image.new("L", (16, 16))] * 20
    return plain("MPO", save_all=True, append_images=frames, progressive=True)


SOUND = {
    "the most scans": lambda: jpeg_of_scans(100),
    "CMYK": lambda: plain("JPEG", mode="CMYK", progressive=True),
    "restart markers": lambda: plain("JPEG", (800, 800), restart_marker_blocks=1),
    "a thumbnail": lambda: jpeg_with(segment(0xE1, b"Exif\0\0" + jpeg_of_scans(200))),
    "a depth map": lambda: jpeg_with(segment(0xE1, b"\xff\xda" * 30_000) * 100),
    "further pictures": progressive_mpo,
    "trailing video": lambda: jpeg_of_scans(10) + segment(0xDA) * 9000 + b"\xff" * 70_000,
    "chunks after the end": lambda: plain("PNG") + chunk(b"abCd") * 250_001,
    "a comment": lambda: plain("GIF", comment=b"a" * MEGABYTE),
    "a large tile": lambda: one_tile(1024),
    "a strip for each row": lambda: plain("TIFF", (16, 3000), tiffinfo={278: 1}),
    "one-bit strips": lambda: plain("TIFF", (17, 30), "1", tiffinfo={278: 7}),
    "JPEG strips": lambda: plain("TIFF", (200, 900), "RGB", compression="jpeg"),
    "BigTIFF": lambda: plain("TIFF", big_tiff=True),
    "runs": lambda: run_length_bmp(200, 16, b"\xc8\1\0\0" * 16),
    "a grid": lambda: grid(avif_tile(64), 8, 64),
}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_file_of_many_parts_is_read(name):
    data = SOUND[name]()
    with Image.open(io.BytesIO(data)) as expected:
        assert images.decode(data).tobytes() == expected.convert("RGB").tobytes()


def test_the_frames_of_an_avif_are_measured_in_items_and_tracks():
    frames = {"save_all": True, "append_images": [Image.new("RGB", (70, 50))] * 3}
    sequence = plain("AVIF", (70, 50), "RGB", **frames)
    assert avif.coded_pixels(plain("AVIF", (70, 50), "RGB")) == 3500
    assert avif.coded_pixels(sequence.replace(b"meta", b"free")) == 3500
    assert avif.coded_pixels(grid(avif_tile(128), 3, 64)) == 9 * 128 * 128


def test_the_budget_is_charged_for_what_is_decoded_not_for_what_is_declared(monkeypatch):
    charged, holding = [], decoder._budget.holding
    monkeypatch.setattr(decoder._budget, "holding", lambda n: charged.append(n) or holding(n))
    images.decode(one_tile(1024))
    images.decode(grid(avif_tile(128), 2, 64))
    assert charged == [1024 * 1024, 4 * 128 * 128]


@pytest.mark.parametrize("late", [False, True])
@pytest.mark.parametrize(("kind", "head"), [(b"zTXt", b"\0\0"), (b"iTXt", b"\0\1\0en\0\0")])
def test_a_png_with_megabytes_of_text_is_read_and_turned(kind, head, late):
    text = zlib.compress(b" " * 2 * MEGABYTE + TURNED)
    chunks = chunk(kind, b"Comment" + head + text) * 40
    chunks += chunk(kind, b"XML:com.adobe.xmp" + head + text)
    data = png_with(chunks, late, size=(30, 20))
    assert images.decode(data).size == (20, 30)
    assert images.inspect(data).width == 20


def test_of_many_profiles_in_a_png_one_is_inflated_and_applied(monkeypatch):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    profile = chunk(b"iCCP", b"a\0\0" + zlib.compress(swapped + bytes(2 * MEGABYTE)))
    red, inflaters, new = io.BytesIO(), [], zlib.decompressobj
    Image.new("RGB", (4, 4), "red").save(red, "PNG")
    monkeypatch.setattr(zlib, "decompressobj", lambda: inflaters.append(1) or new())
    image = images.decode(red.getvalue()[:33] + profile * 50 + red.getvalue()[33:])
    assert image.getpixel((0, 0)) == pytest.approx((0, 0, 255), abs=2)
    assert len(inflaters) == 1


@pytest.mark.parametrize(("fractions", "size"), [(10, (20, 30)), (50_001, (30, 20))])
def test_costly_exif_is_ignored_like_broken_exif(fractions, size):
    exif = exif_of_fractions(fractions)
    text = zlib.compress(f"\nexif\n{len(exif)}\n{exif.hex()}".encode())
    for each in (chunk(b"eXIf", exif), chunk(b"zTXt", b"Raw profile type exif\0\0" + text)):
        assert images.decode(png_with(each, size=(30, 20))).size == size
