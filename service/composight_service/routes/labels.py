"""Labels: what to label next, the labels themselves, and their way out as a data set."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Annotated, Any
from zipfile import ZipFile

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from composight.errors import StorageError
from composight_index import MAX_ID_BYTES, MAX_PAGE
from composight_index.labels import QUEUE_POOL
from composight_service.image_ids import ImageId
from composight_service.schemas import labels as schemas
from composight_service.schemas.base import Name
from composight_service.service import Running, Service

router = APIRouter(tags=["labels"])

_ZIP = "application/zip"
_ZIP_ANSWER: dict[int | str, dict[str, Any]] = {
    200: {"content": {_ZIP: {"schema": {"type": "string", "format": "binary"}}}}
}


@router.put("/v1/labels/{id:image_id}")
def set_label(service: Running, id: ImageId, body: schemas.NewLabel) -> schemas.Label:
    """Give an image a label of known words, in place of any that it had."""
    label = service.gallery.labels.set(
        id, body.attributes, body.object, confirmed=body.confirmed, reviewed=body.reviewed
    )
    return schemas.Label.of(label)


@router.get("/v1/labels")
def list_labels(
    service: Running,
    confirmed: bool | None = None,
    reviewed: bool | None = None,
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 100,
    after: Annotated[
        str | None, Query(max_length=MAX_ID_BYTES, description="The `next` of the page before.")
    ] = None,
) -> schemas.LabelPage:
    """One page of the labels."""
    labels = service.gallery.labels
    page = labels.page(confirmed=confirmed, reviewed=reviewed, after=after, limit=limit)
    listed = [schemas.Label.of(each) for each in page.items]
    return schemas.LabelPage(labels=listed, next=page.next, counts=_counts(service))


@router.get("/v1/labels/{id:image_id}")
def get_label(service: Running, id: ImageId) -> schemas.Label:
    """An image's label."""
    return schemas.Label.of(service.gallery.labels.get(id))


@router.delete("/v1/labels/{id:image_id}", status_code=204)
def delete_label(service: Running, id: ImageId) -> None:
    """Remove an image's label. The image stays."""
    service.gallery.labels.delete(id)


@router.get("/v1/label-queue")
def get_label_queue(
    service: Running,
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
    offset: Annotated[int, Query(ge=0, le=QUEUE_POOL)] = 0,
) -> schemas.LabelQueue:
    """The images without a confirmed label, least certain first, with the model's guesses."""
    tasks = [schemas.LabelTask.of(task) for task in service.gallery.labels.queue(limit, offset)]
    return schemas.LabelQueue(tasks=tasks, counts=_counts(service))


@router.get("/v1/label-defaults")
def get_label_defaults(service: Running, object: Name) -> schemas.LabelDefaults:
    """The attributes that more than half of an object's confirmed images have."""
    return schemas.LabelDefaults(attributes=list(service.gallery.labels.defaults(object)))


@router.get("/v1/label-export", response_class=StreamingResponse, responses=_ZIP_ANSWER)
def export_labels(service: Running) -> StreamingResponse:
    """The confirmed labels as a zipped data set: labels.csv, vocabulary.yaml and the images."""
    try:
        archive = _pack(service)
    except OSError as error:
        raise StorageError(f"The export cannot be written: {error.strerror}.") from error
    headers = {
        "Content-Disposition": 'attachment; filename="labels.zip"',
        "Content-Length": str(archive.tell()),
    }
    return StreamingResponse(_chunks(archive), headers=headers, media_type=_ZIP)


def _counts(service: Service) -> schemas.LabelCounts:
    return schemas.LabelCounts.model_validate(service.gallery.labels.counts())


def _pack(service: Service) -> IO[bytes]:
    """Beside the data, since /tmp is often small. A file without a name cannot be left behind."""
    data = service.settings.data
    with tempfile.TemporaryDirectory(prefix=".export.", dir=data) as scratch:
        export = service.gallery.labels.export(Path(scratch, "labels"))
        archive = tempfile.TemporaryFile(dir=data)  # noqa: SIM115 - `_chunks` closes it.
        with ZipFile(archive, "w") as zipped:
            for path in sorted(export.path.rglob("*.*")):
                zipped.write(path, path.relative_to(export.path))
            if lines := [f"{each.id}: {each.message}\n" for each in export.left_out]:
                zipped.writestr("left-out.txt", "".join(lines))
    return archive


def _chunks(archive: IO[bytes]) -> Iterator[bytes]:
    with archive:
        archive.seek(0)
        while chunk := archive.read(1 << 20):
            yield chunk
