"""Disk space that is set aside, since deleting a record takes room before it gives any back."""

import os
import shutil
import threading
from contextlib import suppress
from pathlib import Path

RESERVE_BYTES = 8 << 20
_STEP = 128 << 10


class Reserve:
    """A file of up to RESERVE_BYTES, or a sixteenth of a small disk."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._changing = threading.Lock()

    def fill(self) -> None:
        """Raises OSError if there is no room even for half of it."""
        disk = shutil.disk_usage(self._path.parent)
        whole = min(RESERVE_BYTES, disk.total // 16)
        # Space that a user has just freed is theirs to use first.
        wanted = whole if disk.free > 2 * whole else whole // 2
        with self._changing:
            if (lacking := wanted - self._size()) > 0:
                noise = os.urandom(_STEP)  # Some file systems store zeros in no space.
                with self._path.open("ab") as file:
                    file.writelines([noise] * -(-lacking // _STEP))

    def release(self) -> bool:
        """A little at a time, as other programs may take whatever is free. False if it is spent."""
        with self._changing:
            if size := self._size():
                os.truncate(self._path, max(size - _STEP, 0))
            return bool(size)

    def _size(self) -> int:
        with suppress(FileNotFoundError):
            return self._path.stat().st_size
        return 0
