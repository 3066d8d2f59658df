"""Where derived files are cached, and how a folder is written so that no reader sees half of it."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """Everything in here can be made again. The folder may not exist yet."""
    chosen = os.environ.get("COMPOSIGHT_CACHE")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("composight")


@contextmanager
def staged_folder(target: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield an empty folder that becomes `target` if the block succeeds, and vanishes if not."""
    final = Path(target).resolve()
    final.parent.mkdir(parents=True, exist_ok=True)
    # A sibling, because a rename is atomic only within one file system.
    scratch = Path(tempfile.mkdtemp(prefix=f".{final.name}.", dir=final.parent))
    staged, replaced = scratch / "new", scratch / "old"
    try:
        staged.mkdir()
        yield staged
        _flush(staged)
        if final.is_dir():
            final.rename(replaced)
        staged.rename(final)
    finally:
        if replaced.exists() and not final.exists():
            replaced.rename(final)
        shutil.rmtree(scratch, ignore_errors=True)


def _flush(folder: Path) -> None:
    """Without this, a power cut after the rename can leave a folder of empty files."""
    for path in folder.rglob("*"):
        if path.is_file():
            with path.open("rb" if os.name == "posix" else "r+b") as file:
                os.fsync(file.fileno())
