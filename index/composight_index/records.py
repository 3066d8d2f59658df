"""What the gallery says of an image, and the bounds on what it accepts."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Generic, Literal, TypeVar

from composight.errors import ComposightError, ConflictError, InvalidInputError
from composight.vocabulary.composition import Composition

MAX_ID_BYTES = 1024
MAX_METADATA_BYTES = 16_384
MAX_METADATA_VALUES = 256
MAX_METADATA_DEPTH = 8
MAX_PAGE = 1000
NO_METADATA = "{}"

Metadata = Mapping[str, Any]
Status = Literal["added", "updated", "unchanged", "failed"]
Order = Literal["id", "newest"]
Merge = Callable[[Metadata, Metadata], dict[str, Any]]
Item = TypeVar("Item")

# Control characters break URLs and logs, and no database stores a lone surrogate.
UNFIT_FOR_ID = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")


class IdTakenError(ConflictError):
    """An image that was not to replace any has the id of another."""


class SameImageError(IdTakenError):
    """The id has that very file already."""


@dataclass(frozen=True, slots=True)
class ImageLabel:
    """The first object of an image's label. `confirmed` says that a person chose it."""

    composition: Composition
    confirmed: bool


@dataclass(frozen=True, slots=True)
class ImageRecord:
    """`source` is the folder or feed that the image was indexed from, or None for an upload."""

    id: str
    sha256: str
    media_type: str
    width: int
    height: int
    size: int
    metadata: dict[str, Any]
    source: str | None
    added: datetime
    label: ImageLabel | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Upload:
    """Without `metadata`, an image that is replaced keeps what it had."""

    id: str
    data: bytes
    metadata: Metadata | None = None
    replace: bool = True


@dataclass(frozen=True, slots=True)
class PutResult:
    id: str
    status: Status
    image: ImageRecord | None = None
    error: ComposightError | None = None


@dataclass(frozen=True, slots=True)
class Failure:
    id: str
    message: str


@dataclass(frozen=True, slots=True)
class StoredFile:
    """`sha256` is that of the image, also for its thumbnail."""

    data: bytes
    media_type: str
    sha256: str


@dataclass(frozen=True)
class Page(Generic[Item]):
    """`next` is the `after` of the next page, or None on the last."""

    items: tuple[Item, ...]
    next: str | None


def check_id(id: str) -> str:
    if UNFIT_FOR_ID.search(id):
        raise InvalidInputError(f"The id {id[:80]!r} holds a control character.")
    if not 1 <= len(id.encode()) <= MAX_ID_BYTES:
        raise InvalidInputError(
            f"An id has 1 to {MAX_ID_BYTES} bytes of UTF-8; {id[:80]!r} has {len(id.encode())}."
        )
    return id


def check_range(name: str, value: int, lowest: int, highest: int) -> None:
    if not lowest <= value <= highest:
        raise InvalidInputError(f"{name} is {value}; it runs from {lowest} to {highest}.")


def dump_metadata(metadata: Metadata) -> str:
    """The JSON that is stored, if the metadata is within bounds."""
    if not isinstance(metadata, Mapping) or not all(isinstance(name, str) for name in metadata):
        raise InvalidInputError("Metadata must be a JSON object.")
    if _count_values(dict(metadata), 0) > MAX_METADATA_VALUES:
        raise InvalidInputError(f"Metadata may hold at most {MAX_METADATA_VALUES} values.")
    try:
        text = json.dumps(
            dict(metadata), ensure_ascii=False, allow_nan=False, separators=(",", ":")
        )
        size = len(text.encode())
    except (TypeError, ValueError) as error:
        raise InvalidInputError(f"Metadata must be plain JSON: {error}.") from error
    if size > MAX_METADATA_BYTES:
        raise InvalidInputError(
            f"The metadata has {size:,} bytes as JSON; the limit is {MAX_METADATA_BYTES:,}."
        )
    return text


def merge_patch(metadata: Metadata, patch: Metadata, _depth: int = 0) -> dict[str, Any]:
    """RFC 7396: objects merge, None removes a field, and any other value replaces it."""
    if not isinstance(patch, Mapping):
        raise InvalidInputError("Metadata must be a JSON object.")
    if _depth >= MAX_METADATA_DEPTH:
        raise _too_deep()
    merged = dict(metadata)
    for name, value in patch.items():
        if value is None:
            merged.pop(name, None)
        elif isinstance(value, dict):
            old = merged.get(name)
            merged[name] = merge_patch(old if isinstance(old, dict) else {}, value, _depth + 1)
        else:
            merged[name] = value
    return merged


def set_fields(metadata: Metadata, fields: Metadata) -> dict[str, Any]:
    """As `merge_patch`, but an object replaces the one that was there."""
    merged = {**metadata, **fields}
    return {name: v for name, v in merged.items() if v is not None or name not in fields}


def _too_deep() -> InvalidInputError:
    return InvalidInputError(f"Metadata may be nested at most {MAX_METADATA_DEPTH} deep.")


def _count_values(value: object, depth: int) -> int:
    if not isinstance(value, dict | list | tuple):
        return 1
    if depth >= MAX_METADATA_DEPTH:
        raise _too_deep()
    members = value.values() if isinstance(value, dict) else value
    return sum(_count_values(member, depth + 1) for member in members)
