"""A queue before the image encoder, which joins the images of many callers into batches."""

import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from composight.arrays import Floats, Pixels
from composight.errors import UnavailableError
from composight.model.encoder import ImageEncoder
from composight.parallel import cpu_count

_CUDA_BATCH = 32
_STUCK_AFTER = 120.0


@dataclass(frozen=True, slots=True)
class _Job:
    encoder: ImageEncoder
    pixels: Pixels
    result: Future[Floats]
    queued_at: float


class BatchQueue:
    """`on_batch` is told each batch's size and seconds.

    A batch pays only on a GPU. On a CPU one image already fills a core's vector units, so images
    run singly, side by side, and none waits for another.
    """

    def __init__(self, wait_seconds: float, on_batch: Callable[[int, float], None]) -> None:
        self._batch_wait = wait_seconds
        self._on_batch = on_batch
        self._batch_size = 1
        self._jobs: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
        self._busy_since: dict[int, float] = {}
        self._workers: list[threading.Thread] = []

    def start(self, device: str, batch_size: int | None = None) -> None:
        """Apart from `__init__`, since only a loaded encoder knows its device."""
        self._batch_size = batch_size or (_CUDA_BATCH if device == "cuda" else 1)
        # One worker more than there are cores, so that a core never waits for its next image.
        for _ in range(cpu_count() + 1 if self._batch_size == 1 else 1):
            self._workers.append(threading.Thread(target=self._work, name="encode", daemon=True))
            self._workers[-1].start()

    @property
    def width(self) -> int:
        """How many images can be in the encoder at once."""
        return len(self._workers) * self._batch_size

    @property
    def alive(self) -> bool:
        oldest = min(self._busy_since.copy().values(), default=time.monotonic())
        stuck = time.monotonic() - oldest > _STUCK_AFTER
        return not stuck and all(worker.is_alive() for worker in self._workers)

    def encode(self, encoder: ImageEncoder, pixels: Pixels) -> Floats:
        """`encoder.encode`, in batches with the images of other callers."""
        jobs = [_Job(encoder, image, Future(), time.perf_counter()) for image in pixels]
        self._check_alive()
        for job in jobs:
            self._jobs.put(job)
        while wait([job.result for job in jobs], timeout=1).not_done:
            self._check_alive()
        rows = [job.result.result() for job in jobs]
        return np.array(rows, np.float32).reshape(len(jobs), encoder.width)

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
        started = time.perf_counter()
        try:
            features = encoder.encode(np.stack([job.pixels for job in jobs]))
            self._on_batch(len(jobs), time.perf_counter() - started)
        except Exception as error:
            for job in jobs:
                job.result.set_exception(error)
        else:
            for job, row in zip(jobs, features, strict=True):
                job.result.set_result(row)
