"""An AVIF's header need not be true to its AV1 frames, which are decoded and then scaled to fit."""

from collections.abc import Iterator

from composight.images.structure import tiff
from composight.images.structure.limits import MAX_BYTES_READ, MAX_PARTS, Tally

MAX_ITEMS = 5000
MAX_CODED_PIXELS = 600_000_000  # The largest picture, its transparency, and tiles' overhang.

_SEQUENCE_HEADER, _FRAME_HEADER, _FRAME = 1, 3, 6


class _Bits:
    """Big-endian fields. Past the end they are zero, and the decoder reports the damage."""

    def __init__(self, data: memoryview) -> None:
        self._data = data
        self._place = 0

    def take(self, bits: int) -> int:
        start, self._place = self._place // 8, self._place + bits
        end = -(self._place // -8)
        covering = bytes(self._data[start:end]).ljust(end - start, b"\0")
        return int.from_bytes(covering) >> (-self._place % 8) & ((1 << bits) - 1)


def coded_pixels(data: bytes) -> int:
    """The pixels of every frame that opening the file and decoding its first picture may take."""
    return _Container(memoryview(data)).coded_pixels()


class _Container:
    def __init__(self, data: memoryview) -> None:
        self._data = data
        self._parts = Tally(MAX_PARTS, "boxes and AV1 units")
        self._items = Tally(MAX_ITEMS, "tiles and other items")
        self._read = Tally(MAX_BYTES_READ, "bytes in its tiles")
        self._pixels = Tally(MAX_CODED_PIXELS, "pixels in its AV1 frames")

    def coded_pixels(self) -> int:
        awaited = {b"meta"}
        for kind, body in self._boxes(self._data):
            if kind == b"ftyp" and b"avis" in bytes(body):
                awaited.add(b"moov")
            elif kind == b"meta":
                self._count_items(body[4:])
            elif kind == b"moov":
                self._count_tracks(body)
            awaited.discard(kind)
            if not awaited:  # The decoder stops here too, before a motion photo's video.
                break
        return self._pixels.count

    def _boxes(self, data: memoryview) -> Iterator[tuple[bytes, memoryview]]:
        while len(data) >= 8:
            self._parts.add()
            size, header = int.from_bytes(data[:4]) or len(data), 8
            if size == 1:
                size, header = int.from_bytes(data[8:16]), 16
            if size < header:
                return
            yield bytes(data[4:8]), data[header:size]
            data = data[size:]

    def _inside(self, data: memoryview, *path: bytes) -> Iterator[memoryview]:
        for kind, body in self._boxes(data):
            if kind == path[0]:
                yield from self._inside(body, *path[1:]) if path[1:] else [body]

    def _count_items(self, meta: memoryview) -> None:
        kinds = {}
        for listing in self._inside(meta, b"iinf"):
            for entry in self._inside(listing[8 if _version(listing) else 6 :], b"infe"):
                end = 8 if _version(entry) > 2 else 6
                kinds[int.from_bytes(entry[4:end])] = bytes(entry[end + 2 : end + 6])
                self._items.add()
        inline = next(self._inside(meta, b"idat"), meta[:0])
        for locations in self._inside(meta, b"iloc"):
            for item, content in self._contents(locations, inline):
                if item not in kinds:
                    self._items.add()
                elif kinds[item] == b"av01":
                    self._count_frames(content)
                elif kinds[item] == b"Exif":
                    tiff.check_tags(bytes(content[4 + int.from_bytes(content[:4]) :]))

    def _contents(self, box: memoryview, inline: memoryview) -> Iterator[tuple[int, memoryview]]:
        version, bits = _version(box), _Bits(box[4:])
        offset, length, base, index = (8 * bits.take(4) for _ in range(4))
        id_bits = 32 if version > 1 else 16
        for _ in range(bits.take(id_bits)):
            self._parts.add()
            item = bits.take(id_bits)
            source = inline if version and bits.take(16) & 15 else self._data
            bits.take(16)  # The data reference.
            start, extents = bits.take(base), []
            for _ in range(bits.take(16)):
                self._parts.add()
                bits.take(index if version else 0)
                extents.append(source[start + bits.take(offset) :][: bits.take(length)])
                self._read.add(len(extents[-1]))
            yield item, memoryview(b"".join(extents))

    def _count_tracks(self, movie: memoryview) -> None:
        for table in self._inside(movie, b"trak", b"mdia", b"minf", b"stbl"):
            self._items.add()
            boxes, none = dict(self._boxes(table)), table[:0]
            if b"av01" in bytes(boxes.get(b"stsd", none)):
                offset = boxes.get(b"stco", none)[8:12] or boxes.get(b"co64", none)[8:16]
                sizes = boxes.get(b"stsz", none)
                size = int.from_bytes(sizes[4:8]) or int.from_bytes(sizes[12:16])
                self._count_frames(self._data[int.from_bytes(offset) :][:size])

    def _count_frames(self, units: memoryview) -> None:
        pixels = 0
        while units:
            self._parts.add()
            header, units = units[0], units[2 if units[0] & 4 else 1 :]
            size = len(units)
            if header & 2:  # A size follows, seven bits to a byte.
                size = used = 0
                for used, byte in enumerate(units[:8], 1):
                    size |= (byte & 127) << 7 * (used - 1)
                    if byte < 128:
                        break
                units = units[used:]
            kind = header >> 3 & 15
            if kind == _SEQUENCE_HEADER:
                pixels = _frame_pixels(_Bits(units[:size]), self._parts)
            elif kind in (_FRAME_HEADER, _FRAME):
                self._pixels.add(pixels)
            units = units[size:]


def _version(box: memoryview) -> int:
    return int.from_bytes(box[:1])


def _frame_pixels(header: _Bits, parts: Tally) -> int:
    """From a sequence header, laid out in section 5.5 of the AV1 specification."""
    header.take(4)  # The profile, and whether it is a still picture.
    if header.take(1):  # The reduced header has only a level.
        header.take(5)
    else:
        delay_bits = 0
        if header.take(1):  # Timing.
            header.take(64)
            if header.take(1):
                header.take(next((zeros for zeros in range(32) if header.take(1)), 0))
            if header.take(1):  # A decoder model.
                delay_bits = header.take(5) + 1
                header.take(42)
        has_display_delay = header.take(1)
        for _ in range(header.take(5) + 1):  # Operating points.
            parts.add()
            header.take(12)
            if header.take(5) > 7:  # A high level has a tier.
                header.take(1)
            if delay_bits and header.take(1):
                header.take(2 * delay_bits + 1)
            if has_display_delay and header.take(1):
                header.take(4)
    width_bits, height_bits = header.take(4) + 1, header.take(4) + 1
    return (header.take(width_bits) + 1) * (header.take(height_bits) + 1)
