"""The bounded queue for work on images, which decodes some while it encodes others."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from anyio import CapacityLimiter
from anyio.to_thread import run_sync

from composight.errors import UnavailableError
from composight_service.runtime.metrics import Metrics

T = TypeVar("T")


class InferenceQueue:
    """A request holds `places`, and has its blocking work `run`; that work calls the encoder.

    `width` is how many images the encoder takes at once.
    """

    def __init__(self, capacity: int, width: int, metrics: Metrics) -> None:
        self._metrics = metrics
        self._capacity = capacity
        self._taken = 0
        # As many decode as are being encoded, and the spare ones pass any huge photo.
        self._with_gallery = CapacityLimiter(2 * width + 2)
        self._without_gallery = CapacityLimiter(2 * width + 2)
        metrics.queued.set_function(lambda: self._taken)

    def check_room(self) -> None:
        if self._taken >= self._capacity:
            raise UnavailableError(f"The queue of {self._capacity} images is full; try again.")

    @contextmanager
    def places(self, count: int = 1) -> Iterator[None]:
        """Hold places in the queue, or refuse at once. For the event loop's thread only."""
        self.check_room()
        self._taken += count
        try:
            yield
        finally:
            self._taken -= count

    async def run(self, work: Callable[[], T], *, uses_gallery: bool = True) -> T:
        """Work that needs no gallery has threads of its own, which a slow database cannot hold."""
        threads = self._with_gallery if uses_gallery else self._without_gallery
        submitted = time.perf_counter()

        def timed() -> T:
            self._metrics.stage_seconds.labels("queue").observe(time.perf_counter() - submitted)
            return work()

        return await run_sync(timed, limiter=threads)
