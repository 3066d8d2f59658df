"""The web page's files. They hold no data, so they need no key."""

import hashlib
from pathlib import Path

from fastapi import APIRouter, Request, Response

from composight.errors import NotFoundError
from composight_service.middleware.prefix import with_prefix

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
