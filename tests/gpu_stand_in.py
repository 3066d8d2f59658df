"""A CPU index with the limits of GPU FAISS, for machines without a GPU."""

import os
import threading
import time
from contextlib import contextmanager
from functools import cache

import faiss
import pytest

from composight.vectors import gpu_index
from composight.vectors.flat_index import index_device


class Card:
    """`copied` counts the bytes that adds have moved. `misuses` are what a real one aborts on."""

    def __init__(self, memory=8 << 30):
        self.memory = memory
        self.used = self.copied = 0
        self.misuses = []

    def take(self, size):
        if self.used + size > self.memory:
            raise RuntimeError("StandardGpuResources: alloc fail (cudaMalloc error out of memory)")
        self.used += size


class Resources:
    """Takes its scratch memory with the first index, and is ruined if that fails."""

    card = Card()

    def __init__(self):
        self._busy = threading.Lock()
        self._scratch = 1536 << 20
        self._started = self._ready = False

    def setTempMemory(self, size):  # noqa: N802
        self._scratch = size

    def setPinnedMemory(self, size):  # noqa: N802
        assert not self._started

    def start(self):
        if not self._started:
            self._started = True
            self.card.take(self._scratch)
            self._ready = True
        assert self._ready, "GPU resources were used after they had failed to start"

    @contextmanager
    def alone(self):
        assert self._busy.acquire(blocking=False), "GPU resources were used by two threads at once"
        try:
            time.sleep(0)  # Gives a second thread the chance to trespass.
            yield
        finally:
            self._busy.release()


class GpuIndex:
    """Caps k at 2048, cannot remove vectors, ignores selectors and is not thread-safe.

    An add holds the old rows and a copy of them at once, and a search needs a little memory too.
    """

    def __init__(self, resources, width):
        self._resources, self._card, self._size = resources, resources.card, 0
        self._index = faiss.IndexFlatIP(width)
        with resources.alone():
            resources.start()

    def add(self, vectors):
        with self._resources.alone():
            self._card.take(self._size + vectors.nbytes)
            self._card.used -= self._size
            self._card.copied += self._size
            self._size += vectors.nbytes
            self._index.add(vectors)

    def search(self, queries, k, params=None):
        assert k <= 2048, "GPU index only supports min/max-K selection up to 2048"
        with self._resources.alone():
            self._card.take(queries.nbytes)
            self._card.used -= queries.nbytes
            return self._index.search(queries, k)

    def __del__(self):
        if self._size and (self._resources._busy.locked() or not gpu_index._lock.locked()):
            self._card.misuses.append("An index was freed outside the lock.")
        self._card.used -= self._size


def install(monkeypatch, memory=8 << 30, driver=None):
    """Returns the card. With a `driver` (sound, absent or mismatched) the probe is really run."""
    card = Card(memory)
    for name, value in _parts(card, driver).items():
        monkeypatch.setattr(faiss, name, value, raising=False)
    if driver is None:
        monkeypatch.setattr(gpu_index, "_probe", lambda: None)
    else:
        # The child imports FAISS afresh, so it is given the stand-in too.
        setup = f"import runpy; runpy.run_path({__file__!r})['install_for_good']({driver!r})"
        monkeypatch.setattr(gpu_index, "_PROBE", setup + gpu_index._PROBE)
        monkeypatch.setattr(gpu_index, "_probe", cache(gpu_index._probe.__wrapped__))
    return card


def install_for_good(driver):
    vars(faiss).update(_parts(Card(), driver))


def _parts(card, driver):
    def get_num_gpus():
        if driver == "mismatched":
            os.write(2, b"Faiss assertion 'err == cudaSuccess' failed; details: CUDA error 803\n")
            os._exit(134)  # As an abort, without the core file.
        return int(driver != "absent")

    return {
        "get_num_gpus": get_num_gpus,
        "StandardGpuResources": type("Resources", (Resources,), {"card": card}),
        "GpuIndexFlatIP": GpuIndex,
    }


def need_real_gpu():
    if index_device("auto") != "cuda":
        pytest.skip("FAISS sees no GPU")
