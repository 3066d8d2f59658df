"""Each scan of a JPEG is a pass over the whole picture, however few bytes it has."""

import re

from composight.errors import DamagedImageError
from composight.images.structure.limits import MAX_PARTS, Tally, check_count

MAX_MARKERS = 5000
MAX_HEADER_BYTES = 2 * 1024 * 1024
MAX_FILL = 65_536

_START, _END, _SCAN, _PHOTOSHOP = 0xD8, 0xD9, 0xDA, 0xED
_FRAMES = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xCC}
# Without the restart markers and the reserved ones, after which no decoder skips a length.
_MARKER = re.compile(rb"\xff[\xc0-\xc7\xc9-\xcf\xd8-\xef\xfe]")
_LONG_FILL = b"\xff" * (MAX_FILL + 1)


def max_scans(pixels: int) -> int:
    """Encoders write about ten, and eighteen for CMYK."""
    return 100 if pixels <= 16_000_000 else 32


def check(data: bytes) -> None:
    """Follows the first picture as a decoder does: thumbnails and trailing data do not count."""
    markers = Tally(MAX_MARKERS, "markers")
    resources = Tally(MAX_PARTS, "Photoshop resources")
    place, header, scans, pixels = 2, 0, 0, 0
    while True:
        found = _MARKER.search(data, place)
        start = found.start() if found else len(data)
        if not scans:
            header += max(start - place, 0)
        elif data.find(_LONG_FILL, place, start) >= 0:  # Read again with each block that arrives.
            raise DamagedImageError(f"The JPEG image is damaged: over {MAX_FILL:,} fill bytes.")
        if header > MAX_HEADER_BYTES:
            raise DamagedImageError(
                "The JPEG image is damaged: it has over 2 MB of tables, EXIF and padding."
            )
        if not found:
            return
        markers.add()
        marker, place = data[start + 1], start + 2
        if marker in (_START, _END):
            if scans:
                return
            continue  # Before the first scan, a decoder takes these for a stream of tables.
        length = max(_number(data, place), 2)
        if marker == _SCAN:
            scans += 1
            check_count(scans, max_scans(pixels), "scans")
        elif marker in _FRAMES:
            pixels = max(pixels, _number(data, place + 3) * _number(data, place + 5))
        elif marker == _PHOTOSHOP:
            resources.add(data.count(b"8BIM", place, place + length))
        is_skipped = marker >= 0xE0 and not data.startswith(b"Exif", place + 2)
        if not scans and not is_skipped:
            header += length
        place += length


def _number(data: bytes, place: int) -> int:
    return int.from_bytes(data[place : place + 2])
