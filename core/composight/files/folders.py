"""Where derived files are cached, and how a folder is written so that no reader sees half of it."""

import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs
from filelock import FileLock

from composight.errors import ConflictError

# Not hidden, so that whoever looks can see what a killed process has left.
_SCRATCH = re.compile(r"(.*)\.composight-[0-9a-f]{8}\.unfinished", re.DOTALL)


def cache_folder() -> Path:
    """Everything in here can be made again. The folder may not exist yet."""
    chosen = os.environ.get("COMPOSIGHT_CACHE")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("composight")


def check_empty(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ConflictError(f"{folder} is in use. Name a new or empty folder.")


@contextmanager
def scratch_folder(beside: Path) -> Iterator[Path]:
    """A folder that goes when the block ends or, after a kill, when its next sibling is made."""
    beside.parent.mkdir(parents=True, exist_ok=True)
    remove_abandoned(beside.parent)
    scratch = beside.with_name(f"{beside.name}.composight-{secrets.token_hex(4)}.unfinished")
    try:
        with FileLock(scratch / "lock"):
            yield scratch
    finally:
        _remove(scratch, beside)


@contextmanager
def staged_folder(
    target: str | os.PathLike[str], *, check: Callable[[Path], None] | None = None
) -> Iterator[Path]:
    """Yield an empty folder that becomes `target` if the block succeeds, and vanishes if not.

    `check` raises if `target` must not be replaced. It is asked before the block and after it.
    """
    final = Path(target).resolve()
    if check:
        check(Path(target))
    # A sibling, because a rename is atomic only within one file system.
    with scratch_folder(final) as scratch:
        staged = scratch / "new"
        staged.mkdir()
        yield staged
        _flush(staged)
        if check:
            check(Path(target))
        if final.is_dir():
            final.rename(scratch / "old")
        staged.rename(final)
        sync_folder(final.parent)


def remove_abandoned(parent: Path) -> None:
    """Remove the scratch folders whose processes have died."""
    for path in parent.glob("*.unfinished"):
        if named := _SCRATCH.fullmatch(path.name):
            # In use, or another user's.
            with suppress(OSError), FileLock(path / "lock", timeout=0):
                _remove(path, path.with_name(named[1]))


def sync_file(path: Path) -> None:
    with path.open("rb" if os.name == "posix" else "r+b") as file:
        os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    """A new name survives a power cut only once its folder is flushed."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _remove(scratch: Path, final: Path) -> None:
    between_renames = (scratch / "old").exists() and (scratch / "new").exists()
    if between_renames and not final.exists():
        (scratch / "old").rename(final)
    shutil.rmtree(scratch, ignore_errors=True)


def _flush(folder: Path) -> None:
    """Without this, a power cut after the rename can leave a folder of empty files."""
    for path in (folder, *folder.rglob("*")):
        if path.is_dir():
            sync_folder(path)
        elif path.is_file():
            sync_file(path)
