"""Labels: what to label next, the labels themselves, and their way out as a data set."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse

from composight_index import MAX_ID_BYTES, MAX_PAGE
from composight_index.curation.labels import QUEUE_POOL
from composight_service.payloads.image_ids import ImageId
from composight_service.payloads.label_export import ZIP, LabelExport
from composight_service.payloads.label_import import LABEL_TABLE, read_label_table
from composight_service.runtime.service import Running, Service, queued
from composight_service.schemas import labels as schemas
from composight_service.schemas.base import Name

router = APIRouter(tags=["labels"])

_ZIP_ANSWER: dict[int | str, dict[str, Any]] = {
    200: {"content": {ZIP: {"schema": {"type": "string", "format": "binary"}}}}
}


@router.put("/v1/labels/{id:image_id}")
@queued(lambda queues: queues.writes)
def set_label(service: Running, id: ImageId, body: schemas.NewLabel) -> schemas.Label:
    """Label an image in known words: its first object, or with `instances` all of them."""
    labels = service.gallery.labels
    flags = body.model_dump(include={"confirmed", "reviewed", "if_version", "if_sha256"})
    if body.object:
        return schemas.Label.of(labels.set(id, body.attributes, body.object, **flags))
    instances = [each.to_core() for each in body.instances or ()]
    return schemas.Label.of(labels.set_instances(id, instances, **flags))


@router.get("/v1/labels")
@queued(lambda queues: queues.lists)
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
@queued(lambda queues: queues.writes)
def delete_label(
    service: Running,
    id: ImageId,
    if_version: Annotated[
        Name | None, Query(description="The label's `version`. Any other gives a 409.")
    ] = None,
) -> None:
    """Remove an image's label. The image stays."""
    service.gallery.labels.delete(id, if_version=if_version)


@router.get("/v1/label-queue")
@queued(lambda queues: queues.labelling)
def get_label_queue(
    service: Running,
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
    offset: Annotated[int, Query(ge=0, le=QUEUE_POOL)] = 0,
) -> schemas.LabelQueue:
    """The images without a confirmed label, least certain first, with the model's guesses."""
    tasks = [schemas.LabelTask.of(task) for task in service.gallery.labels.queue(limit, offset)]
    return schemas.LabelQueue(tasks=tasks, counts=_counts(service))


@router.get("/v1/label-tasks/{id:image_id}")
@queued(lambda queues: queues.lists)
def get_label_task(service: Running, id: ImageId) -> schemas.LabelTask:
    """The model's guesses for any one image, with its label."""
    return schemas.LabelTask.of(service.gallery.labels.task(id))


@router.get("/v1/label-defaults")
@queued(lambda queues: queues.lists)
def get_label_defaults(
    service: Running,
    object: Name,
    at_least: Annotated[int, Query(ge=1, description="How many must have an attribute.")] = 1,
) -> schemas.LabelDefaults:
    """The attributes that more than half of an object's confirmed instances have."""
    usual = service.gallery.labels.defaults(object, at_least=at_least)
    return schemas.LabelDefaults(attributes=list(usual))


@router.get("/v1/label-export", response_class=StreamingResponse, responses=_ZIP_ANSWER)
async def export_labels(service: Running) -> Response:
    """The confirmed labels as a zipped data set: labels.csv, vocabulary.yaml and the images."""
    return LabelExport(service)


@router.post("/v1/label-import", openapi_extra=LABEL_TABLE)
async def import_labels(request: Request, service: Running) -> schemas.LabelImport:
    """Label many images from a CSV file, with a column for each attribute group or `attributes`."""
    work = partial(service.gallery.labels.import_text, await read_label_table(request))
    return schemas.LabelImport.model_validate(await service.queues.labelling.run(work))


def _counts(service: Service) -> schemas.LabelCounts:
    return schemas.LabelCounts.model_validate(service.gallery.labels.counts())
