"""Runs the service on uvicorn."""

import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import structlog
import uvicorn

from composight.errors import ConfigError
from composight_service.app import create_app
from composight_service.service import Service
from composight_service.settings import Settings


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


def serve(service: Service, listener: socket.socket) -> None:
    """Answer until SIGTERM or SIGINT, then finish the requests in hand."""
    config = uvicorn.Config(
        create_app(service),
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        # Longer than that of common proxies and clients, so that they are the ones to close.
        timeout_keep_alive=75,
        timeout_graceful_shutdown=service.settings.drain_timeout,
    )
    listener.listen(config.backlog)
    host, port = listener.getsockname()[:2]
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    structlog.get_logger().info("serving", url=url, model=service.gallery.recognizer.model.id)
    uvicorn.Server(config).run([listener])
