"""A request id, a log line and metrics for each request."""

import asyncio
import logging
import re
import secrets
import time
from collections.abc import Awaitable, Callable

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from composight import logs
from composight_service.middleware.problems import problem_response
from composight_service.runtime.metrics import Metrics

_log = logging.getLogger(__name__)
_REQUEST_ID = re.compile(r"[\w.:-]{1,100}", re.ASCII)
_PROBES = ("/healthz", "/readyz", "/metrics")
_CLIENT_LEFT = 499
_HEADERS = ((b"x-content-type-options", b"nosniff"), (b"x-frame-options", b"DENY"))


class Observation:
    """`in_hand` has a function for each request, which answers it with 503 as the server stops."""

    def __init__(
        self, app: ASGIApp, metrics: Metrics, in_hand: set[Callable[[], Awaitable[None]]]
    ) -> None:
        self._app = app
        self._metrics = metrics
        self._in_hand = in_hand

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = time.perf_counter()
        offered = Headers(scope=scope).get("x-request-id", "")
        request_id = offered if _REQUEST_ID.fullmatch(offered) else secrets.token_hex(8)
        path, status = scope["path"], 0

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                added = (*_HEADERS, (b"x-request-id", request_id.encode()))
                message["headers"] = [*message["headers"], *added]
            await send(message)

        async def give_up() -> None:
            if not status:
                late = HTTPException(503, "The server stopped before it finished; try again.")
                await problem_response(late)(scope, receive, send_with_id)

        logs.request_id.set(request_id)
        self._in_hand.add(give_up)
        try:
            await self._app(scope, receive, send_with_id)
        except ClientDisconnect:
            status = _CLIENT_LEFT
        except asyncio.CancelledError:  # By uvicorn, at the drain timeout.
            await give_up()
        except Exception:
            _log.exception("request failed")
            if not status:
                fault = HTTPException(500, f"The server failed. See {request_id} in its log.")
                await problem_response(fault)(scope, receive, send_with_id)
        finally:
            self._in_hand.discard(give_up)
        self._record(scope, path, status, time.perf_counter() - started)
        return None

    def _record(self, scope: Scope, path: str, status: int, seconds: float) -> None:
        # The route's name, unlike the path, has few values, so the metrics stay bounded.
        operation = getattr(scope.get("route"), "name", "none")
        self._metrics.requests.labels(operation, status).inc()
        self._metrics.request_seconds.labels(operation).observe(seconds)
        write = _log.debug if path in _PROBES and status == 200 else _log.info
        write(
            "request",
            extra={
                "method": scope["method"],
                "path": path,
                "status": status,
                "ms": round(seconds * 1000, 1),
            },
        )
