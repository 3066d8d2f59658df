"""A saved index: a zip of arrays, whose checksums show any damage."""

import logging
import re
import time
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from composight_index.storage.database.transactions import Mark
from composight_index.storage.files.local_files import PARTIAL_FILES, disk_errors, replacing

FEW_WRITES = 2000
# Saved indexes of another version are rebuilt: raise it when what they hold changes.
_VERSION = 5
_ABANDONED_AFTER = 3600
_INDEX_FILE = re.compile(r"[0-9a-f]{12}\.(npz|rows|filters)")

_Index = TypeVar("_Index")
_log = logging.getLogger(__name__)


class IndexFile:
    """`mark` is that of what was last saved."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.mark = Mark()

    def is_due(self, mark: Mark, rows: int, closing: bool) -> bool:
        """Whether saving would spare the next start enough catching up."""
        enough = rows // 100 if closing else max(rows // 4, FEW_WRITES)
        return mark.sequence - self.mark.sequence > enough

    def save(self, mark: Mark, arrays: Mapping[str, NDArray[Any]]) -> None:
        header = np.array([_VERSION, *mark], dtype=np.int64)
        with disk_errors(self._path), replacing(self._path) as file:
            np.savez(file, allow_pickle=False, header=header, **arrays)
        self.mark = mark

    def load(self, restore: Callable[[Mark, Mapping[str, NDArray[Any]]], _Index]) -> _Index | None:
        """None if the file is missing, damaged or of another version."""
        if not self._path.exists():
            return None
        try:
            with self._path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
                version, *mark = arrays["header"].tolist()
                return restore(Mark(*mark), arrays) if version == _VERSION else None
        except Exception as error:  # Damage makes the zip and array readers raise nearly any type.
            _log.warning("The index %s is damaged and will be rebuilt: %s", self._path, error)
            return None


def remove_index_files(folder: Path, kept_ids: Collection[str]) -> None:
    with disk_errors(folder):
        for path in folder.glob("*"):
            # The data folder may be one that the user keeps other files in.
            stale = _INDEX_FILE.fullmatch(path.name) and path.stem not in kept_ids
            if stale or (path.match(PARTIAL_FILES) and _abandoned(path)):
                path.unlink(missing_ok=True)


def _abandoned(path: Path) -> bool:
    try:
        return time.time() - path.stat().st_mtime > _ABANDONED_AFTER
    except FileNotFoundError:
        return False
