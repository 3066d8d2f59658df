"""Bounds on the requests in hand. One that waits for its client holds no place among them."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

import anyio
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from composight_service.middleware.connections import send_may_wait
from composight_service.middleware.problems import problem_response
from composight_service.middleware.transfers import MB, Transfers
from composight_service.settings import Settings

T = TypeVar("T")

_DEFAULT_BODY_LIMIT = (MB, "a body without images may have 1 MB")
_BODY_LIMIT = "composight.body_limit"
_ANSWER_PART = 1 << 16
_CLOSE = {"Connection": "close"}
_FULL = "The server has too many requests in hand; try again."
_NO_ROOM = "The server has too many uploads and downloads in hand; try again."


def allow_body(request: Request, limit: int, rule: str) -> None:
    """Let a request's body be larger than the default. Call it before the body is read."""
    request.scope[_BODY_LIMIT] = limit, rule


class Admission:
    """Cancels a request whose client has left, which drops the work that it had queued."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self.settings = settings
        self.transfers = Transfers(settings)
        self.requests = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Probes and metrics matter most when the server is full.
        if scope["type"] != "http" or not scope["path"].startswith("/v1/"):
            return await self._app(scope, receive, send)
        if self.requests >= self.settings.max_requests:
            return await problem_response(HTTPException(503, _FULL))(scope, receive, send)
        return await _Exchange(self, scope, receive, send).run(self._app)


class _Exchange:
    """Stands between one request's route and its client.

    Raises `HTTPException` from `receive`, the one error that FastAPI's body parser lets by.
    """

    def __init__(self, admission: Admission, scope: Scope, receive: Receive, send: Send) -> None:
        self._admission = admission
        self._transfers = admission.transfers
        self._transfer = admission.transfers.begin()
        self._scope, self._receive, self._send = scope, receive, send
        headers = Headers(scope=scope)
        self._declared = int(headers.get("content-length", 0))
        self._has_body = self._declared > 0 or "transfer-encoding" in headers
        self._received = 0
        self._read = False
        self._start: Message | None = None
        self._answered = False
        self._cancellation = anyio.CancelScope()
        self._watch: asyncio.Task[None] | None = None

    async def run(self, app: ASGIApp) -> None:
        if not self._has_body:
            self._watch = asyncio.create_task(self._cancel_on_leaving())
        self._admission.requests += 1
        try:
            with self._cancellation:
                await app(self._scope, self._receive_bounded, self._send_bounded)
        finally:
            self._admission.requests -= 1
            self._transfers.release(self._transfer)
            if self._watch:
                self._watch.cancel()
        if self._cancellation.cancel_called:
            raise ClientDisconnect

    async def _cancel_on_leaving(self) -> None:
        while (await self._receive())["type"] != "http.disconnect":
            pass
        if not self._answered:  # The server also says "disconnect" once the answer is complete.
            self._cancellation.cancel()

    async def _from_client(self, step: Awaitable[T]) -> T:
        self._admission.requests -= 1
        try:
            return await self._transfers.wait(self._transfer, step)
        finally:
            self._admission.requests += 1

    async def _receive_bounded(self) -> Message:
        if self._read:  # Only a departure can follow, and that cancels the request.
            await anyio.sleep_forever()
        if not self._has_body:
            self._read = True
            return {"type": "http.request", "body": b"", "more_body": False}
        _check_size(self._scope, self._declared)
        try:
            message = await self._from_client(self._receive())
        except TimeoutError:
            raise self._too_slow() from None
        size = len(message.get("body", b""))
        self._received += size
        _check_size(self._scope, self._received)
        self._transfers.credit(self._transfer, size)
        if not self._transfers.reserve(self._transfer, size):
            raise HTTPException(503, _NO_ROOM)
        if not message.get("more_body"):
            if self._admission.requests > self._admission.settings.max_requests:
                raise HTTPException(503, _FULL)
            self._read = True
            self._watch = asyncio.create_task(self._cancel_on_leaving())
        return message

    def _too_slow(self) -> HTTPException:
        if self._transfer.displaced:
            return HTTPException(503, _NO_ROOM, _CLOSE)
        settings = self._admission.settings
        detail = (
            f"The body came too slowly: send {settings.min_transfer_rate:,} bytes a second, "
            f"and fall no more than {settings.upload_timeout:g} seconds behind."
        )
        return HTTPException(408, detail, _CLOSE)

    async def _send_bounded(self, message: Message) -> None:
        """Sends in parts, or the connection would buffer a whole answer that nothing counts."""
        if message["type"] == "http.response.start":
            self._start = message  # Kept back until it is known that the body fits.
            self._transfer.patience = self._admission.settings.upload_timeout
            return
        body, more = message.get("body", b""), message.get("more_body", False)
        if start := self._start:
            self._start = None
            # A write that has been done must not be answered as if it were refused.
            refusable = self._scope["method"] == "GET" and not more and len(body) > MB
            large = len(body) > _ANSWER_PART
            if large and not self._transfers.reserve(self._transfer, len(body)) and refusable:
                refusal = problem_response(HTTPException(503, _NO_ROOM))
                start, body = {**start, "status": 503, "headers": refusal.raw_headers}, refusal.body
            await self._to_client(start)
        for first in range(0, max(len(body), 1), _ANSWER_PART):
            end = first + _ANSWER_PART
            part = {**message, "body": body[first:end], "more_body": more or end < len(body)}
            await self._to_client(part)
        self._answered = not more

    async def _to_client(self, message: Message) -> None:
        sending = self._send(message)
        try:
            # Timing a wait costs more than the sending, and nearly every answer needs none.
            await (self._from_client(sending) if send_may_wait(self._scope) else sending)
        except TimeoutError:
            self._cancellation.cancel()
            await anyio.sleep_forever()
        self._transfers.credit(self._transfer, len(message.get("body", b"")))


def _check_size(scope: Scope, size: int) -> None:
    limit, rule = scope.get(_BODY_LIMIT, _DEFAULT_BODY_LIMIT)
    if size > limit:
        raise HTTPException(413, f"The request is too large: {rule}.")
