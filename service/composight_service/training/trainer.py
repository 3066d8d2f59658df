"""Makes a gallery's next model, and keeps it in the data folder until another replaces it."""

import shutil
import threading
from contextlib import suppress
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from composight.errors import ConflictError, StorageError
from composight.folders import scratch_folder
from composight.model import Model
from composight.recognizer import Recognizer
from composight_index import Gallery
from composight_index.files import replacing
from composight_service.schemas.training import Comparison, TrainingTask
from composight_service.settings import Settings
from composight_service.tasks import Task
from composight_service.training.comparison import compare
from composight_service.training.examples import TRAINED_ON, Examples, gather
from composight_service.training.process import OnProgress, train_apart

_COMPARISON = "comparison.json"
_WAIT_FOR_CANCEL = 10.0


class Trainer:
    def __init__(self, gallery: Gallery, settings: Settings) -> None:
        self._gallery = gallery
        self._device = settings.device
        self._folder = settings.data / "training"
        self._task: Task | None = None
        self._starting = threading.Lock()

    def comparison(self) -> Comparison | None:
        with suppress(FileNotFoundError):
            return Comparison.model_validate_json((self._folder / _COMPARISON).read_bytes())
        return None

    def offered(self) -> dict[str, Path]:
        """The folder of the latest new model, by its id."""
        ids = [comparison.new.model] if (comparison := self.comparison()) else []
        return {id: self._folder / id for id in ids}

    def status(self) -> TrainingTask | None:
        if (task := self._task) is None:
            return None
        status = task.status
        cancelled = status.state == "failed" and task.stopping.is_set()
        ending = {"state": "cancelled", "error": None} if cancelled else {}
        return TrainingTask.model_validate(dict(status) | ending)

    def start(self) -> None:
        """Train in the background."""
        with self._starting:
            if self._task and self._task.running:
                raise ConflictError("A training is under way; wait for it, or cancel it.")
            examples = gather(self._gallery)
            self._task = Task("training", partial(self._work, examples))

    def cancel(self) -> None:
        if (task := self._task) and task.running:
            task.stopping.set()
            task.wait(_WAIT_FOR_CANCEL)

    def train(self, examples: Examples, on_progress: OnProgress) -> Comparison:
        """Blocks. Unless it succeeds, the previous new model stays as it was."""
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with FileLock(self._folder / "lock", timeout=0):
                return self._train(examples, on_progress)
        except Timeout:
            raise ConflictError("Another process is training a model for this gallery.") from None
        except OSError as error:
            raise StorageError(f"Cannot write in {self._folder}: {error.strerror}.") from error

    def _work(self, examples: Examples, task: Task) -> None:
        def on_progress(stage: str, done: int, total: int) -> None:
            if task.stopping.is_set():
                raise ConflictError("The training was cancelled.")
            task.on_progress(stage, done, total)

        self.train(examples, on_progress)

    def _train(self, examples: Examples, on_progress: OnProgress) -> Comparison:
        with scratch_folder(self._folder / "work") as work:
            folder = train_apart(examples, work, self._device, on_progress)
            new = Recognizer(Model.load(folder, "cpu"), examples.current.customisation, "cpu")
            comparison = compare(examples, new, on_progress)
            (folder / TRAINED_ON).write_text("".join(f"{e.sha256}\n" for e in examples.training))
            earlier = self.offered()
            if not (self._folder / new.model.id).exists():
                folder.rename(self._folder / new.model.id)
            with replacing(self._folder / _COMPARISON) as file:
                file.write(comparison.model_dump_json().encode())
        # Only what the comparison named: the data folder may be one that the user also works in.
        for id in earlier.keys() - {new.model.id}:
            shutil.rmtree(earlier[id], ignore_errors=True)
        return comparison
