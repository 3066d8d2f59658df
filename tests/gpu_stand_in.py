"""A CPU index with the limits of GPU FAISS, for machines without a GPU."""

import threading
import time
from contextlib import contextmanager

import faiss
import pytest


class Resources:
    def __init__(self):
        self._busy = threading.Lock()

    @contextmanager
    def alone(self):
        if not self._busy.acquire(blocking=False):
            raise RuntimeError("GPU resources were used by two threads at once")
        try:
            time.sleep(0)  # Gives a second thread the chance to trespass.
            yield
        finally:
            self._busy.release()


class GpuIndex:
    """Caps k at 2048, cannot remove vectors, ignores selectors and is not thread-safe."""

    def __init__(self, resources, width):
        self._resources = resources
        self._index = faiss.IndexFlatIP(width)

    def add(self, vectors):
        with self._resources.alone():
            self._index.add(vectors)

    def search(self, queries, k, params=None):
        if k > 2048:
            raise RuntimeError("GPU index only supports min/max-K selection up to 2048")
        with self._resources.alone():
            return self._index.search(queries, k)


def install(monkeypatch):
    monkeypatch.setattr(faiss, "get_num_gpus", lambda: 1)
    monkeypatch.setattr(faiss, "StandardGpuResources", Resources, raising=False)
    monkeypatch.setattr(faiss, "GpuIndexFlatIP", GpuIndex, raising=False)


def need_real_gpu():
    if not faiss.get_num_gpus():
        pytest.skip("FAISS sees no GPU")
