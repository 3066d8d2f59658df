"""A TIFF's strips or tiles may repeat, overlap and reach past the picture. EXIF is a TIFF too."""

import struct
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

from PIL.ExifTags import IFD, Base

from composight.errors import DamagedImageError
from composight.images.structure.jpeg import max_scans
from composight.images.structure.limits import MAX_BYTES_READ, MAX_PARTS, Tally, check_count

MAX_NUMBERS = 1_000_000
MAX_FRACTIONS = 50_000
MAX_OVERHANG = 64_000_000

_BYTE_TYPES, _FRACTION_TYPES = (1, 2, 7), (5, 10)
_INTEGER_CODES = {3: "H", 4: "I", 8: "H", 9: "I", 13: "I", 16: "Q"}
_OFFSETS = (Base.StripOffsets, Base.TileOffsets)
_LENGTHS = (Base.StripByteCounts, Base.TileByteCounts)
_UNCOMPRESSED, _JPEG = 1, 7


def check_tags(data: bytes) -> None:
    """Before Pillow makes an object of every number in the first page's tags."""
    numbers = Tally(MAX_NUMBERS, "numbers in its tags")
    fractions = Tally(MAX_FRACTIONS, "fractions in its tags")
    for tag, kind, count in _tags(data):
        if tag in _OFFSETS + _LENGTHS:
            check_count(count, MAX_PARTS, "strips or tiles")
        if kind in _FRACTION_TYPES:
            fractions.add(count)
        elif kind not in _BYTE_TYPES:
            numbers.add(count)


def check_layout(tags: Mapping[int, Any], data: bytes) -> int:
    """Returns the pixels of one strip or tile, which a decoder holds whole."""
    width, height = tags[Base.ImageWidth], tags[Base.ImageLength]
    compression = tags.get(Base.Compression, _UNCOMPRESSED)
    raw = compression == _UNCOMPRESSED
    if Base.TileWidth in tags and not (raw and Base.StripOffsets in tags):
        across, down = int(tags[Base.TileWidth]), int(tags.get(Base.TileLength, height))
    else:
        across, down = width, min(int(tags.get(Base.RowsPerStrip, height)) or height, height)
    offsets = tags.get(Base.StripOffsets) or tags.get(Base.TileOffsets, ())
    planes = tags.get(Base.SamplesPerPixel, 1) if tags.get(Base.PlanarConfiguration) == 2 else 1
    parts = max(-(width // -across) * -(height // -down), len(offsets) // planes)
    limit = 2 * width * height + MAX_OVERHANG
    check_count(parts * across * down, limit, "pixels in its strips or tiles")
    if raw:
        # Pillow reads a strip in pieces as long as the distance to the next one.
        row = across * min(tags.get(Base.BitsPerSample, (1,))) // 8
        if any(later - earlier < row for earlier, later in pairwise(sorted(set(offsets)))):
            raise DamagedImageError("The TIFF image is damaged: its strips overlap.")
        return 0
    read = Tally(MAX_BYTES_READ, "bytes in its strips or tiles")
    lengths = tags.get(Base.StripByteCounts) or tags.get(Base.TileByteCounts, ())
    for start, length in zip(offsets, lengths, strict=False):
        read.add(max(min(length, len(data) - start), 0))
        if compression == _JPEG:
            scans = data.count(b"\xff\xda", start, start + length)
            check_count(scans, max_scans(width * height), "scans")
    return across * down


def _tags(data: bytes) -> Iterator[tuple[int, int, int]]:
    """The number, type and count of each tag whose values the file can hold."""
    order = "<" if data.startswith(b"II") else ">"
    size, word = ("Q", "Q") if b"+" in data[2:4] else ("H", "I")
    entry = struct.Struct(f"{order}HH{word}{struct.calcsize(word)}s")
    tags = Tally(MAX_PARTS, "tags")

    def number(code: str, place: int) -> int:
        fits = place + struct.calcsize(code) <= len(data)
        return int(struct.unpack_from(order + code, data, place)[0]) if fits else 0

    directories = [number(word, struct.calcsize(word))]
    known = set(directories)
    for directory in directories:
        first = directory + struct.calcsize(size)
        end = min(first + number(size, directory) * entry.size, len(data) - entry.size + 1)
        for place in range(first, end, entry.size):
            tags.add()
            tag, kind, count, value = entry.unpack_from(data, place)
            if count <= len(data):  # Pillow skips the rest as corrupt.
                yield tag, kind, count
            if tag in (IFD.Exif, IFD.GPSInfo, IFD.Interop) and kind in _INTEGER_CODES:
                inner = number(_INTEGER_CODES[kind], place + entry.size - len(value))
                if inner not in known:
                    known.add(inner)
                    directories.append(inner)
