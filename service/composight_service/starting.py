"""Answers on the server's port while its first model is being made."""

import html
import socket
import threading
from typing import Self

import uvicorn
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.types import Receive, Scope, Send

from composight.errors import UnavailableError
from composight_service.middleware.problems import problem_response

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark">
<meta http-equiv="refresh" content="2">
<title>Composight is starting</title>
<body style="font-family: system-ui; text-align: center; margin-top: 30vh">
<h1>Composight is making its model</h1>
<p>This happens once. The page opens by itself when the model is ready.</p>
<p><label>{stage}<br><progress {amount}></progress></label></p>
"""


class StartingServer:
    """Listens from the first report of progress until it is closed.

    Connections that come after that wait in the listener's queue, for the real server.
    """

    def __init__(self, listener: socket.socket) -> None:
        self._listener = listener
        self._progress = ("", 0, 0)
        config = uvicorn.Config(
            self,
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            headers=[("Connection", "close"), ("Cache-Control", "no-store")],
            timeout_graceful_shutdown=1,
        )
        self._server = uvicorn.Server(config)
        self._thread: threading.Thread | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._server.should_exit = True
        if self._thread:
            self._thread.join()

    def on_progress(self, stage: str, done: int, total: int) -> None:
        self._progress = stage, done, total
        if self._thread is None:
            self._listener.listen(self._server.config.backlog)
            own = [self._listener.dup()]  # uvicorn closes what it is given.
            self._thread = threading.Thread(target=self._server.run, args=(own,), daemon=True)
            self._thread.start()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._answer(Request(scope))(scope, receive, send)

    def _answer(self, request: Request) -> Response:
        if request.scope["path"].endswith("/healthz"):
            return JSONResponse({"status": "ok"})
        stage, done, total = self._progress
        if "text/html" in request.headers.get("accept", ""):
            amount = f'value="{done}" max="{total}"' if total > 1 else ""
            return HTMLResponse(_PAGE.format(stage=html.escape(stage), amount=amount), 503)
        return problem_response(UnavailableError(f"The first model is not ready yet. {stage}."))
