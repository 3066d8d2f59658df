"""The image index inside the process: exact FAISS for small galleries, compressed for large."""

import logging
import re
import threading
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager
from itertools import chain
from pathlib import Path
from typing import Any, Literal
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray

from composight.arrays import Bools, Floats, Ints
from composight.model import Model
from composight.vectors.flat_index import ReadWriteLock
from composight_index.engines.column import Column
from composight_index.engines.compressed_index import CompressedIndex, best_places
from composight_index.engines.exact_index import ExactIndex
from composight_index.engines.image_index import Entries, ImageIndex, IndexKind, holding
from composight_index.engines.index_terms import Clauses, word_count
from composight_index.engines.region_index import RegionIndex
from composight_index.storage.database.transactions import Mark
from composight_index.storage.files.local_files import PARTIAL_FILES, disk_errors, replacing

COMPRESS_FROM = 20_000
# Saved indexes of another version are rebuilt: raise it when what they hold changes.
_VERSION = 2
_FEW_WRITES = 2000
_ABANDONED_AFTER = 3600
_INDEX_FILE = re.compile(r"[0-9a-f]{12}\.(npz|rows)")

_log = logging.getLogger(__name__)


class LocalIndex:
    """Rows are in order of key and are never moved: a removed one is only hidden."""

    def __init__(self, path: Path, model: Model, vectors: ExactIndex | CompressedIndex) -> None:
        self._path = path
        self._model = model
        self._vectors = vectors
        self._keys, self._alive = Column(np.int64), Column(np.bool_)
        self._terms, self._owners = Column(np.int64), Column(np.int32)
        self._regions = RegionIndex()
        self._dead = 0
        self._mark = self._saved = Mark()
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

    def apply(self, entries: Entries, retired: Ints, mark: Mark) -> None:
        rows = len(self._keys) + np.arange(len(entries.keys))
        with self._lock.writing():
            self._vectors.add(entries.keys, entries.vectors)
            if entries.regions:
                self._regions.add(entries.regions)
            self._keys.extend(entries.keys)
            self._alive.extend(np.ones(len(rows), dtype=bool))
            self._terms.extend(np.fromiter(chain.from_iterable(entries.terms), np.int64))
            self._owners.extend(np.repeat(rows, [len(terms) for terms in entries.terms]))
            self._hide(retired)
            self._mark = mark

    def remove(self, keys: Ints) -> None:
        with self._lock.writing():
            self._hide(keys)

    def search(self, vector: Floats, k: int, clauses: Clauses) -> tuple[Ints, Floats]:
        with self._lock.reading():
            keep = self._passing(clauses) if clauses or self._dead else None
            return self._vectors.search(vector, k, keep)

    def search_regions(
        self, weights: Mapping[int, float], k: int, clauses: Clauses
    ) -> tuple[Ints, Floats]:
        with self._lock.reading():
            scores = self._regions.scores(weights)
            if clauses or self._dead:
                scores *= self._passing(clauses)
            rows = np.flatnonzero(scores > 0)
            rows = rows[best_places(scores[rows], k)]
            return self._keys.values[rows], scores[rows]

    def count(self, clauses: Clauses, keys: Ints | None = None) -> tuple[int, Ints]:
        with self._lock.reading():
            keep = self._passing(clauses)
            if keys is not None:
                keep &= self._flags(self._rows(keys))
            terms = self._terms.values[keep[self._owners.values]]
        return int(keep.sum()), np.bincount(terms[terms >= 0], minlength=word_count(self._model))

    def needs_rebuild(self) -> bool:
        alive = len(self._keys) - self._dead
        if self._dead > max(alive, _FEW_WRITES):
            return True
        if isinstance(self._vectors, CompressedIndex):
            return alive > 4 * self._vectors.fitted_to
        return alive >= COMPRESS_FROM and self.device == "cpu"

    def save(self, *, closing: bool) -> None:
        unsaved = self._mark.sequence - self._saved.sequence
        enough = len(self._keys) // 100 if closing else max(len(self._keys) // 4, _FEW_WRITES)
        if unsaved <= enough:
            return
        with self._lock.reading():
            mark = self._mark
            # These views stay true without the lock, since rows are only ever appended.
            arrays = {
                "header": np.array([_VERSION, *mark], dtype=np.int64),
                "keys": self._keys.values,
                "alive": self._alive.values.copy(),
                "terms": self._terms.values,
                "owners": self._owners.values,
            }
            if self._model.regions:
                arrays |= self._regions.arrays()
            if isinstance(self._vectors, CompressedIndex):
                arrays |= self._vectors.arrays()
            else:
                arrays["vectors"] = self._vectors.vectors(np.arange(len(self._keys)))
        with disk_errors(self._path), replacing(self._path) as file:
            np.savez(file, allow_pickle=False, **arrays)
        self._saved = mark

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._mark = self._saved = Mark(*arrays["header"][1:].tolist())
        for name in ("keys", "alive", "terms", "owners"):
            getattr(self, f"_{name}").extend(arrays[name])
        if self._model.regions:
            self._regions.restore(arrays, len(self._keys))
        self._dead = int((~self._alive.values).sum())

    def _rows(self, keys: Ints) -> Ints:
        rows = np.searchsorted(self._keys.values, keys)
        inside = rows < len(self._keys)
        held: Ints = rows[inside][self._keys.values[rows[inside]] == keys[inside]]
        return held

    def _hide(self, keys: Ints) -> None:
        rows = self._rows(keys)
        self._dead += int(self._alive.values[rows].sum())
        self._alive.values[rows] = False

    def _flags(self, rows: NDArray[Any]) -> Bools:
        flags = np.zeros(len(self._keys), dtype=bool)
        flags[rows] = True
        return flags

    def _passing(self, clauses: Clauses) -> Bools:
        keep: Bools = self._alive.values.copy()
        for clause in clauses:
            terms = self._terms.values
            found = terms == clause[0] if len(clause) == 1 else np.isin(terms, clause)
            keep &= self._flags(self._owners.values[found])
        return keep


class LocalIndexes:
    """Saves each model's index as a zip of arrays, whose checksums show any damage."""

    def __init__(self, folder: Path, device: Literal["cpu", "cuda"]) -> None:
        self._folder = folder
        self._device = device
        self._exact: WeakSet[ExactIndex] = WeakSet()

    def load(self, model: Model) -> ImageIndex | None:
        path = self._folder / f"{model.id}.npz"
        if not path.exists():
            return None
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
                if arrays["header"][0] != _VERSION:
                    return None
                vectors: ExactIndex | CompressedIndex
                if "vectors" in arrays:
                    vectors = self._new_exact(model)
                    vectors.add(arrays["keys"], arrays["vectors"])
                elif self._device == "cpu":
                    vectors = CompressedIndex.restore(path.with_suffix(".rows"), model, arrays)
                else:
                    return None
                index = LocalIndex(path, model, vectors)
                index.restore(arrays)
        except Exception as error:  # Damage makes the zip and array readers raise nearly any type.
            _log.warning("The index %s is damaged and will be rebuilt: %s", path, error)
            return None
        return index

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
        with disk_errors(self._folder):
            for path in self._folder.glob("*"):
                # The data folder may be one that the user keeps other files in.
                stale = _INDEX_FILE.fullmatch(path.name) and path.stem not in model_ids
                if stale or (path.match(PARTIAL_FILES) and _abandoned(path)):
                    path.unlink(missing_ok=True)

    def close(self) -> None:
        pass

    def _new_exact(self, model: Model) -> ExactIndex:
        index = ExactIndex(model, self._device)
        self._exact.add(index)
        return index


def _abandoned(path: Path) -> bool:
    try:
        return time.time() - path.stat().st_mtime > _ABANDONED_AFTER
    except FileNotFoundError:
        return False
