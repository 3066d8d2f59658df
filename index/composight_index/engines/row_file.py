"""What a compressed index leaves out of its images' vectors, on disk, for a search's last few."""

import threading
import weakref
import zlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from composight.arrays import Ints
from composight_index.engines.image_index import IndexLostError
from composight_index.storage.files.local_files import disk_errors


class RowFile:
    """A row and its checksum lie at an offset that follows from the image's key.

    Processes that share the file thus write the same rows to the same places, and need no lock.
    Rows are read rather than mapped, so they never count as this process's memory.
    """

    def __init__(self, path: Path, row: np.dtype[np.void]) -> None:
        self._path = path
        self._row = np.dtype([("row", row), ("checksum", "<u4")], align=True)
        self._position = threading.Lock()
        with disk_errors(path):
            path.parent.mkdir(exist_ok=True)
            path.touch()
            self._file = path.open("r+b", buffering=0)
        weakref.finalize(self, self._file.close)

    def write(self, keys: Ints, values: NDArray[np.void]) -> None:
        rows = np.zeros(len(keys), self._row)
        rows["row"] = values
        rows["checksum"] = self._checksums(keys, rows)
        starts = np.flatnonzero(np.diff(keys, prepend=-1) != 1)
        with disk_errors(self._path), self._position:
            for key, run in zip(keys[starts].tolist(), np.split(rows, starts)[1:], strict=True):
                self._file.seek(key * self._row.itemsize)
                left = run.view(np.uint8)
                while len(left):  # A disk that fills up first takes a part, and then refuses.
                    left = left[self._file.write(left.data) :]

    def read(self, keys: Ints) -> NDArray[np.void]:
        rows, size = np.zeros(len(keys), self._row), self._row.itemsize
        raw = rows.view(np.uint8).data
        with disk_errors(self._path), self._position:
            for place, key in enumerate(keys.tolist()):
                self._file.seek(key * size)
                self._file.readinto(raw[place * size : (place + 1) * size])
        if rows["checksum"].tolist() != self._checksums(keys, rows):
            raise IndexLostError(f"{self._path} is damaged.")
        values: NDArray[np.void] = rows["row"]
        return values

    def _checksums(self, keys: Ints, rows: NDArray[np.void]) -> list[int]:
        raw, size = rows.view(np.uint8).data, self._row.itemsize
        return [
            zlib.crc32(raw[place * size : (place + 1) * size - 4], key & 0xFFFFFFFF)
            for place, key in enumerate(keys.tolist())
        ]
