"""Every call into GPU FAISS."""

import subprocess
import sys
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import numpy as np

from composight.arrays import Floats, Ints
from composight.errors import DeviceError

GPU_MAX_K = 2048
# An add copies the whole of a FAISS index on the card, so none is left to grow past this.
BLOCK_BYTES = 128 << 20
# FAISS would set 1.5 GiB aside. One query needs far less, and more is taken on demand.
SCRATCH_BYTES = 64 << 20

_PROBE_SECONDS = 120
_PROBE = f"""
import sys, faiss, numpy
if not faiss.get_num_gpus():
    sys.exit("the driver reports none")
resources = faiss.StandardGpuResources()
resources.setTempMemory({SCRATCH_BYTES})
resources.setPinnedMemory(0)
index, vectors = faiss.GpuIndexFlatIP(resources, 8), numpy.eye(8, dtype="float32")
index.add(vectors)
index.search(vectors[:1], 2)
"""

# GPU FAISS is not thread-safe even for reads, and all indexes share one set of resources.
_lock = threading.Lock()
_unused: deque[list[Any]] = deque()
_resources: dict[type, Any] = {}

_Result = TypeVar("_Result")


def gpu_fault(faiss: Any) -> str | None:
    """Why a GPU build of FAISS cannot use the GPU, or None if it can."""
    if fault := _probe():
        return fault
    with _gpu():
        kind = faiss.StandardGpuResources
        if kind not in _resources:
            try:
                resources = kind()
                resources.setTempMemory(SCRATCH_BYTES)
                resources.setPinnedMemory(0)  # 256 MiB by default, for huge batches of queries.
                faiss.GpuIndexFlatIP(resources, 1)  # The first index makes the allocations.
            except RuntimeError as error:  # They are left half made, and cannot be used again.
                return _last_line(str(error))
            _resources[kind] = resources
    return None


class GpuIndex:
    """Rows on the card, in blocks. After a DeviceError it is empty, and of no more use."""

    def __init__(self, faiss: Any, width: int) -> None:
        resources = _resources[faiss.StandardGpuResources]
        self._new_block: Callable[[], Any] = lambda: faiss.GpuIndexFlatIP(resources, width)
        self._block_rows = max(BLOCK_BYTES // (4 * width), 1)
        self._blocks: list[Any] = []
        self._rows = 0
        self._fault: str | None = None
        weakref.finalize(self, _free, self._blocks)

    def add(self, vectors: Floats) -> None:
        self._run(lambda: self._add(vectors))

    def search(self, query: Floats, k: int) -> tuple[Ints, Floats]:
        """The best `k` rows and their scores, for a `k` of at most GPU_MAX_K."""
        found = self._run(lambda: [block.search(query, k) for block in self._blocks])
        scores = np.concatenate([scores for scores, _ in found])  # [blocks, k], as are the places
        places = np.concatenate([places for _, places in found])
        rows = places + self._block_rows * np.arange(len(found))[:, None]
        rows, scores = rows[places >= 0], scores[places >= 0]
        best = np.argsort(-scores, kind="stable")[:k]
        return rows[best], scores[best]

    def _add(self, vectors: Floats) -> None:
        while len(vectors):
            held = self._rows % self._block_rows
            if not held:
                self._blocks.append(self._new_block())
            part, vectors = np.split(vectors, [self._block_rows - held])
            self._blocks[-1].add(part)
            self._rows += len(part)

    def _run(self, call: Callable[[], _Result]) -> _Result:
        with _gpu():
            if self._fault is None:
                try:
                    return call()
                except RuntimeError as error:  # Not chained: its traceback holds a block.
                    self._fault = _last_line(str(error))
                self._blocks.clear()
        raise DeviceError(self._fault)


@cache
def _probe() -> str | None:
    """In a child, because FAISS meets most faults of the driver by aborting the process."""
    command = [sys.executable, "-P", "-c", _PROBE]
    try:
        child = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=_PROBE_SECONDS
        )
    except subprocess.TimeoutExpired:
        return f"the driver gave no answer in {_PROBE_SECONDS} seconds"
    except OSError as error:
        return f"{sys.executable} cannot be started to try it: {error.strerror}"
    if child.returncode == 0:
        return None
    return _last_line(child.stderr) or f"trying it ended with the code {child.returncode}"


def _last_line(message: str) -> str:
    return message.strip().rpartition("\n")[2]


@contextmanager
def _gpu() -> Iterator[None]:
    try:
        with _lock:
            yield
    finally:
        _free_unused()


def _free(blocks: list[Any]) -> None:
    _unused.append(blocks)
    _free_unused()


def _free_unused() -> None:
    """Never waits: the collector may call this in the thread that holds the lock.

    Whoever holds it comes here on letting go.
    """
    while _unused and _lock.acquire(blocking=False):
        try:
            while _unused:
                _unused.popleft().clear()
        finally:
            _lock.release()
