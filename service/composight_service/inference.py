"""The bounded queue for work on images, which decodes some while it encodes others."""

import queue
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from anyio import CapacityLimiter
from anyio.to_thread import run_sync

from composight.arrays import Floats, Pixels
from composight.encoder import ImageEncoder
from composight.errors import UnavailableError
from composight.runtime import cpu_count
from composight_service.metrics import Metrics
from composight_service.settings import Settings

T = TypeVar("T")

_CUDA_BATCH = 32
_STUCK_AFTER = 120.0


@dataclass(frozen=True, slots=True)
class _Job:
    encoder: ImageEncoder
    pixels: Pixels
    result: Future[Floats]
    queued_at: float


class InferenceQueue:
    """A request holds `places`, and has its blocking work `run`; that work calls `encode`.

    A batch pays only on a GPU. On a CPU one image already fills a core's vector units, so images
    run singly, side by side, and none waits for another.
    """

    def __init__(self, settings: Settings, metrics: Metrics, device: str) -> None:
        self._metrics = metrics
        self._capacity = settings.max_queue
        self._batch_size = settings.batch_size or (_CUDA_BATCH if device == "cuda" else 1)
        self._batch_wait = settings.batch_wait_ms / 1000
        self._taken = 0
        self._jobs: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
        self._busy_since: dict[int, float] = {}
        # One worker more than there are cores, so that a core never waits for its next image.
        workers = cpu_count() + 1 if self._batch_size == 1 else 1
        self._workers = [
            threading.Thread(target=self._work, name="encode", daemon=True) for _ in range(workers)
        ]
        # As many decode as are being encoded, and the spare ones pass any huge photo.
        threads = 2 * workers * self._batch_size + 2
        self._with_gallery = CapacityLimiter(threads)
        self._without_gallery = CapacityLimiter(threads)
        for worker in self._workers:
            worker.start()
        metrics.queued.set_function(lambda: self._taken)

    @property
    def alive(self) -> bool:
        oldest = min(self._busy_since.copy().values(), default=time.monotonic())
        stuck = time.monotonic() - oldest > _STUCK_AFTER
        return not stuck and all(worker.is_alive() for worker in self._workers)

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

    def encode(self, encoder: ImageEncoder, pixels: Pixels) -> Floats:
        """`encoder.encode`, in batches with the images of other requests."""
        jobs = [_Job(encoder, image, Future(), time.perf_counter()) for image in pixels]
        self._check_alive()
        for job in jobs:
            self._jobs.put(job)
        while wait([job.result for job in jobs], timeout=1).not_done:
            self._check_alive()
        rows = [job.result.result() for job in jobs]
        return np.array(rows, np.float32).reshape(len(jobs), encoder.recipe.width)

    def close(self, seconds: float = 5) -> None:
        deadline = time.monotonic() + seconds
        self._jobs.put(None)
        for worker in self._workers:
            worker.join(max(deadline - time.monotonic(), 0))

    def _check_alive(self) -> None:
        if not self.alive:
            raise UnavailableError("The inference worker has stopped; restart the server.")

    def _work(self) -> None:
        # No name holds a batch during the wait for the next: it would keep an old model in memory.
        while self._run_batch(self._next_batch()):
            pass

    def _run_batch(self, jobs: list[_Job]) -> bool:
        self._busy_since[threading.get_ident()] = time.monotonic()
        # Just after a switch of models, a batch can hold images for two encoders.
        for encoder in {job.encoder for job in jobs}:
            self._encode(encoder, [job for job in jobs if job.encoder is encoder])
        del self._busy_since[threading.get_ident()]
        return bool(jobs)

    def _next_batch(self) -> list[_Job]:
        """Waits for one job, then for others until that one's deadline. Empty once closed."""
        jobs: list[_Job] = []
        with suppress(queue.Empty):
            job = self._jobs.get()
            while job is not None:
                jobs.append(job)
                if len(jobs) == self._batch_size:
                    return jobs
                remaining = jobs[0].queued_at + self._batch_wait - time.perf_counter()
                job = self._jobs.get(timeout=max(remaining, 0))
            self._jobs.put(None)
        return jobs

    def _encode(self, encoder: ImageEncoder, jobs: list[_Job]) -> None:
        self._metrics.batch_size.observe(len(jobs))
        try:
            with self._metrics.stage("encode"):
                features = encoder.encode(np.stack([job.pixels for job in jobs]))
        except Exception as error:
            for job in jobs:
                job.result.set_exception(error)
        else:
            for job, row in zip(jobs, features, strict=True):
                job.result.set_result(row)
