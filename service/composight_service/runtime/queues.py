"""Each kind of costly work has threads of its own and a bounded queue for them.

A flood of one kind then fills its own queue and is refused there, while the others go on.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from anyio import CapacityLimiter
from anyio.to_thread import run_sync

from composight.errors import UnavailableError
from composight.parallel import cpu_count
from composight_service.runtime.metrics import Metrics
from composight_service.settings import Settings

T = TypeVar("T")


class WorkQueue:
    """`capacity` counts requests that wait or are in work. For the event loop's thread only."""

    def __init__(self, name: str, threads: int, capacity: int, metrics: Metrics) -> None:
        self._name = name
        self._threads = CapacityLimiter(threads)
        self._capacity = capacity
        self._taken = 0
        metrics.queued_requests.labels(name).set_function(lambda: self._taken)

    @contextmanager
    def place(self) -> Iterator[None]:
        """Hold a place, or refuse at once."""
        if self._taken >= self._capacity:
            raise UnavailableError(
                f"The {self._name} queue is full, with {self._capacity} requests; try again."
            )
        self._taken += 1
        try:
            yield
        finally:
            self._taken -= 1

    async def run(self, work: Callable[[], T]) -> T:
        """If the request is cancelled, work that waits is dropped and work begun is finished."""
        with self.place():
            return await self.run_in_place(work)

    async def run_in_place(self, work: Callable[[], T]) -> T:
        """For a request that holds a `place` already."""
        return await run_sync(work, limiter=self._threads)


class Queues:
    """docs/reference/limits.md says which route uses which."""

    def __init__(self, settings: Settings, metrics: Metrics) -> None:
        cores, every = cpu_count(), settings.max_requests
        # No kind but the quick searches may take all of the server's places.
        half = max(every // 2, 1)
        self.search = WorkQueue("search", 16, every, metrics)
        self.text = WorkQueue("text", cores, settings.max_text_queue, metrics)
        self.photo_text = WorkQueue("photo-text", cores, settings.max_text_queue, metrics)
        self.lists = WorkQueue("lists", cores + 2, half, metrics)
        self.thumbnails = WorkQueue("thumbnails", 2 * cores + 2, half, metrics)
        self.files = WorkQueue("files", 8, half, metrics)
        self.writes = WorkQueue("writes", 8, half, metrics)
        self.words = WorkQueue("words", 2, half, metrics)
        self.jobs = WorkQueue("jobs", 4, half, metrics)
        self.labelling = WorkQueue("labelling", 2, min(32, half), metrics)
        self.export = WorkQueue("export", 1, min(4, half), metrics)
        self.duplicates = WorkQueue("duplicates", 1, min(4, half), metrics)
        self.training = WorkQueue("training", 2, min(8, half), metrics)
        self.readiness = WorkQueue("readiness", 4, 256, metrics)
        self.metrics = WorkQueue("metrics", 2, 256, metrics)
