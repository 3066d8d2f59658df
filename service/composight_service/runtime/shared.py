"""What replicas share through Redis: cached results and rate limits.

Redis is never needed for an answer. Without it nothing is cached here, and each process counts
requests alone.
"""

import logging
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

from anyio import CancelScope

from composight_service.runtime.metrics import Metrics
from composight_service.settings import Settings

if TYPE_CHECKING:
    from redis.asyncio import Redis

T = TypeVar("T")

_log = logging.getLogger(__name__)
_TIMEOUT = 0.25
_REST_AFTER_FAILURE = 2.0
_WINDOW = 60


class SharedState:
    def __init__(self, settings: Settings, metrics: Metrics) -> None:
        self._settings = settings
        self._metrics = metrics
        self._redis = _connect(settings) if settings.redis_url else None
        self._retry_at = 0.0
        self._windows: dict[str, tuple[float, int]] = {}

    @property
    def caches(self) -> bool:
        return self._redis is not None and self._settings.cache_seconds > 0

    async def cached(self, key: str) -> bytes | None:
        result = await self._try(lambda redis: redis.get(f"composight:result:{key}"))
        found = result if isinstance(result, bytes) else None
        self._metrics.cache.labels("miss" if found is None else "hit").inc()
        return found

    async def cache(self, key: str, result: bytes) -> None:
        seconds = self._settings.cache_seconds
        await self._try(lambda redis: redis.set(f"composight:result:{key}", result, ex=seconds))

    async def wait_before(self, caller: str) -> float:
        """Count a request. Returns the seconds that the caller must wait: 0 if within the limit."""
        if not self._settings.rate_limit:
            return 0
        # Counting here as well keeps the limit in force at the moment Redis goes.
        count, remaining = self._count_here(caller)
        if replies := await self._try(lambda redis: _count_in(redis, caller)):
            count, remaining = replies[1], max(replies[2], 1) / 1000
        return remaining if count > self._settings.rate_limit else 0

    async def close(self) -> None:
        if self._redis:
            await self._redis.aclose()

    def _count_here(self, caller: str) -> tuple[int, float]:
        now = time.monotonic()
        # Windows are all of one length, so the first in the dict is the first to end.
        while self._windows and self._windows[oldest := next(iter(self._windows))][0] <= now:
            del self._windows[oldest]
        end, count = self._windows.get(caller, (now + _WINDOW, 0))
        self._windows[caller] = end, count + 1
        return count + 1, end - now

    async def _try(self, call: Callable[["Redis"], Awaitable[T]]) -> T | None:
        if self._redis is None or time.monotonic() < self._retry_at:
            return None
        from redis import RedisError

        try:
            # A client that leaves must not stop the connection's return to its pool.
            with CancelScope(shield=True):
                return await call(self._redis)
        except (RedisError, OSError) as error:
            self._retry_at = time.monotonic() + _REST_AFTER_FAILURE
            self._metrics.redis_failures.inc()
            _log.warning("working without Redis", extra={"cause": str(error)})
        return None


async def _count_in(redis: "Redis", caller: str) -> list[int]:
    key = f"composight:rate:{caller}"
    transaction = redis.pipeline()
    transaction.set(key, 0, ex=_WINDOW, nx=True)
    transaction.incr(key)
    transaction.pttl(key)
    replies: list[int] = await transaction.execute()
    return replies


def _connect(settings: Settings) -> "Redis":
    # Imported only when used: it would add to the start-up time of every server.
    from redis import ConnectionError as LostConnection
    from redis.asyncio import Redis
    from redis.asyncio.retry import Retry
    from redis.backoff import NoBackoff

    return Redis.from_url(
        str(settings.redis_url),
        socket_timeout=_TIMEOUT,
        socket_connect_timeout=_TIMEOUT,
        max_connections=2 * settings.max_requests,
        # One retry replaces a pooled connection that a restart of Redis has closed.
        retry=Retry(NoBackoff(), 1, (LostConnection,)),
    )
