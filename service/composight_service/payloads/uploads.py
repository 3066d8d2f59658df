"""Reads images out of a request: the raw body, or the file fields of a multipart form.

FastAPI cannot declare a body that is either, and it would spool files to a disk that may be full.
So the routes read their own, and describe them with `ONE_IMAGE` and its kin.
"""

import sys
from typing import Any
from urllib.parse import parse_qs

from fastapi import Request
from pydantic import TypeAdapter, ValidationError
from starlette.formparsers import MultiPartException, MultiPartParser

from composight.errors import InvalidInputError
from composight.images import MAX_BYTES
from composight_index import MAX_METADATA_BYTES, Upload
from composight_service.middleware.admission import allow_body
from composight_service.middleware.transfers import MB
from composight_service.runtime.service import Service
from composight_service.schemas.base import Body
from composight_service.schemas.images import Metadata

MAX_BATCH_IMAGES = 256
MAX_BATCH_BYTES = 200 * MB
_FORM_OVERHEAD = MB // 4
_BY_ID = "metadata_by_id"
_BY_ID_BYTES = 2 * MAX_BATCH_IMAGES * MAX_METADATA_BYTES

_METADATA: TypeAdapter[Metadata] = TypeAdapter(Metadata)
_METADATA_BY_ID: TypeAdapter[dict[str, Metadata]] = TypeAdapter(dict[str, Metadata])
_FILE = {"type": "string", "format": "binary"}


class _Text(Body):
    text: str


def _body(*, many: bool, metadata: str | None) -> dict[str, Any]:
    files = {"type": "array", "items": _FILE, "minItems": 1, "maxItems": MAX_BATCH_IMAGES}
    fields: dict[str, Any] = {"image": files if many else _FILE}
    if metadata:
        fields["metadata"] = {
            "type": "object",
            "additionalProperties": True,
            "description": f"{metadata} Any other text field is one more entry.",
        }
    if many:
        fields[_BY_ID] = {
            "type": "object",
            "additionalProperties": {"type": "object", "additionalProperties": True},
            "description": "For an image's id, metadata of its own, besides that of every image.",
        }
    form = {"type": "object", "required": ["image"], "properties": fields}
    raw = {} if many else {"application/octet-stream": {"schema": _FILE}}
    content = {"multipart/form-data": {"schema": form}, **raw}
    return {"requestBody": {"required": True, "content": content}}


ONE_IMAGE = _body(many=False, metadata=None)
IMAGE_TO_STORE = _body(
    many=False, metadata="Replaces the image's metadata, which is kept without it."
)
IMAGE_TO_MATCH = _body(many=False, metadata="A filter on the metadata of the results.")
MANY_IMAGES = _body(many=True, metadata="Stored with every image.")
IMAGE_OR_TEXT = {
    "requestBody": {
        "content": {
            "multipart/form-data": {"schema": {"type": "object", "properties": {"image": _FILE}}},
            "application/octet-stream": {"schema": _FILE},
            "application/json": {"schema": _Text.model_json_schema()},
        }
    }
}


class _InMemoryParser(MultiPartParser):
    spool_max_size = sys.maxsize


async def read_image(request: Request, service: Service, *, optional: bool = False) -> Upload:
    """The upload's id is its file name, if any. An `optional` one may have no data."""
    service.inference.check_room()
    allow_body(request, MAX_BYTES + _FORM_OVERHEAD, "an image may have 50 MB")
    with service.metrics.stage("upload"):
        if not _is_form(request):
            return Upload("", await request.body())
        return (await _read_form(request, 1, optional))[0]


async def read_image_or_text(request: Request, service: Service) -> list[bytes | str]:
    """Whatever the body has of an image's bytes and a `text`."""
    if request.headers.get("content-type", "").lower().startswith("application/json"):
        try:
            return [_Text.model_validate_json(await request.body()).text]
        except ValidationError:
            raise InvalidInputError('The JSON must be like {"text": "a red bag"}.') from None
    upload = await read_image(request, service, optional=True)
    if upload.data.startswith(b"text="):  # As `curl -d` sends it. No image begins so.
        return [*parse_qs(upload.data[:MB].decode(errors="replace")).get("text", ())]
    text = (upload.metadata or {}).get("text")
    return [*([upload.data] if upload.data else []), *([text] if isinstance(text, str) else [])]


async def read_images(request: Request, service: Service) -> list[Upload]:
    """Each upload's id is its file name."""
    service.inference.check_room()
    if not _is_form(request):
        raise InvalidInputError("Send multipart/form-data, with a file field `image` for each.")
    allow_body(request, MAX_BATCH_BYTES, f"a batch may have {MAX_BATCH_BYTES // MB} MB")
    with service.metrics.stage("upload"):
        return await _read_form(request, MAX_BATCH_IMAGES)


def _is_form(request: Request) -> bool:
    return request.headers.get("content-type", "").lower().startswith("multipart/form-data")


async def _read_form(request: Request, max_files: int, optional: bool = False) -> list[Upload]:
    # Two files more, as a browser sends metadata given as a Blob.
    parser = _InMemoryParser(
        request.headers, request.stream(), max_files=max_files + 2, max_part_size=_BY_ID_BYTES
    )
    too_many = InvalidInputError(f"Too many images: the limit is {max_files} in one request.")
    try:
        form = await parser.parse()
    except MultiPartException as error:
        if error.message.startswith("Too many files"):
            raise too_many from None
        raise InvalidInputError(f"The form cannot be read: {error.message}") from None
    images: list[tuple[str, bytes]] = []
    metadata: Metadata | None = None
    own: dict[str, Metadata] = {}
    try:
        for name, value in form.multi_items():
            if name == "metadata":
                text = value if isinstance(value, str) else await value.read()
                metadata = (metadata or {}) | _parse_metadata(text)
            elif name == _BY_ID:
                own |= _parse_by_id(value if isinstance(value, str) else await value.read())
            elif isinstance(value, str) == (name == "image"):
                raise InvalidInputError("Send each image as a file, in a field named `image`.")
            elif isinstance(value, str):
                metadata = (metadata or {}) | {name: value}
            else:
                images.append((value.filename or "", await value.read()))
    finally:
        await form.close()
    if not images and optional:
        return [Upload("", b"", metadata)]
    if not images:
        raise InvalidInputError("The form has no complete file field named `image`.")
    if len(images) > max_files:
        raise too_many
    if unknown := own.keys() - {name for name, _ in images}:
        raise InvalidInputError(
            f"`{_BY_ID}` names {min(unknown)[:200]!r}, but no image of the form has that file name."
        )
    return [
        Upload(name, data, (metadata or {}) | own[name] if name in own else metadata)
        for name, data in images
    ]


def _parse_by_id(text: str | bytes) -> dict[str, Metadata]:
    if len(text) > _BY_ID_BYTES:
        raise InvalidInputError(f"`{_BY_ID}` is too long; the limit is {_BY_ID_BYTES // MB} MB.")
    try:
        return _METADATA_BY_ID.validate_json(text)
    except ValidationError:
        raise InvalidInputError(
            f'`{_BY_ID}` must be a JSON object such as {{"1.jpg": {{"price": 5}}}}.'
        ) from None


def _parse_metadata(text: str | bytes) -> Metadata:
    if len(text) > _FORM_OVERHEAD:  # The gallery holds the parsed object to the exact limit.
        raise InvalidInputError(
            f"The metadata is too long; the limit is {MAX_METADATA_BYTES} bytes."
        )
    try:
        return _METADATA.validate_json(text or "{}")
    except ValidationError as error:
        cause = error.errors()[0]["msg"]
        raise InvalidInputError(f"`metadata` must be a JSON object: {cause}.") from None
