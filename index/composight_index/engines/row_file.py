"""Exact image vectors on disk, for scoring the few candidates of a search."""

import threading
import weakref
import zlib
from pathlib import Path

import numpy as np

from composight.arrays import Floats, Ints
from composight_index.engines.image_index import IndexLostError
from composight_index.storage.files.local_files import disk_errors


class RowFile:
    """A vector and its checksum lie at an offset that follows from the image's key.

    Processes that share the file thus write the same rows to the same places, and need no lock.
    Rows are read rather than mapped, so they never count as this process's memory.
    """

    def __init__(self, path: Path, width: int) -> None:
        self._path = path
        self._row = np.dtype([("vector", "<f4", (width,)), ("checksum", "<u4")])
        self._position = threading.Lock()
        with disk_errors(path):
            path.parent.mkdir(exist_ok=True)
            path.touch()
            self._file = path.open("r+b", buffering=0)
        weakref.finalize(self, self._file.close)

    def write(self, keys: Ints, vectors: Floats) -> None:
        rows = np.empty(len(keys), self._row)
        rows["vector"] = vectors
        rows["checksum"] = _checksums(keys, rows["vector"])
        starts = np.flatnonzero(np.diff(keys, prepend=-1) != 1)
        with disk_errors(self._path), self._position:
            for key, run in zip(keys[starts].tolist(), np.split(rows, starts)[1:], strict=True):
                self._file.seek(key * self._row.itemsize)
                left = run.view(np.uint8)
                while len(left):  # A disk that fills up first takes a part, and then refuses.
                    left = left[self._file.write(left.data) :]

    def read(self, keys: Ints) -> Floats:
        raw = np.zeros((len(keys), self._row.itemsize), np.uint8)
        with disk_errors(self._path), self._position:
            for key, row in zip(keys.tolist(), raw, strict=True):
                self._file.seek(key * self._row.itemsize)
                self._file.readinto(row.data)
        rows = raw.view(self._row)[:, 0]
        vectors: Floats = rows["vector"]
        if rows["checksum"].tolist() != _checksums(keys, vectors):
            raise IndexLostError(f"{self._path} is damaged.")
        return vectors


def _checksums(keys: Ints, vectors: Floats) -> list[int]:
    pairs = zip(keys.tolist(), vectors, strict=True)
    return [zlib.crc32(vector, key & 0xFFFFFFFF) for key, vector in pairs]
