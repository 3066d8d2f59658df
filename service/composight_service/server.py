"""Runs the service on uvicorn."""

import asyncio
import logging
import os
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

import uvicorn

from composight.errors import ConfigError
from composight_service.app import create_app
from composight_service.middleware.connections import BoundedConnection
from composight_service.runtime.service import Service
from composight_service.settings import Settings

_log = logging.getLogger(__name__)
# After the drain timeout, for saving the index.
_SECONDS_TO_CLOSE = 5
_SECONDS_TO_SEND = 0.1

Hook = Callable[[], object] | None


@contextmanager
def bind(settings: Settings) -> Iterator[socket.socket]:
    """Take the port before the model is made or loaded, which can take minutes."""
    settings.check_exposure()
    with ExitStack() as stack:
        try:
            family, kind, protocol, _, address = socket.getaddrinfo(
                settings.host, settings.port, type=socket.SOCK_STREAM
            )[0]
            listener = stack.enter_context(socket.socket(family, kind, protocol))
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.bind(address)
        except (OSError, UnicodeError) as error:
            raise ConfigError(
                f"Cannot listen on {settings.host}, port {settings.port}: {error}. "
                "Choose another --host or --port."
            ) from error
        yield listener


class HttpServer(uvicorn.Server):
    """`on_stop` is called as the port closes, and `on_stuck` if requests outlast the drain."""

    def __init__(self, service: Service, on_stop: Hook = None, on_stuck: Hook = None) -> None:
        self._service = service
        self._on_stop, self._on_stuck = on_stop, on_stuck
        connection: Any = partial(BoundedConnection, patience=service.settings.upload_timeout)
        config = uvicorn.Config(
            create_app(service),
            http=connection,
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            # Longer than that of common proxies and clients, so that they are the ones to close.
            timeout_keep_alive=75,
            timeout_graceful_shutdown=service.settings.drain_timeout,
        )
        super().__init__(config)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._service.begin_stopping()
        if self._on_stop:
            self._on_stop()
        await super().shutdown(sockets)
        if self._service.in_hand:  # Cancelling does not end a request that waits for a thread.
            await asyncio.gather(*(give_up() for give_up in self._service.in_hand))
            await asyncio.sleep(_SECONDS_TO_SEND)
        if self._service.in_hand and self._on_stuck:
            self._on_stuck()


def serve(
    service: Service, listener: socket.socket, on_stop: Hook = None, on_stuck: Hook = None
) -> None:
    """Answer until SIGTERM or SIGINT, then finish the requests in hand."""
    server = HttpServer(service, on_stop, on_stuck)
    listener.listen(server.config.backlog)
    host, port = listener.getsockname()[:2]
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    model = service.gallery.recognizer.model.id
    _log.info("serving", extra={"url": url + service.settings.root_path, "model": model})
    server.run([listener])


def serve_and_close(service: Service, listener: socket.socket) -> None:
    """For a process that does nothing else: it is ended if work outlasts the drain timeout.

    A thread cannot be stopped, and Python would wait for it. The gallery outlasts any exit.
    """
    last_resort = threading.Timer(service.settings.drain_timeout + _SECONDS_TO_CLOSE, _abandon_work)
    last_resort.daemon = True
    with ExitStack() as running:
        running.enter_context(service)

        def leave() -> None:
            running.close()
            _abandon_work()

        try:
            serve(service, listener, last_resort.start, leave)
        except (KeyboardInterrupt, SystemExit) as stop:  # uvicorn repeats the signal at its end.
            if getattr(stop, "code", 0):
                raise
    if not service.drain_seconds_left():
        _abandon_work()


def _abandon_work() -> None:
    _log.warning("the drain timeout has passed; any work still in hand is abandoned")
    with suppress(OSError):
        sys.stderr.flush()
    os._exit(0)
