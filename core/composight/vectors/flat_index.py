"""Exact inner-product search with FAISS, on the CPU or the GPU."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

import numpy as np

from composight.arrays import Bools, Floats, Ints
from composight.errors import DeviceError, MissingExtraError
from composight.vectors.gpu_index import GPU_MAX_K as GPU_MAX_K
from composight.vectors.gpu_index import GpuIndex, gpu_fault

_SPARSE_SHARE = 32  # One column takes as long to gather as this many do to scan.

_log = logging.getLogger(__name__)


def load_faiss() -> Any:
    try:
        import faiss
    except ImportError as error:
        raise MissingExtraError(
            "FAISS is not installed. Install composight[cpu], or composight[gpu] for CUDA."
        ) from error
    return faiss


def index_device(device: Literal["auto", "cpu", "cuda"]) -> Literal["cpu", "cuda"]:
    """Where an index will run. `cuda` is refused rather than served by the CPU."""
    faiss = load_faiss()
    if device == "cpu":
        return "cpu"
    if not hasattr(faiss, "GpuIndexFlatIP"):
        cause, remedy = "", "Install 'composight[gpu]' in place of 'composight[cpu]'"
    elif fault := gpu_fault(faiss):
        cause, remedy = f" that it can use ({fault})", "Check the driver and memory with nvidia-smi"
    else:
        return "cuda"
    if device == "cuda":
        raise DeviceError(f"FAISS sees no CUDA GPU{cause}. {remedy}, or choose the device cpu.")
    return "cpu"


class ReadWriteLock:
    """Many readers or one writer. A waiting writer goes before later readers."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._idle = threading.Condition()
        self._readers = 0

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self._turn, self._idle:
            self._readers += 1
        try:
            yield
        finally:
            with self._idle:
                self._readers -= 1
                self._idle.notify()

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._turn:
            with self._idle:
                self._idle.wait_for(lambda: not self._readers)
            yield


class FlatIndex:
    """Thread-safe. Rows are only ever added; a search hides rows with `keep`.

    A GPU index is a copy of a CPU one, which answers what is past the GPU's limits, and
    everything once the card has run out of memory. `device` then changes to cpu.
    """

    def __init__(self, width: int, device: Literal["auto", "cpu", "cuda"] = "auto") -> None:
        self.device = index_device(device)
        self._faiss = load_faiss()
        self._lock = ReadWriteLock()
        self._ids: Ints = np.empty(0, dtype=np.int64)
        self._cpu = self._faiss.IndexFlatIP(width)
        self._columns: dict[int, Floats] = {}
        self._gpu = GpuIndex(self._faiss, width) if self.device == "cuda" else None

    def __len__(self) -> int:
        return len(self._ids)

    def add(self, ids: Ints, vectors: Floats) -> None:
        vectors = np.ascontiguousarray(vectors, dtype=np.float32)
        if vectors.shape != (len(ids), self._cpu.d):
            raise ValueError(f"Expected vectors {(len(ids), self._cpu.d)}, got {vectors.shape}.")
        with self._lock.writing():
            if self._gpu is not None:
                with self._falling_back():
                    self._gpu.add(vectors)
            self._cpu.add(vectors)
            self._columns.clear()
            self._ids = np.concatenate([self._ids, np.asarray(ids, dtype=np.int64)])

    def vectors(self, rows: Ints) -> Floats:
        """The vectors at these places in the order added."""
        with self._lock.reading():
            vectors: Floats = self._cpu.reconstruct_batch(rows)
        return vectors

    def products(self, queries: Floats, rows: Ints) -> Floats:
        """[rows, queries], on the CPU. Of a sparse query, only the columns it weighs are read.

        Equal rows tie exactly, wherever they are. BLAS would round each by its place.
        """
        faiss, width = self._faiss, self._cpu.d
        rows = np.ascontiguousarray(rows, np.int64)
        products = np.zeros((len(queries), len(rows)), np.float32)
        with self._lock.reading():
            if not len(rows):
                return products.T
            if not 0 <= rows.min() <= rows.max() < len(self):  # FAISS would read past its end.
                raise IndexError(f"The index has only {len(self)} rows.")
            for own, query in zip(products, np.ascontiguousarray(queries, np.float32), strict=True):
                if len(columns := np.flatnonzero(query != 0)) * _SPARSE_SHARE > width:
                    source, target, labels = map(faiss.swig_ptr, (query, own, rows))
                    self._cpu.compute_distance_subset(1, source, len(rows), target, labels)
                else:
                    for column in columns.tolist():
                        own += query[column] * self._column(column)[rows]
        return products.T

    def _column(self, number: int) -> Floats:
        """A copy, kept until the next `add`: in place, each value has a cache line of its own."""
        if number not in self._columns:
            held = self._faiss.rev_swig_ptr(self._cpu.get_xb(), len(self) * self._cpu.d)
            self._columns[number] = held[number :: self._cpu.d].copy()
        return self._columns[number]

    def search(self, vector: Floats, k: int, keep: Bools | None = None) -> tuple[Ints, Floats]:
        """The ids and scores of the best `k` rows, or of all when there are fewer.

        `keep` has one flag for each row, in the order added; rows past its end are left out.
        Ties are in that order too, so a longer list always begins with the shorter one.
        """
        query = np.ascontiguousarray(vector, dtype=np.float32).reshape(1, -1)
        with self._lock.reading():
            available = len(self) if keep is None else int(np.count_nonzero(keep))
            if keep is not None:
                keep = None if available == len(self) else np.pad(keep, (0, len(self) - len(keep)))
            if min(k, available) <= 0:
                return np.empty(0, dtype=np.int64), np.empty(0, dtype=np.float32)
            depth = k + 8
            while True:
                rows, scores = self._best(query, min(depth, available), keep)
                # FAISS cuts a tie anywhere, so look on until the tie at the k-th place has ended.
                if len(rows) < depth or scores[-1] < scores[k - 1]:
                    break
                depth *= 4
            order = np.lexsort((rows, -scores))[:k]
            return self._ids[rows[order]], scores[order]

    def _best(self, query: Floats, k: int, keep: Bools | None) -> tuple[Ints, Floats]:
        if (gpu := self._gpu) is not None and k <= GPU_MAX_K:
            with self._falling_back():
                # The GPU ignores selectors: take the most that it gives, and filter here.
                rows, scores = gpu.search(query, k if keep is None else min(GPU_MAX_K, len(self)))
                if keep is not None:
                    rows, scores = rows[keep[rows]], scores[keep[rows]]
                if len(rows) >= k:
                    return rows[:k], scores[:k]
        if keep is None:
            return _unpadded(*self._cpu.search(query, k))
        selector = row_selector(keep)
        parameters = self._faiss.SearchParameters(sel=selector)
        return _unpadded(*self._cpu.search(query, k, params=parameters))

    @contextmanager
    def _falling_back(self) -> Iterator[None]:
        try:
            yield
        except DeviceError as error:
            self._gpu, self.device = None, "cpu"
            _log.warning(
                "An index has moved to the CPU, because the GPU failed or is full (%s). "
                "To move it back, free memory on the card and restart.",
                str(error),
            )


def row_selector(keep: Bools) -> Any:
    """FAISS does not own a selector: hold it until the search has returned."""
    return load_faiss().IDSelectorBitmap(np.packbits(keep, bitorder="little"))


def _unpadded(scores: Floats, rows: Ints) -> tuple[Ints, Floats]:
    found = rows[0] >= 0
    return rows[0][found], scores[0][found]
