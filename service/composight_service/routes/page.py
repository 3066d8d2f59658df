"""The web page's files, which hold no data and so need no key, and the previews that it shows."""

import hashlib
from functools import partial
from pathlib import Path

from fastapi import APIRouter, Request, Response

from composight import images
from composight.errors import NotFoundError
from composight_service.middleware.prefix import with_prefix
from composight_service.payloads.image_ids import ImageId
from composight_service.payloads.uploads import read_image
from composight_service.runtime.service import Running, queued

router = APIRouter(include_in_schema=False)

_ROOT = Path(__file__).parents[1] / "web"
# Not from `mimetypes`, which on Windows may call a module text/plain, and so stop it loading.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_FILES = {
    path.relative_to(_ROOT).as_posix(): path
    for path in _ROOT.rglob("*")
    if path.suffix in _MEDIA_TYPES
}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Referrer-Policy": "same-origin",
    # Asked for again each time, so that an upgrade never mixes old and new modules.
    "Cache-Control": "no-cache",
}


@router.api_route("/", methods=["GET", "HEAD"])
async def get_page(request: Request) -> Response:
    return await get_page_file(request, "index.html")


# The files are small, so they are read here, and the page never waits for a thread.
@router.get("/web/{name:path}")
async def get_page_file(request: Request, name: str) -> Response:
    if (path := _FILES.get(name)) is None:
        raise NotFoundError("The page has no such file.")
    content = path.read_bytes()
    if path.suffix == ".html":
        content = content.replace(b'="/', f'="{with_prefix("/")}'.encode())
    headers = {**_HEADERS, "ETag": f'"{hashlib.sha256(content).hexdigest()[:32]}"'}
    if headers["ETag"] in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(content, headers=headers, media_type=_MEDIA_TYPES[path.suffix])


@router.get("/v1/previews/{id:image_id}")
@queued(lambda queues: queues.thumbnails)
def get_preview(request: Request, service: Running, id: ImageId) -> Response:
    """A large upright JPEG, as a browser cannot show every format, nor turn all that it shows."""
    file = service.gallery.images.file(id)
    headers = {"ETag": f'"{file.sha256}"', "Cache-Control": "private, no-cache"}
    if headers["ETag"] in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(_preview(file.data), headers=headers, media_type="image/jpeg")


@router.post("/v1/previews")
async def make_preview(request: Request, service: Running) -> Response:
    """The same for a photo that is not stored."""
    data = (await read_image(request, service)).data
    with service.inference.places():
        preview = await service.inference.run(partial(_preview, data), uses_gallery=False)
    return Response(preview, media_type="image/jpeg")


def _preview(data: bytes) -> bytes:
    return images.thumbnail(data, images.PREVIEW_SIZE)
