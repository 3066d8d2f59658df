"""Copies of model files, which take no room where the file is the cache's own."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from composight.files.folders import cache_folder


def is_cached(path: Path) -> bool:
    ours = (cache_folder().resolve() / name for name in ("backbones", "models"))
    return any(map(path.resolve().is_relative_to, ours))


def copy_or_link(source: Path, target: Path) -> None:
    """For a `target` that is never written to: a write to a linked file changes all its names.

    The cache only ever replaces its files. A user's file might be edited, so it is copied.
    """
    if is_cached(source):
        with suppress(OSError):  # Another file system, or one without links.
            os.link(source.resolve(), target)
            return
    shutil.copyfile(source, target)
