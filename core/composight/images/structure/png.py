"""Pillow inflates every compressed chunk of a PNG, and calls the file broken if one is large."""

import struct
import zlib
from collections.abc import Iterator

from composight.images.structure.limits import MAX_PARTS, Tally

MAX_INFLATED = 16 * 1024 * 1024
RAW_EXIF = "Raw profile type exif"

_PROFILE = "icc_profile"
_TEXTS_WITH_ORIENTATION = (RAW_EXIF, "XML:com.adobe.xmp")


def split_metadata(data: bytes) -> tuple[bytes, dict[str, bytes | str]]:
    """The file without its compressed metadata, and the part of that which changes the picture.

    That part has the keys of Pillow's `info`.
    """
    kept, after = [], 0
    needed: dict[str, bytes] = {}
    for kind, start, end in _chunks(data):
        if kind not in (b"iCCP", b"zTXt", b"iTXt"):
            continue
        keyword, _, rest = data[start + 8 : end - 4].partition(b"\0")
        if kind == b"iTXt" and rest.startswith(b"\0"):  # Not compressed.
            continue
        key = keyword.decode("latin-1")
        stream = rest[2:].split(b"\0", 2)[-1] if kind == b"iTXt" else rest[1:]
        if kind == b"iCCP":
            needed[_PROFILE] = stream
        elif key in _TEXTS_WITH_ORIENTATION:
            needed[key] = stream
        kept.append(data[after:start])
        after = end
    info: dict[str, bytes | str] = {
        key: value if key == _PROFILE else value.decode("latin-1")
        for key, stream in needed.items()
        if (value := _inflated(stream))
    }
    return b"".join([*kept, data[after:]]), info


def _chunks(data: bytes) -> Iterator[tuple[bytes, int, int]]:
    chunks, start = Tally(MAX_PARTS, "chunks"), 8
    while start + 12 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, start)
        end = start + 12 + length
        if end > len(data) or kind == b"IEND":
            return
        chunks.add()
        yield kind, start, end
        start = end


def _inflated(stream: bytes) -> bytes:
    try:
        return zlib.decompressobj().decompress(stream, MAX_INFLATED)
    except zlib.error:  # Broken metadata is no reason to refuse sound pixels.
        return b""
