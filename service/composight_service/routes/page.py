"""The web page's files. They hold no data, so they need no key."""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from starlette.responses import FileResponse

from composight.errors import NotFoundError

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
def get_page(request: Request) -> Response:
    return get_page_file(request, "index.html")


@router.get("/web/{name:path}")
def get_page_file(request: Request, name: str) -> Response:
    if (path := _FILES.get(name)) is None:
        raise NotFoundError("The page has no such file.")
    file = FileResponse(
        path, headers=_HEADERS, media_type=_MEDIA_TYPES[path.suffix], stat_result=path.stat()
    )
    if request.headers.get("if-none-match") == file.headers["etag"]:
        return Response(status_code=304, headers=_HEADERS)
    return file
