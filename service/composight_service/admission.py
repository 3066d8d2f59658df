"""Bounds on the requests in flight: their number, their bytes, and how long a body may stall."""

import asyncio

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from composight_service.problems import problem_response
from composight_service.settings import Settings

MB = 1_000_000
_DEFAULT_BODY_LIMIT = (MB, "a body without images may have 1 MB")
_BODY_LIMIT = "composight.body_limit"


def allow_body(request: Request, limit: int, rule: str) -> None:
    """Let a request's body be larger than the default. Call it before the body is read."""
    request.scope[_BODY_LIMIT] = limit, rule


class Admission:
    """Raises `HTTPException` from `receive`, the one error that FastAPI's body parser lets by."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._settings = settings
        self._requests = 0
        self._bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Probes and metrics matter most when the server is full.
        if scope["type"] != "http" or not scope["path"].startswith("/v1/"):
            return await self._app(scope, receive, send)
        if self._requests >= self._settings.max_requests:
            full = HTTPException(503, "The server has too many requests in hand; try again.")
            return await problem_response(full)(scope, receive, send)
        declared = int(Headers(scope=scope).get("content-length", 0))
        received, complete = 0, False

        async def bounded_receive() -> Message:
            nonlocal received, complete
            if complete:
                return await receive()
            _check_size(scope, declared)
            message = await self._next_part(receive)
            size = len(message.get("body", b""))
            received += size
            self._bytes += size
            complete = not message.get("more_body")
            _check_size(scope, received)
            # A lone request always fits, or its retries would never succeed.
            if received < self._bytes > self._settings.upload_memory_mb * MB:
                raise HTTPException(503, "The server has too many uploads in hand; try again.")
            return message

        self._requests += 1
        try:
            return await self._app(scope, bounded_receive, send)
        finally:
            self._requests -= 1
            self._bytes -= received

    async def _next_part(self, receive: Receive) -> Message:
        seconds = self._settings.upload_timeout
        try:
            async with asyncio.timeout(seconds):
                return await receive()
        except TimeoutError:
            detail = f"No part of the body came for {seconds:g} seconds."
            raise HTTPException(408, detail, {"Connection": "close"}) from None


def _check_size(scope: Scope, size: int) -> None:
    limit, rule = scope.get(_BODY_LIMIT, _DEFAULT_BODY_LIMIT)
    if size > limit:
        raise HTTPException(413, f"The request is too large: {rule}.")
