"""Vectors on disk by key, shared by processes. What was written survives an interrupted run."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

import numpy as np

from composight.arrays import Floats
from composight.errors import StorageError
from composight.files.folders import cache_folder


class VectorCache:
    """Stores float16."""

    def __init__(self, name: str, width: int) -> None:
        self._path = cache_folder() / "vectors" / f"{name}.sqlite"
        self._width = width

    def get(self, keys: Sequence[str]) -> tuple[Floats, dict[str, list[int]]]:
        """A row for each key, and the rows still to be filled, by key."""
        vectors = np.zeros((len(keys), self._width), np.float32)
        missing: dict[str, list[int]] = {}
        with self._connection() as connection:
            for row, key in enumerate(keys):
                found = connection.execute("SELECT v FROM vectors WHERE k = ?", (key,)).fetchone()
                if found and len(found[0]) == 2 * self._width:
                    vectors[row] = np.frombuffer(found[0], "<f2")
                else:
                    missing.setdefault(key, []).append(row)
        return vectors, missing

    def put(self, keys: Sequence[str], vectors: Floats) -> None:
        rows = zip(keys, (vector.astype("<f2").tobytes() for vector in vectors), strict=True)
        with self._connection() as connection:
            connection.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=120)) as connection, connection:
                connection.execute(
                    "CREATE TABLE IF NOT EXISTS vectors (k TEXT PRIMARY KEY, v BLOB)"
                )
                yield connection
        except (OSError, sqlite3.Error) as error:
            raise StorageError(
                f"The cache {self._path} cannot be used: {error}. It is safe to delete, "
                "and COMPOSIGHT_CACHE chooses another folder."
            ) from error
