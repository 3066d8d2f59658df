"""Spaces out refusals, or clients that retry at once would take all of the event loop's time."""

import time

from anyio import sleep
from starlette.types import ASGIApp, Message, Receive, Scope, Send

REFUSALS_A_SECOND = 100
LONGEST_DELAY = 0.5


class Pacing:
    """A second's worth of 429s and 503s go at once. Those beyond that rate are held back."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._due = 0.0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not scope["path"].startswith("/v1/"):
            return await self._app(scope, receive, send)
        refusal: list[Message] = []

        async def send_or_keep(message: Message) -> None:
            if refusal or message.get("status") in (429, 503):
                refusal.append(message)
            else:
                await send(message)

        await self._app(scope, receive, send_or_keep)
        # By now the request has given up its places and its memory.
        if refusal and (delay := self._next_delay()) > 0:
            await sleep(delay)
        for message in refusal:
            await send(message)
        return None

    def _next_delay(self) -> float:
        now = time.monotonic()
        self._due = min(max(self._due, now - 1) + 1 / REFUSALS_A_SECOND, now + LONGEST_DELAY)
        return self._due - now
