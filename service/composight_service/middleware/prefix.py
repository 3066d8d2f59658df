"""Serving under a root path, such as /photos, whether or not the proxy strips it.

`StripPrefix` is the outermost middleware and `RestorePrefix` the innermost. Those between them,
the key check among them, see exactly the path that the router will match.
"""

from contextvars import ContextVar
from typing import Annotated

from pydantic import PlainSerializer
from starlette.types import ASGIApp, Receive, Scope, Send

_root = ContextVar("root", default="")


def with_prefix(path: str) -> str:
    """A path of ours as the client of the request in hand must write it."""
    return _root.get() + path


Url = Annotated[str, PlainSerializer(with_prefix, return_type=str)]
"""A field that gains the root path in an answer, and so can be stored without it."""


class StripPrefix:
    def __init__(self, app: ASGIApp, root: str) -> None:
        self._app = app
        self._root = root

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and f"{scope['path']}/".startswith(f"{self._root}/"):
            scope["path"] = scope["path"].removeprefix(self._root) or "/"
        await self._app(scope, receive, send)


class RestorePrefix:
    """The router, /docs and /openapi.json expect ASGI's `root_path`, with `path` under it."""

    def __init__(self, app: ASGIApp, root: str) -> None:
        self._app = app
        self._root = root

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            scope["root_path"], scope["path"] = self._root, self._root + scope["path"]
        token = _root.set(self._root)
        try:
            await self._app(scope, receive, send)
        finally:
            _root.reset(token)
