"""A metadata value as two numbers: a code that equal values share, and its place in an order."""

import hashlib
import math
import re
import struct
from datetime import UTC, datetime
from functools import lru_cache

# A number's code is its bits. These are the bits of NaNs, which no metadata holds.
NULL, NESTED, _FALSE, _TRUE = range(0x7FF8_0000_0000_0001, 0x7FF8_0000_0000_0005)

_EXACT = 2**53
_NUMERAL = re.compile(r"-?[0-9]{1,15}(\.[0-9]+)?")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


def list_members(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def encode(value: object) -> tuple[int, float]:
    """The place is NaN for what is no number, no numeral such as "9.50", and no ISO date."""
    if isinstance(value, str):
        return _encode_text(value)
    if isinstance(value, bool):
        return _TRUE if value else _FALSE, math.nan
    if isinstance(value, int) and abs(value) > _EXACT:
        return _hash(f"\0{value}"), float(min(max(value, -(10**308)), 10**308))
    if isinstance(value, int | float):
        return struct.unpack("<q", struct.pack("<d", value + 0.0))[0], float(value)
    return NULL if value is None else NESTED, math.nan


@lru_cache(maxsize=4096)
def _encode_text(text: str) -> tuple[int, float]:
    if _NUMERAL.fullmatch(text):
        return _hash(text), float(text)
    return _hash(text), _seconds(text) if _DATE.match(text) else math.nan


def _seconds(text: str) -> float:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return math.nan
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _hash(text: str) -> int:
    return int.from_bytes(
        hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest(), signed=True
    )
