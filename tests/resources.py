"""A plugin that settles threads, temporary files and garbage collection before anything loads."""

import gc
import os
import shutil
import tempfile
from pathlib import Path

_MEMORY = Path("/dev/shm")
_ROOM = 6 << 30


def _memory_has_room():
    return (
        os.access(_MEMORY, os.W_OK)
        and shutil.disk_usage(_MEMORY).free > _ROOM
        and not os.statvfs(_MEMORY).f_flag & os.ST_NOEXEC
    )


# The workers share the cores, where the threads of BLAS and torch would mostly spin.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# Galleries sync and delete many small files, which a disk makes them wait for.
if "TMPDIR" not in os.environ and _memory_has_room():
    os.environ["TMPDIR"] = tempfile.tempdir = str(_MEMORY)

# Imports make a million lasting objects, which the collector would otherwise walk again and again.
gc.set_threshold(20_000)


def pytest_collection_finish():
    gc.collect()
    gc.freeze()
