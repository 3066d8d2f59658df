"""The queue as a Redis stream with one consumer group. An entry's id is its ticket."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from redis import Redis, RedisError, ResponseError
from redis.backoff import NoBackoff
from redis.retry import Retry

from composight.errors import UnavailableError

_TIMEOUT = 5
# A lease goes by idle time, whoever holds it. With one name, dead workers leave nothing behind.
_GROUP, _CONSUMER = "workers", "worker"


class RedisQueue:
    def __init__(self, url: str, name: str, lease: float) -> None:
        self._key = f"composight:jobs:{name}"
        self._lease_ms = round(lease * 1000)
        self._redis: Any = Redis.from_url(
            url,
            protocol=2,
            decode_responses=True,
            socket_timeout=_TIMEOUT,
            socket_connect_timeout=_TIMEOUT,
            retry=Retry(NoBackoff(), 0),
        )

    def span(self) -> range:
        with _reaching():
            self._prepare()
            stream = self._redis.xinfo_stream(self._key)
        stop = _ticket(stream["last-generated-id"]) + 1
        return range(_ticket(stream["first-entry"][0]) if stream["length"] else stop, stop)

    def append(self, tickets: Sequence[int]) -> None:
        commands = self._redis.pipeline(transaction=False)
        for ticket in tickets:
            commands.xadd(self._key, {"ticket": ticket}, id=_entry(ticket))
        with _reaching():
            for reply in commands.execute(raise_on_error=False):
                if isinstance(reply, RedisError) and "equal or smaller" not in str(reply):
                    raise reply

    def take(self, count: int) -> list[int]:
        with _reaching():
            self._prepare()
            entries = self._redis.xautoclaim(
                self._key, _GROUP, _CONSUMER, self._lease_ms, count=count, justid=True
            )
            if not entries:
                streams = self._redis.xreadgroup(_GROUP, _CONSUMER, {self._key: ">"}, count=count)
                entries = [entry for _, new in streams for entry, _ in new]
        return list(map(_ticket, entries))

    def renew(self, tickets: Sequence[int]) -> None:
        if entries := list(map(_entry, tickets)):
            with _reaching():
                self._prepare()
                self._redis.xclaim(self._key, _GROUP, _CONSUMER, 0, entries, justid=True)

    def acknowledge(self, tickets: Sequence[int]) -> None:
        if entries := list(map(_entry, tickets)):
            together = self._redis.pipeline().xack(self._key, _GROUP, *entries)
            with _reaching():
                together.xdel(self._key, *entries).execute()

    def clear(self) -> None:
        with _reaching():
            self._redis.delete(self._key)

    def close(self) -> None:
        self._redis.close()

    def _prepare(self) -> None:
        """Redis may have restarted empty since the last call."""
        try:
            self._redis.xgroup_create(self._key, _GROUP, id="0", mkstream=True)
        except ResponseError as error:
            if "BUSYGROUP" not in str(error):
                raise


def _entry(ticket: int) -> str:
    return f"{ticket}-0"


def _ticket(entry: str) -> int:
    return int(entry.partition("-")[0])


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except RedisError as error:
        raise UnavailableError(f"Redis is not available: {error}") from error
