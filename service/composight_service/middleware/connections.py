"""Closes connections that stall where no route can see it, for which uvicorn has no timeout."""

import asyncio
from typing import Any, cast

from starlette.types import Scope
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_HEADER_BYTES = 1_000_000
_SECONDS_BETWEEN_CHECKS = 1.0
_FLOW = "composight.flow"


def send_may_wait(scope: Scope) -> bool:
    """Whether the next `send` could wait for the client. Under another server, any could."""
    return _FLOW not in scope or scope[_FLOW].write_paused


class BoundedConnection(HttpToolsProtocol):
    """A client has `patience` seconds to finish its headers, and to take more of its answer."""

    def __init__(self, *arguments: Any, patience: float, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._patience = patience
        self._stalled = 0.0
        self._unsent = 0
        self._header_bytes: int | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._timer = self.loop.call_later(_SECONDS_BETWEEN_CHECKS, self._check)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self._header_bytes is not None:
            self._header_bytes += len(data)
            if self._header_bytes > MAX_HEADER_BYTES and not self.transport.is_closing():
                self.send_400_response("The request's headers are too large: the limit is 1 MB.")

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._header_bytes = 0
        cast(Scope, self.scope)[_FLOW] = self.flow

    def on_headers_complete(self) -> None:
        self._header_bytes, self._stalled = None, 0
        super().on_headers_complete()

    def resume_writing(self) -> None:
        self._stalled = 0
        super().resume_writing()

    def _check(self) -> None:
        before, self._unsent = self._unsent, self.transport.get_write_buffer_size()
        if self._unsent:
            stalled = self._unsent == before
        else:
            # Any byte stops uvicorn's own timer: of headers, or of a body that was refused.
            in_hand = self.cycle is not None and not self.cycle.response_complete
            stalled = not in_hand and self.timeout_keep_alive_task is None
        self._stalled = self._stalled + _SECONDS_BETWEEN_CHECKS if stalled else 0
        if self._stalled >= self._patience:
            self.transport.abort()
        else:
            self._timer = self.loop.call_later(_SECONDS_BETWEEN_CHECKS, self._check)
