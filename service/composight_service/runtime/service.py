"""The running parts of one server, which its routes share."""

import logging
import time
from collections.abc import Awaitable, Callable
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, ParamSpec, Self, TypeVar, cast

from fastapi import Depends, Request

from composight.errors import ConflictError, NotFoundError
from composight.model.batching import BatchQueue
from composight.model.manifest import MANIFEST
from composight.progress import Progress
from composight_index import Gallery, SyncReport
from composight_service.runtime.inference import InferenceQueue
from composight_service.runtime.metrics import Metrics
from composight_service.runtime.queues import Queues, WorkQueue
from composight_service.runtime.shared import SharedState
from composight_service.runtime.tasks import Task
from composight_service.runtime.trainer import Trainer
from composight_service.settings import Settings

P = ParamSpec("P")
T = TypeVar("T")

_log = logging.getLogger(__name__)


class Service:
    """Opens the gallery and loads its model, so that a fault shows before the first request."""

    def __init__(
        self,
        settings: Settings,
        default_model: Callable[[], Path] | None = None,
        on_progress: Progress | None = None,
    ) -> None:
        if settings.folder and not settings.folder.is_dir():
            raise NotFoundError(f"{settings.folder} is not a folder.")
        self.settings = settings
        self.metrics = Metrics()
        self.shared = SharedState(settings, self.metrics)
        self.batches = BatchQueue(settings.batch_wait_ms / 1000, self.metrics.observe_batch)
        self.gallery = Gallery.open(
            settings.data,
            settings.model,
            default_model=default_model,
            device=settings.device,
            engines=settings.engines,
            encode=self.batches.encode,
            on_progress=on_progress,
            price_field=settings.price_field,
        )
        try:
            device = self.gallery.recognizer.model.encoder.device
        except BaseException:
            self.gallery.close()
            raise
        self.batches.start(device, settings.batch_size)
        self.inference = InferenceQueue(settings.max_queue, self.batches.width, self.metrics)
        self.trainer = Trainer(self.gallery.retraining, settings.device)
        self.queues = Queues(settings, self.metrics)
        self.in_hand: set[Callable[[], Awaitable[None]]] = set()  # See `Observation`.
        self._stop_by: float | None = None
        self._jobs: Task | None = None
        if settings.redis_url:
            _log.info("jobs are left to `composight worker` processes")
        else:
            self._jobs = Task("jobs", lambda task: self.gallery.jobs.work(task.stopping))
        self.switching: Task | None = None
        self.indexed: SyncReport | None = None
        self.indexing: Task | None = None
        if folder := settings.folder:
            self.indexing = Task("indexing", lambda task: self._index(folder, task))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.begin_stopping()
        self.trainer.cancel()
        for task in self._tasks():
            task.wait(self.drain_seconds_left())
        self.batches.close(self.drain_seconds_left())
        self.gallery.close()

    def begin_stopping(self) -> None:
        """Start the drain timeout, which requests and background work share."""
        self._stop_by = self._stop_by or time.monotonic() + self.settings.drain_timeout
        for task in self._tasks():
            task.stopping.set()

    def drain_seconds_left(self) -> float:
        if self._stop_by is None:
            return self.settings.drain_timeout
        return max(self._stop_by - time.monotonic(), 0)

    def offered_models(self) -> dict[str, Path]:
        """The model folders that a client may name. No path is ever built from its text."""
        folder = self.settings.models_folder
        found = sorted(folder.glob(f"*/{MANIFEST}")) if folder else []
        return {path.parent.name: path.parent for path in found} | self.gallery.retraining.offered()

    def switch(self, model: Path | str | None) -> Task:
        """Start a switch to a model folder, to a kept model by its id, or (None) back."""
        if self.switching and self.switching.running:
            raise ConflictError("A switch of models is under way; see GET /v1/model.")

        def work(task: Task) -> None:
            if model is None:
                self.gallery.models.switch_back(on_progress=task.on_progress)
            else:
                self.gallery.models.switch(model, on_progress=task.on_progress)

        self.switching = Task("switch", work)
        return self.switching

    def _tasks(self) -> list[Task]:
        return [task for task in (self._jobs, self.indexing, self.switching) if task]

    def _index(self, folder: Path, task: Task) -> None:
        report = self.gallery.images.sync(
            folder, on_progress=task.on_progress, stop=task.stopping, exclude=self.settings.exclude
        )
        for failure in report.failures:
            _log.warning("image skipped", extra={"id": failure.id, "cause": failure.message})
        if report.unsupported:
            _log.warning("formats that cannot be read", extra={"counts": report.unsupported})
        _log.info("folder indexed", extra={"added": report.added, "failed": len(report.failures)})
        self.indexed = report


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Running = Annotated[Service, Depends(_service)]
"""The type of a route's parameter that receives the service."""


def queued(
    choose: Callable[[Queues], WorkQueue],
) -> Callable[[Callable[P, T]], Callable[P, Awaitable[T]]]:
    """Runs a blocking route that has a `service` in a queue, not in the threads that all share."""

    def decorate(route: Callable[P, T]) -> Callable[P, Awaitable[T]]:
        @wraps(route)
        async def run(*arguments: P.args, **named: P.kwargs) -> T:
            queue = choose(cast(Service, named["service"]).queues)
            return await queue.run(partial(route, *arguments, **named))

        return run

    return decorate
