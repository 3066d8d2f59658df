"""The gallery's images: add, read, list and remove."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Header, Query, Request, Response

from composight.errors import ComposightError
from composight_index import MAX_ID_BYTES, MAX_PAGE, PutResult, StoredFile, Upload
from composight_index.records import IdTakenError, Order
from composight_service.middleware.problems import MEDIA_TYPE, describe
from composight_service.payloads.image_ids import ImageId
from composight_service.payloads.uploads import IMAGE_TO_STORE, MANY_IMAGES, read_image, read_images
from composight_service.runtime.service import Running, Service, queued
from composight_service.schemas.images import (
    AddResult,
    AddResults,
    Image,
    ImageChange,
    ImageChanges,
    ImagePage,
)

router = APIRouter(tags=["images"])

# A batch goes through the queue in parts, so that other requests get their turn between them.
_PART = 8
_TAKEN_ANSWER = {
    "description": "With `If-None-Match: *`, the id is in use. The problem's type is "
    "`urn:composight:same-image` if by this very file, and else `urn:composight:id-taken`.",
    "content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}},
}
_FILE_ANSWERS: dict[int | str, dict[str, Any]] = {
    200: {"content": {"image/*": {"schema": {"type": "string", "format": "binary"}}}},
    304: {"description": "It has the ETag given in If-None-Match"},
}


@router.put(
    "/v1/images/{id:image_id}",
    openapi_extra=IMAGE_TO_STORE,
    response_model=Image,
    response_description="Replaced",
    responses={201: {"model": Image, "description": "Added"}, 412: _TAKEN_ANSWER},
)
async def put_image(
    request: Request,
    response: Response,
    service: Running,
    id: ImageId,
    if_none_match: Annotated[
        str | None, Header(description="`*` adds the image only if its id is free.")
    ] = None,
) -> Image | Response:
    """Add or replace an image. By the time of the answer it is durable and searchable."""
    upload = await read_image(request, service)

    def work() -> PutResult:
        with service.metrics.stage("store"):
            replace = if_none_match != "*"
            return service.gallery.images.put(id, upload.data, upload.metadata, replace=replace)

    try:
        with service.inference.places():
            result = await service.inference.run(work)
    except IdTakenError as error:
        problem = describe(error).model_copy(update={"status": 412})
        return Response(problem.model_dump_json(), 412, media_type=MEDIA_TYPE)
    response.status_code = 201 if result.status == "added" else 200
    return Image.of(result.image or service.gallery.images.get(id))


@router.post("/v1/images", openapi_extra=MANY_IMAGES)
async def add_images(request: Request, service: Running) -> AddResults:
    """Add many images, each under its file name. A bad one fails alone.

    Once any is stored the answer is 200, and a full disk or an outage fails only the rest.
    """
    uploads = await read_images(request, service)
    results: list[PutResult] = []
    with service.inference.places(min(len(uploads), _PART)):
        for start in range(0, len(uploads), _PART):
            part = uploads[start : start + _PART]
            try:
                results += await service.inference.run(partial(_add, service, part))
            except ComposightError as error:
                if all(result.status == "failed" for result in results):
                    raise
                results += [PutResult(each.id, "failed", error=error) for each in uploads[start:]]
                break
    return AddResults(results=[AddResult.of(result) for result in results])


@router.patch("/v1/images/{id:image_id}")
@queued(lambda queues: queues.writes)
def update_image(service: Running, id: ImageId, change: ImageChange) -> Image:
    """Change some of an image's metadata. The photo, its label and its other fields stay."""
    return Image.of(service.gallery.images.update(id, change.metadata))


@router.patch("/v1/images")
@queued(lambda queues: queues.writes)
def update_images(service: Running, changes: ImageChanges) -> AddResults:
    """Change the metadata of many images. An unknown id fails alone."""
    results = service.gallery.images.update_many(changes.metadata_by_id)
    return AddResults(results=[AddResult.of(result) for result in results])


@router.get("/v1/images")
@queued(lambda queues: queues.lists)
def list_images(
    service: Running,
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 100,
    after: Annotated[
        str | None, Query(max_length=MAX_ID_BYTES, description="The `next` of the page before.")
    ] = None,
    order: Annotated[Order, Query(description="`newest` begins with the last photo added.")] = "id",
    name: Annotated[
        str | None,
        Query(max_length=MAX_ID_BYTES, description="Only the ids that hold this, in any case."),
    ] = None,
) -> ImagePage:
    """One page of the gallery."""
    page = service.gallery.images.page(after=after, limit=limit, order=order, name=name)
    return ImagePage(images=[Image.of(record) for record in page.items], next=page.next)


@router.get("/v1/images/{id:image_id}")
def get_image(service: Running, id: ImageId) -> Image:
    """What is stored about an image."""
    return Image.of(service.gallery.images.get(id))


@router.delete("/v1/images/{id:image_id}", status_code=204)
@queued(lambda queues: queues.writes)
def delete_image(service: Running, id: ImageId) -> None:
    """Remove an image from the gallery. A file that it was indexed from is left alone."""
    service.gallery.images.delete(id)


@router.get("/v1/files/{id:image_id}", response_class=Response, responses=_FILE_ANSWERS)
@queued(lambda queues: queues.files)
def get_file(request: Request, service: Running, id: ImageId) -> Response:
    """The image as it was stored."""
    return _send(request, service.gallery.images.file(id))


@router.get("/v1/thumbnails/{id:image_id}", response_class=Response, responses=_FILE_ANSWERS)
async def get_thumbnail(request: Request, service: Running, id: ImageId) -> Response:
    """A small upright JPEG of the image."""
    with service.metrics.stage("thumbnail"):
        file = await service.queues.thumbnails.run(partial(service.gallery.images.thumbnail, id))
    return _send(request, file)


def _add(service: Service, uploads: list[Upload]) -> list[PutResult]:
    with service.metrics.stage("store"):
        return service.gallery.images.add_many(uploads)


def _send(request: Request, file: StoredFile) -> Response:
    # An id can be given another image at any time, so a browser must ask before each reuse.
    headers = {"ETag": f'"{file.sha256}"', "Cache-Control": "private, no-cache"}
    if headers["ETag"] in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(file.data, headers=headers, media_type=file.media_type)
