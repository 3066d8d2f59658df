"""The parts of a COCO file that we use."""

import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, FiniteFloat, ValidationError

from composight.errors import DatasetError

MAX_BYTES = 1_000_000_000


def _id(value: object) -> object:
    """1, 1.0 and "1" are one id: scripts mix them freely."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value) if isinstance(value, int) else value


_Id = Annotated[str, BeforeValidator(_id)]
_Pixels = Annotated[list[FiniteFloat], Field(min_length=4, max_length=4)]
_Side = Annotated[FiniteFloat, Field(ge=0)]


class _Entry(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)


class Photo(_Entry):
    id: _Id
    file_name: Annotated[str, Field(min_length=1)]
    width: _Side | None = None
    height: _Side | None = None


class Category(_Entry):
    id: _Id
    name: str


class Annotation(_Entry):
    """`bbox` is the left, top, width and height, in pixels."""

    image_id: _Id
    category_id: _Id
    bbox: Annotated[_Pixels | None, BeforeValidator(lambda value: value or None)] = None
    iscrowd: bool | None = None
    attributes: dict[str, Any] | list[str] | None = None


class Document(_Entry):
    images: list[Photo]
    categories: list[Category]
    annotations: list[Annotation]


def read_document(path: Path) -> Document:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise DatasetError(f"{path} is over the limit of {MAX_BYTES:,} bytes; split it.")
        content = json.loads(path.read_bytes(), object_hook=_without_outline)
    except OSError as error:
        raise DatasetError(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise DatasetError(f"{path} is not UTF-8 text; save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise DatasetError(f"{path} is not valid JSON: {error}.") from error
    if not isinstance(content, dict) or not content.keys() >= Document.model_fields.keys():
        raise DatasetError(
            f"{path} is not COCO JSON, which has the lists `images`, `categories` and "
            "`annotations`. Export the labels in the format named COCO."
        )
    try:
        return Document.model_validate(content)
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        steps = (step for step in fault["loc"] if "[" not in str(step))
        place = " > ".join(f"item {s + 1}" if isinstance(s, int) else s for s in steps)
        raise DatasetError(f"{path}: {place}: {fault['msg']}.") from error


def _without_outline(entry: dict[str, Any]) -> dict[str, Any]:
    """Outlines are most of a file, and would take gigabytes as Python floats."""
    entry.pop("segmentation", None)
    return entry
