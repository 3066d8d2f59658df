"""This process's view of the gallery: the active model, its recognizer and its index."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from composight.errors import (
    ComposightError,
    ConflictError,
    ModelError,
    StorageError,
    UnavailableError,
)
from composight.memory import release_memory
from composight.model import Model
from composight.model.manifest import read_manifest
from composight.model.sessions import Device
from composight.progress import Progress
from composight.recognition.recognizer import Recognizer
from composight_index.engines.image_index import IndexEngine
from composight_index.models.indexer import FOREVER, Indexer
from composight_index.storage.database.transactions import State
from composight_index.storage.store import Store
from composight_index.storage.tables.customisation_table import (
    load_customisation,
    load_words,
    text_vectors_kept,
)
from composight_index.storage.tables.kept_models import check_model_id

POLL_SECONDS = 0.25
_RETRY_SECONDS = 1.0
_SWEEP_SECONDS = 10.0

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class View:
    """Replaced whole, so that a request never sees one model's query meet another's index."""

    recognizer: Recognizer
    customised: int
    indexer: Indexer

    @property
    def model(self) -> Model:
        return self.recognizer.model


class ActiveModel:
    """Holds the `view`. Its threads carry other processes' writes into it."""

    view: View

    def __init__(self, store: Store, engine: IndexEngine, device: Device) -> None:
        self._store = store
        self._engine = engine
        self._device: Device = device
        self._pinned = False
        self._stop = threading.Event()
        self._threads: list[threading.Thread] = []
        self._viewing = threading.Lock()
        self._customising = threading.Lock()
        self._changing_model = threading.Lock()
        self._asked_to_switch = threading.Lock()

    def start(
        self,
        named: Path | None,
        default: Callable[[], Path] | None,
        activate: bool,
        on_progress: Progress | None,
    ) -> None:
        state = self._store.database.state()
        try:
            named = self._unless_switched(named, state) if activate else named
            folder = self._first_folder(named, default, state, keep=activate)
        except ModelError as error:
            if named is None or state.model is None:
                raise
            advice = "Without --model, the gallery uses its own copy of its last model."
            raise ModelError(f"{error} {advice}") from error
        with suppress(StorageError):  # A full disk must not keep anyone from freeing it.
            if state.images:
                self._store.database.keep_room()
        indexer = self._indexer(folder)
        new = indexer.model.id != state.model
        self._pinned = new and not activate
        if new and activate:
            _ = indexer.model.encoder  # A model that cannot embed must not become the active one.
        try:
            indexer.catch_up(FOREVER, on_progress)
        except UnavailableError as error:
            if new and state.model is not None:
                raise
            _log.warning("Searches will fail until this passes: %s", error)
        if activate and (new or (named and state.named_model != state.model)):
            self._store.models.record(indexer.model, named=named is not None)
            self._drop_old_indexes()
        self._show(indexer)
        self._repeat(self.refresh, POLL_SECONDS)
        self._repeat(self._catch_up, POLL_SECONDS)
        self._repeat(self._store.contents.sweep, _SWEEP_SECONDS)

    def close(self) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join()
        if self._threads:
            try:
                self.view.indexer.close()
            except ComposightError as error:
                _log.warning("The index was not saved, so the next start is slower: %s", error)
        self._engine.close()

    def refresh(self) -> View:
        """The view, with every customisation saved so far."""
        if self._store.database.state().customised != self.view.customised:
            self._show(None)
        return self.view

    def for_search(self, state: State | None = None) -> View:
        """The view, with every word added so far. Compositions and rules change no search."""
        view, database = self.view, self._store.database
        state = state or database.state()
        if self._customising.locked() or state.customised == view.customised:
            return view
        return (
            view
            if load_words(database) == view.recognizer.customisation.wording
            else self.refresh()
        )

    @contextmanager
    def customising(self) -> Iterator[None]:
        """For a change of customisations. Until it shows in the view, searches use the old one."""
        with self._customising:
            yield
            self.refresh()

    def switch(self, model: Path | str, on_progress: Progress | None) -> Model:
        """To a model folder, or a kept model's id."""
        if not self._asked_to_switch.acquire(blocking=False):
            raise ConflictError("Another model is being switched in. Wait for it to finish.")
        try:
            with self._changing_model:
                return self._switch(model, on_progress)
        finally:
            self._asked_to_switch.release()

    def _switch(self, model: Path | str, on_progress: Progress | None) -> Model:
        kept = self._store.models
        if isinstance(model, str):
            folder = kept.folder(model, reread=True)
        else:
            folder = kept.keep(model, reread=True)
        try:
            indexer = self._indexer(folder)
            _ = indexer.model.encoder
            if indexer.model.id == self.view.model.id:
                indexer.take_index(self.view.indexer)
            indexer.catch_up(FOREVER, on_progress)
            kept.record(indexer.model, named=False)
        except ComposightError:
            kept.drop_unused(folder.name)
            raise
        self._pinned = False
        self._adopt(indexer)
        self._drop_old_indexes()
        return indexer.model

    def _unless_switched(self, named: Path | None, state: State) -> Path | None:
        """A switch outlasts a restart with the command line from before it."""
        switched = state.model not in (None, state.named_model)
        if named and switched and read_manifest(named).id == state.named_model:
            _log.warning("Using model %s, which was switched in for %s.", state.model, named)
            return None
        return named

    def _first_folder(
        self, named: Path | None, default: Callable[[], Path] | None, state: State, *, keep: bool
    ) -> Path:
        if named is None and state.model is not None:
            return self._store.models.folder(state.model)
        if (chosen := named or (default and default())) is None:
            raise ModelError(f"The gallery in {self._store.folder} has no model yet. Name one.")
        return self._store.models.keep(chosen) if keep else chosen

    def _indexer(self, folder: Path) -> Indexer:
        model = Model.load(folder, self._device)
        check_model_id(model.id, folder)
        return Indexer(self._store, self._engine, model, self._stop)

    def _show(self, indexer: Indexer | None) -> None:
        database = self._store.database
        with self._viewing:
            # The token is read first: the view may then be newer than it says, but never older.
            customised = database.state().customised
            if indexer is None and customised == self.view.customised:
                return
            customisation = load_customisation(database)
            shown = indexer or self.view.indexer
            with text_vectors_kept(database, shown.model, customisation):
                if indexer is None:
                    recognizer = self.view.recognizer.customised(customisation)
                else:
                    recognizer = Recognizer(indexer.model, customisation, self._device)
            self.view = View(recognizer, customised, shown)

    def _adopt(self, successor: Indexer) -> None:
        successor.catch_up(FOREVER)
        self._show(successor)
        release_memory()

    def _drop_old_indexes(self) -> None:
        """The previous model's stays, for switching back and for processes that are behind."""
        with suppress(UnavailableError):
            self._engine.keep_only([model.id for model in self._store.models.all()[:2]])

    def _catch_up(self) -> None:
        if not self._pinned and self._changing_model.acquire(blocking=False):
            try:
                active, current = self._store.database.state().model, self.view.model
                if active is not None and active != current.id:
                    indexer = self._indexer(self._store.models.folder(active))
                    if "encoder" in vars(current):  # No request should wait for it to load.
                        _ = indexer.model.encoder
                    self._adopt(indexer)
            finally:
                self._changing_model.release()
        self.view.indexer.maintain()

    def _repeat(self, step: Callable[[], object], seconds: float) -> None:
        def run() -> None:
            trouble = ""
            while not self._stop.wait(max(seconds, _RETRY_SECONDS) if trouble else seconds):
                try:
                    step()
                    trouble = ""
                except Exception as error:  # Whatever it was, the thread must try again.
                    if repr(error) != trouble and not self._stop.is_set():
                        unforeseen = not isinstance(error, ComposightError)
                        _log.warning("The gallery is behind: %s", error, exc_info=unforeseen)
                    trouble = repr(error)

        thread = threading.Thread(target=run, name="gallery", daemon=True)
        thread.start()
        self._threads.append(thread)
