"""Files whose structure asks a decoder for far more work than their picture needs."""

import io
import struct
import zlib

from PIL import Image


def plain(format, size=(16, 16), mode="L", **options):
    buffer = io.BytesIO()
    Image.new(mode, size, "grey").save(buffer, format, **options)
    return buffer.getvalue()


def segment(marker, body=b""):
    return struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body


def jpeg_with(header):
    data = plain("JPEG")
    return data[:2] + header + data[2:]


def jpeg_of_scans(count, side=16, between=b""):
    data = plain("JPEG", (side, side), progressive=True)
    last = data[data.rindex(b"\xff\xda") : -2]
    return data[:-2] + (between + last) * (count - data.count(b"\xff\xda")) + data[-2:]


def chunk(kind, body=b""):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def png_with(chunks, late=False, size=(16, 16)):
    data = plain("PNG", size)
    place = len(data) - 12 if late else 33
    return data[:place] + chunks + data[place:]


def gif_with(blocks):
    data = plain("GIF")
    place = 13 + (3 << (data[10] & 7) + 1)
    return data[:place] + blocks + data[place:]


def tiff(width, height, pixels, **tags):
    """8-bit grey, with `pixels` at offset 8."""
    numbers = {"compression": 259, "strips": 273, "rows": 278, "strip_bytes": 279}
    numbers |= {"tile_width": 322, "tile_height": 323, "tiles": 324, "tile_bytes": 325}
    fields = {256: [width], 257: [height], 258: [8], 262: [1]}
    fields |= {numbers[name]: v if isinstance(v, list) else [v] for name, v in tags.items()}
    body, entries = pixels, b""
    for tag, values in sorted(fields.items()):
        value = values[0] if len(values) == 1 else 8 + len(body)
        body += struct.pack(f"<{len(values)}I", *values)
        entries += struct.pack("<HHII", tag, 4, len(values), value)
    directory = struct.pack("<H", len(fields)) + entries + bytes(4)
    return b"II*\0" + struct.pack("<I", 8 + len(body)) + body + directory


def run_length_bmp(width, height, runs):
    header = struct.pack("<IiiHHIIiiII", 40, width, height, 1, 8, 1, len(runs), 0, 0, 2, 0)
    return struct.pack("<2sIII", b"BM", 62 + len(runs), 0, 62) + header + b"\0\0\xff\0" * 2 + runs


def box(kind, *parts):
    body = b"".join(parts)
    return struct.pack(">I", len(body) + 8) + kind + body


def grid(tile, across, side):
    """An AVIF or HEIC with `across` copies of `tile` each way, each said to be `side` wide."""

    def whole(kind):
        start = tile.index(kind) - 4
        return tile[start : start + int.from_bytes(tile[start : start + 4])]

    codec, setup = (b"av01", b"av1C") if b"av1C" in tile else (b"hvc1", b"hvcC")
    coded, tiles, full = whole(b"mdat")[8:], range(2, across**2 + 2), bytes(4)
    layout = struct.pack(">4B2I", 0, 1, across - 1, across - 1, across * side, across * side)
    count = struct.pack(">H", len(tiles) + 1)
    ftyp, start = whole(b"ftyp"), len(whole(b"ftyp")) + 8
    meta = box(
        b"meta",
        full,
        whole(b"hdlr"),
        box(b"pitm", full, b"\0\1"),
        box(
            b"iloc",
            full + b"\x44\0" + count,
            struct.pack(">3H2I", 1, 0, 1, start, len(layout)),
            *(struct.pack(">3H2I", i, 0, 1, start + len(layout), len(coded)) for i in tiles),
        ),
        box(
            b"iinf",
            full + count,
            box(b"infe", struct.pack(">B3xH2x4sx", 2, 1, b"grid")),
            *(box(b"infe", struct.pack(">B3xH2x4sx", 2, i, codec)) for i in tiles),
        ),
        box(b"iref", full, box(b"dimg", struct.pack(f">{len(tiles) + 2}H", 1, len(tiles), *tiles))),
        box(
            b"iprp",
            box(
                b"ipco",
                box(b"ispe", struct.pack(">4x2I", across * side, across * side)),
                box(b"ispe", struct.pack(">4x2I", side, side)),
                whole(setup),
            ),
            box(
                b"ipma",
                struct.pack(">4xIH2B", len(tiles) + 1, 1, 1, 1),
                *(struct.pack(">H3B", i, 2, 2, 0x83) for i in tiles),
            ),
        ),
    )
    return ftyp + box(b"mdat", layout, coded) + meta
