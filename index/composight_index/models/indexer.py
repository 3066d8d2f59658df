"""Keeps one model's index level with the database.

Starting, repair after a crash, following another process and switching models all come down to
one step: apply the writes that came after the index's mark.
"""

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from typing import TypeVar

import numpy as np
from sqlalchemy import func, select

from composight.arrays import Floats, Ints, Pixels
from composight.errors import (
    ConflictError,
    ImageError,
    NotFoundError,
    StorageError,
    UnavailableError,
)
from composight.model import Model
from composight.model.encoder import ImageEncoder
from composight.parallel import ahead, batch_size, cpu_count, single_threaded_blas
from composight.progress import Progress
from composight.search.region_terms import region_terms
from composight_index.engines.image_index import (
    Entries,
    ImageIndex,
    IndexEngine,
    IndexKind,
    IndexLostError,
    holding,
)
from composight_index.engines.predicted_words import predicted_words, word_count
from composight_index.models.revisions import follow_step
from composight_index.records import check_id
from composight_index.storage.database.schema import changes, images
from composight_index.storage.database.transactions import AnyRow, Mark
from composight_index.storage.store import Store
from composight_index.storage.tables.feature_rows import (
    FeatureRows,
    Stored,
    by_fingerprint,
    extract,
    to_scenes,
)
from composight_index.storage.tables.image_table import no_such_image, unpack

REQUEST_PATIENCE = 10.0
FOREVER = 1e6
_CHUNK = 512
_SAMPLE = 4096

_Result = TypeVar("_Result")
_log = logging.getLogger(__name__)


class Indexer:
    """`stop` ends a long catch-up early, with UnavailableError."""

    def __init__(
        self, store: Store, engine: IndexEngine, model: Model, stop: threading.Event
    ) -> None:
        self.model = model
        self.index: ImageIndex | None = None
        self._store = store
        self._database = store.database
        self._engine = engine
        self._stop = stop
        self._replacing = threading.Lock()
        self.rows = FeatureRows(store.database, model)
        self._images = self.rows.images

    @property
    def kind(self) -> IndexKind | None:
        """None while there is no index to search."""
        return index.kind if (index := self.index) else None

    @property
    def device(self) -> str:
        return index.device if (index := self.index) else "none"

    def take_index(self, other: "Indexer") -> None:
        """From an indexer of the same model, to spare the building."""
        self.index = other.index

    def close(self) -> None:
        if self.index is not None:
            self.index.save(closing=True)

    def use(self, read: Callable[[ImageIndex], _Result], head: Mark | None = None) -> _Result:
        """Read an index that holds every write acknowledged so far, by any process.

        `head` is the database's mark, from a caller that has just read it.
        """
        index = self.catch_up(head=head)
        try:
            return read(index)
        except IndexLostError as error:
            _log.warning("%s The index will be rebuilt.", error)
            return read(self._replace(index, REQUEST_PATIENCE, None, damaged=True))

    def catch_up(
        self,
        patience: float = REQUEST_PATIENCE,
        on_progress: Progress | None = None,
        head: Mark | None = None,
    ) -> ImageIndex:
        index = self.index
        if index is not None:
            try:
                self._advance(index, patience, on_progress, head)
            except IndexLostError as error:
                _log.warning("%s The index will be rebuilt.", error)
            else:
                return index
        return self._replace(index, patience, on_progress, damaged=index is not None)

    def check(self) -> None:
        """Raise if a search could not be answered now."""
        if self.index is None:
            raise UnavailableError("The index is not ready: it is being built, or out of reach.")
        self.index.mark()

    def maintain(self) -> None:
        """Catch up, rebuild an outgrown index while the old one serves, and save."""
        index = self.catch_up(FOREVER)
        if index.needs_rebuild():
            with self._replacing:
                if self.index is index:
                    self.index = self._build(FOREVER, None)
            return
        index.save(closing=False)

    def stored(self, id: str) -> Stored:
        """An image's features, which are extracted now if only another backbone's are stored."""
        for row in self._database.rows(self._images.where(images.c.id == check_id(id))):
            if stored := self.rows.stored(row) or self._embed({row.sha256: id}).get(row.sha256):
                return stored
        raise no_such_image(id)

    def _replace(
        self, old: ImageIndex | None, patience: float, on_progress: Progress | None, damaged: bool
    ) -> ImageIndex:
        with _waiting(), holding(self._replacing, patience):
            if self.index is old:
                self.index = None
                saved = None if damaged else self._engine.load(self.model)
                if saved is not None:
                    with suppress(IndexLostError):
                        self._embed_all(saved.mark().sequence, on_progress)
                        self._advance(saved, patience, on_progress)
                        self.index = saved
            self.index = self.index or self._build(patience, on_progress)
            return self.index

    def _build(self, patience: float, on_progress: Progress | None) -> ImageIndex:
        self._embed_all(0, on_progress)
        index = self._engine.create(self.model, self._database.state().images, self._sample)
        self._advance(index, patience, on_progress)
        return index

    def _sample(self) -> Floats:
        # Hashes are in no order that has to do with the pictures.
        some = self._images.where(~self.rows.lacking).order_by(images.c.sha256)
        rows = self._database.rows(some.limit(_SAMPLE))
        return self.model.image_vectors(unpack([row.vector for row in rows]))

    def _advance(
        self,
        index: ImageIndex,
        patience: float,
        on_progress: Progress | None,
        head: Mark | None = None,
    ) -> None:
        head, filters = head or self._database.state().mark, index.filters
        if index.mark() != head:
            head = self._advance_vectors(index, patience, on_progress)
        if filters.mark == head:
            return
        with _waiting(), holding(filters.updater, patience):
            if not self._database.has_passed(filters.mark):
                raise IndexLostError("The filters hold writes that the database does not.")
            if filters.mark.sequence < head.sequence:
                index.list_images(head.sequence)
            while filters.mark.sequence < head.sequence:
                self._check_running()
                follow_step(self._database, filters, head)

    def _advance_vectors(
        self, index: ImageIndex, patience: float, on_progress: Progress | None
    ) -> Mark:
        with _waiting(), index.updating(patience):
            start, head = index.mark(), self._database.state().mark
            if not self._database.has_passed(start):
                raise IndexLostError("The index holds writes that the database does not.")
            many = head.sequence - start.sequence > _CHUNK * cpu_count()
            # Even a few photos' regions would wake BLAS's threads, to spin beside the backbone.
            threads = single_threaded_blas() if many or self.model.regions else nullcontext()
            with threads, ThreadPoolExecutor(cpu_count(), "indexer") as pool:
                chunks = self._chunks(start.sequence, head.sequence)
                update = partial(self._update, index)
                for entries, retired, mark in ahead(pool, update, chunks, cpu_count()):
                    self._check_running()
                    index.apply(entries, retired, mark)
                    if on_progress:
                        done, total = mark.sequence - start.sequence, head.sequence - start.sequence
                        on_progress("building the index", done, total)
        return head

    def _chunks(self, after: int, head: int) -> Iterator[tuple[int, int, list[AnyRow]]]:
        while after < head:
            later = self._images.where(images.c.key > after, images.c.key <= head)
            rows = self._database.rows(later.order_by(images.c.key).limit(_CHUNK))
            last = rows[-1].key if len(rows) == _CHUNK else head
            yield after, last, rows
            after = last

    def _update(
        self, index: ImageIndex, chunk: tuple[int, int, list[AnyRow]]
    ) -> tuple[Entries, Ints, Mark]:
        after, last, rows = chunk
        # A process that has not yet heard of a switch stores the features of its own backbone.
        found = [(row, self.rows.stored(row)) for row in rows]
        if late := self._embed({row.sha256: row.id for row, own in found if not own}):
            found = [(row, own or late.get(row.sha256)) for row, own in found]
        entries = self._entries(
            [row for row, own in found if own], [own for _, own in found if own]
        )
        ended = select(changes.c.retired).where(
            changes.c.sequence > after, changes.c.sequence <= last, changes.c.retired.is_not(None)
        )
        retired = np.array([row[0] for row in self._database.rows(ended)], dtype=np.int64)
        return index.prepare(entries), retired, self._database.mark_at(last) or Mark()

    def _entries(self, rows: list[AnyRow], stored: list[Stored]) -> Entries:
        model, keys = self.model, np.array([row.key for row in rows], dtype=np.int64)
        if not rows:
            words = np.empty((0, word_count(model)), bool)
            return Entries(keys, np.empty((0, model.width), dtype=np.float32), words)
        if model.regions is None:
            vectors = model.image_vectors(unpack([each.vector for each in stored]))
            return Entries(keys, vectors, predicted_words(model, vectors))
        scenes = to_scenes(model, stored)
        words = predicted_words(model, scenes.whole, scenes)
        return Entries(keys, scenes.whole, words, region_terms(scenes))

    def _embed_all(self, after: int, on_progress: Progress | None) -> None:
        """Embed the images that another backbone stored. What is done stays done."""
        lacking = self._images.where(self.rows.lacking, images.c.key > after)
        total = self._database.rows(lacking.with_only_columns(func.count()))[0][0]
        done = 0
        while done < total:
            self._check_running()
            later = lacking.where(images.c.key > after).order_by(images.c.key)
            if not (rows := self._database.rows(later.limit(2 * batch_size()))):
                break
            self._embed({row.sha256: row.id for row in rows})
            done, after = min(done + len(rows), total), rows[-1].key
            if on_progress:
                on_progress("embedding", done, total)
        if on_progress and done < total:  # Copies of one image were embedded together.
            on_progress("embedding", total, total)

    def _embed(self, ids: dict[str, str]) -> dict[str, Stored]:
        """Compute and store the features of these contents, given an id of each."""
        if not ids:
            return {}
        with ThreadPoolExecutor(cpu_count(), "decode") as pool:
            prepared = dict(zip(ids, pool.map(self._prepare, ids.values(), ids), strict=True))
        pixels = {sha256: own for sha256, own in prepared.items() if own is not None}
        if not pixels:
            return {}
        stored = extract(self.model, ImageEncoder.encode, pixels)
        with self._database.writing() as write:
            for fingerprint, vectors in by_fingerprint(self.model, stored).items():
                self._store.images.add_features(write, fingerprint, vectors)
        return stored

    def _prepare(self, id: str, sha256: str) -> Pixels | None:
        try:
            return self.model.encoder.prepare(self._store.images.read(id, sha256))
        except (NotFoundError, ConflictError):
            return None
        except (StorageError, ImageError) as error:
            _log.warning("Model %s cannot search the image %r: %s", self.model.id, id, error)
            return None

    def _check_running(self) -> None:
        if self._stop.is_set():
            raise UnavailableError("The gallery is closing.")


@contextmanager
def _waiting() -> Iterator[None]:
    try:
        yield
    except TimeoutError as error:
        raise UnavailableError("The index is catching up. Try again shortly.") from error
