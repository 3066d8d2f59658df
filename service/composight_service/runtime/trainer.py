"""Retraining as a task of the server."""

import threading
from functools import partial

from composight.errors import ConflictError
from composight.model.sessions import Device
from composight_index.curation.retraining.examples import Examples
from composight_index.curation.retraining.trainer import Retraining
from composight_service.runtime.overall_progress import OverallProgress
from composight_service.runtime.tasks import Task

_WAIT_FOR_CANCEL = 10.0


class Trainer:
    """`task` is the latest training that this server was asked for."""

    def __init__(self, retraining: Retraining, device: Device) -> None:
        self.task: Task | None = None
        self.progress = OverallProgress()
        self._retraining = retraining
        self._device: Device = device
        self._starting = threading.Lock()

    def start(self) -> None:
        with self._starting:
            if self.task and self.task.running:
                raise ConflictError("A training is under way; wait for it, or cancel it.")
            examples = self._retraining.examples()
            self.progress = OverallProgress()
            self.task = Task("training", partial(self._work, examples))

    def cancel(self) -> None:
        if (task := self.task) and task.running:
            task.stopping.set()
            task.wait(_WAIT_FOR_CANCEL)

    def _work(self, examples: Examples, task: Task) -> None:
        def on_progress(stage: str, done: int, total: int) -> None:
            if task.stopping.is_set():
                raise ConflictError("The training was cancelled.")
            self.progress.advance(stage, done, total)
            task.on_progress(stage, done, total)

        self._retraining.train(examples, self._device, on_progress)
