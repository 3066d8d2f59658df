"""Images in the gallery."""

from datetime import datetime
from typing import Any, Literal, Self
from urllib.parse import quote

from pydantic import Field

from composight_index import MAX_PAGE, ImageRecord, PutResult
from composight_service.middleware.prefix import Url
from composight_service.middleware.problems import Problem, describe
from composight_service.middleware.redaction import redact_folder
from composight_service.schemas.base import Answer, Body

Metadata = dict[str, Any]
IMAGES_OF_A_GROUP = 100


def quoted(image_id: str) -> str:
    """The id as the end of a URL. Clients would fold away a segment that is empty or dots."""
    foldable = {"", ".", ".."} & set(image_id.split("/"))
    return quote(image_id, safe="" if foldable else "/")


class ImageLabel(Answer):
    """The first object of an image's label. GET /v1/labels/{id} has the whole of it."""

    label: str
    attributes: list[str]
    object: str
    confirmed: bool


class Image(Answer):
    id: str
    url: Url
    thumbnail_url: Url
    metadata: Metadata
    media_type: str
    width: int
    height: int
    size: int
    """Of the file, in bytes."""
    sha256: str
    source: str | None
    """The folder or feed it was indexed from; null for an upload, and for a read key."""
    added: datetime
    label: ImageLabel | None = None

    @classmethod
    def of(cls, record: ImageRecord, **more: Any) -> Self:
        path = quoted(record.id)
        return cls(
            id=record.id,
            url=f"/v1/files/{path}",
            thumbnail_url=f"/v1/thumbnails/{path}",
            metadata=record.metadata,
            media_type=record.media_type,
            width=record.width,
            height=record.height,
            size=record.size,
            sha256=record.sha256,
            source=redact_folder(record.source),
            added=record.added,
            label=_label(record),
            **more,
        )


def _label(record: ImageRecord) -> ImageLabel | None:
    if record.label is None:
        return None
    words = record.label.composition
    return ImageLabel(
        label=words.label,
        attributes=list(words.attributes),
        object=words.object,
        confirmed=record.label.confirmed,
    )


class ImagePage(Answer):
    images: list[Image]
    next: str | None
    """Pass it as `after` for the next page; null on the last."""


class ImageChange(Body):
    metadata: Metadata
    """A JSON merge patch: the fields that it names change, and null removes one."""


class ImageChanges(Body):
    metadata_by_id: dict[str, Metadata] = Field(min_length=1, max_length=MAX_PAGE)
    """For each id, a JSON merge patch of its metadata."""


class AddResult(Answer):
    id: str
    status: Literal["added", "updated", "unchanged", "failed"]
    image: Image | None
    error: Problem | None

    @classmethod
    def of(cls, result: PutResult) -> Self:
        return cls(
            id=result.id,
            status=result.status,
            image=Image.of(result.image) if result.image else None,
            error=describe(result.error) if result.error else None,
        )


class AddResults(Answer):
    results: list[AddResult]
    """One for each image, in the order sent."""


class DuplicateGroup(Answer):
    ids: list[str]
    """From the most pixels to the fewest."""
    images: list[Image]
    """The records of the first 100 of them."""


class Duplicates(Answer):
    groups: list[DuplicateGroup]
    """The largest first."""
    total: int
    """How many groups there are in all."""
    more: bool
