"""The image index inside the process: exact FAISS for small galleries, compressed for large."""

import threading
from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray

from composight.arrays import Bools, Floats, Ints
from composight.model import Model
from composight.vectors.flat_index import ReadWriteLock
from composight_index.engines.compressed_index import CompressedIndex, Packed
from composight_index.engines.compressed_ranking import CompressedRanking
from composight_index.engines.exact_index import ExactIndex
from composight_index.engines.filtering.filter_index import FilterIndex, Rows
from composight_index.engines.image_index import Entries, ImageIndex, IndexKind, holding
from composight_index.engines.index_file import FEW_WRITES, IndexFile, remove_index_files
from composight_index.engines.predicted_words import word_count
from composight_index.engines.ranking import Ranking, Scoring, highest
from composight_index.engines.region_index import RegionIndex
from composight_index.storage.database.transactions import Mark
from composight_index.storage.files.local_files import disk_errors

COMPRESS_FROM = 20_000


class LocalIndex:
    """Its rows are those of its `filters`."""

    def __init__(self, path: Path, model: Model, vectors: ExactIndex | CompressedIndex) -> None:
        self.filters = FilterIndex(word_count(model))
        self._file = IndexFile(path)
        self._model = model
        self._vectors = vectors
        self._regions = RegionIndex()
        self._mark = Mark()
        self._lock = ReadWriteLock()
        self._updater = threading.Lock()

    @property
    def kind(self) -> IndexKind:
        return "flat" if isinstance(self._vectors, ExactIndex) else "compressed"

    @property
    def device(self) -> str:
        return self._vectors.device

    def mark(self) -> Mark:
        return self._mark

    def updating(self, timeout: float) -> AbstractContextManager[None]:
        return holding(self._updater, timeout)

    def prepare(self, entries: Entries) -> Entries:
        if isinstance(self._vectors, CompressedIndex) and len(entries.keys):
            return replace(entries, packed=self._vectors.pack(entries.vectors))
        return entries

    def apply(self, entries: Entries, retired: Ints, mark: Mark) -> None:
        packed = entries.packed
        with self._lock.writing():
            if len(entries.keys):
                if isinstance(self._vectors, CompressedIndex) and isinstance(packed, Packed):
                    self._vectors.append(entries.keys, packed)
                else:
                    self._vectors.add(entries.keys, entries.vectors)
                if entries.regions:
                    self._regions.add(entries.regions)
                self.filters.append(entries.keys, entries.words)
            self._mark = mark

    def list_images(self, until: int) -> None:
        """`apply` has."""

    def rank(self, scoring: Scoring, rows: Rows) -> Ranking:
        if isinstance(self._vectors, CompressedIndex):
            return CompressedRanking(self._vectors, scoring)
        return self._vectors.rank(scoring)

    def search_regions(
        self, weights: Mapping[int, float], k: int, rows: Rows, keep: Bools, above: float = 0
    ) -> tuple[Ints, Floats]:
        with self._lock.reading():
            scores = self._regions.scores(weights)[: len(keep)]
        passing = (scores > above) & keep
        count = np.count_nonzero(passing)
        if count > max(k, len(keep) // 4):  # Listing so many would take longer than ranking them.
            found = highest(scores * keep, k)
        else:
            found = np.flatnonzero(passing)
            found = found[highest(scores[found], k)] if count > k else found
        return found, scores[found]

    def needs_rebuild(self) -> bool:
        rows = self.filters.rows()
        alive = int(np.count_nonzero(rows.alive))
        if self.filters.mark != self._mark:  # Rows that are not yet entered would pass for dead.
            return False
        if len(rows) - alive > max(alive, FEW_WRITES):
            return True
        if isinstance(self._vectors, CompressedIndex):
            return alive > 4 * self._vectors.fitted_to
        return alive >= COMPRESS_FROM and self.device == "cpu"

    def save(self, *, closing: bool) -> None:
        if not self._file.is_due(self._mark, len(self.filters.rows()), closing):
            return
        with self._lock.reading():
            # These views stay true without the lock, since rows are only ever appended.
            mark, arrays = self._mark, self.filters.arrays()
            if self._model.regions:
                arrays |= self._regions.arrays()
            if isinstance(self._vectors, CompressedIndex):
                arrays |= self._vectors.arrays()
            else:
                arrays["vectors"] = self._vectors.flat.vectors(np.arange(len(arrays["keys"])))
        self._file.save(mark, arrays)

    def restore(self, mark: Mark, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._mark = self._file.mark = mark
        self.filters.restore(arrays)
        if self._model.regions:
            self._regions.restore(arrays, len(self.filters.rows()))


class LocalIndexes:
    def __init__(self, folder: Path, device: Literal["cpu", "cuda"]) -> None:
        self._folder = folder
        self._device = device
        self._exact: WeakSet[ExactIndex] = WeakSet()

    def load(self, model: Model) -> ImageIndex | None:
        path = self._folder / f"{model.id}.npz"

        def restore(mark: Mark, arrays: Mapping[str, NDArray[Any]]) -> LocalIndex | None:
            vectors: ExactIndex | CompressedIndex
            if "vectors" in arrays:
                vectors = self._new_exact(model)
                vectors.add(arrays["keys"], arrays["vectors"])
            elif self._device == "cpu":
                vectors = CompressedIndex.restore(path.with_suffix(".rows"), model, arrays)
            else:
                return None
            index = LocalIndex(path, model, vectors)
            index.restore(mark, arrays)
            return index

        return IndexFile(path).load(restore)

    def create(self, model: Model, size: int, sample: Callable[[], Floats]) -> ImageIndex:
        path = self._folder / f"{model.id}.npz"
        with disk_errors(self._folder):
            path.unlink(missing_ok=True)
            path.with_suffix(".rows").unlink(missing_ok=True)
        if size >= COMPRESS_FROM and any(index.device == "cpu" for index in self._exact):
            self._device = "cpu"  # Built for a full card again, it would need rebuilding at once.
        if size < COMPRESS_FROM or self._device == "cuda":
            return LocalIndex(path, model, self._new_exact(model))
        vectors = CompressedIndex.fit(path.with_suffix(".rows"), model, sample(), size)
        return LocalIndex(path, model, vectors)

    def keep_only(self, model_ids: Collection[str]) -> None:
        remove_index_files(self._folder, model_ids)

    def close(self) -> None:
        pass

    def _new_exact(self, model: Model) -> ExactIndex:
        index = ExactIndex(model, self._device)
        self._exact.add(index)
        return index
