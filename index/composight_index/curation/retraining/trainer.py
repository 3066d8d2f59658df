"""Makes a gallery's next model, and keeps it in the data folder until another replaces it."""

import shutil
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from composight.errors import ConflictError, StorageError
from composight.files.folders import scratch_folder
from composight.model import Model
from composight.model.manifest import read_manifest
from composight.model.sessions import Device
from composight.progress import Progress
from composight.recognition.recognizer import Recognizer
from composight_index.curation.labels import Labels
from composight_index.curation.retraining.comparison import Comparison, compare
from composight_index.curation.retraining.examples import Examples, gather, unlabelled_features
from composight_index.curation.retraining.process import train_apart
from composight_index.models.active_model import ActiveModel
from composight_index.storage.files.local_files import replacing
from composight_index.storage.store import Store

_COMPARISON = "comparison.json"
_BEGUN = "training-begun"


class Retraining:
    def __init__(self, store: Store, active: ActiveModel, labels: Labels) -> None:
        self._store = store
        self._active = active
        self._labels = labels
        self._folder = store.folder / "training"

    def comparison(self) -> Comparison | None:
        """From the latest training that finished."""
        with suppress(FileNotFoundError):
            path = self._folder / _COMPARISON
            stored = TypeAdapter(Comparison).validate_json(path.read_bytes())
            return replace(stored, finished=stored.finished or _written(path))
        return None

    def unfinished(self) -> datetime | None:
        """When the latest training began, if it has given no model. This outlasts a restart."""
        with suppress(FileNotFoundError):
            return _written(self._folder / _BEGUN)
        return None

    def offered(self) -> dict[str, Path]:
        """The folder of the latest new model, by its id."""
        ids = [comparison.new.model] if (comparison := self.comparison()) else []
        return {id: self._folder / id for id in ids}

    def examples(self) -> Examples:
        """The labels to train and compare on. Raises at once if no model can be trained."""
        return gather(self._store.images, self._active, self._labels)

    def train(self, examples: Examples, device: Device, on_progress: Progress) -> Comparison:
        """Blocks. Unless it succeeds, the previous new model stays as it was."""
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with FileLock(self._folder / "lock", timeout=0):
                (self._folder / _BEGUN).touch()
                comparison = self._train(examples, device, on_progress)
                (self._folder / _BEGUN).unlink()
                return comparison
        except Timeout:
            raise ConflictError("Another process is training a model for this gallery.") from None
        except OSError as error:
            raise StorageError(f"Cannot write in {self._folder}: {error.strerror}.") from error

    def _train(self, examples: Examples, device: Device, on_progress: Progress) -> Comparison:
        with scratch_folder(self._folder / "work") as work:
            current = examples.current
            unlabelled = unlabelled_features(self._store.images, current.model)
            job = train_apart(examples, unlabelled, work, device, on_progress)
            trial = Recognizer(Model.load(job.trial_model, "cpu"), current.customisation, "cpu")
            new = read_manifest(job.new_model).id
            comparison = compare(examples, trial, new, on_progress)
            earlier = self.offered()
            if not (self._folder / new).exists():
                job.new_model.rename(self._folder / new)
            with replacing(self._folder / _COMPARISON) as file:
                file.write(TypeAdapter(Comparison).dump_json(comparison))
        # Only what the comparison named: the data folder may be one that the user also works in.
        for id in earlier.keys() - {new}:
            shutil.rmtree(earlier[id], ignore_errors=True)
        return comparison


def _written(path: Path) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC)
