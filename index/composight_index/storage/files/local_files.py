"""Where images, thumbnails and models lie, and the kind that is a local folder."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Protocol

from composight.errors import StorageError, StorageFullError, UnavailableError
from composight.files.cached_copies import copy_or_link
from composight.files.folders import staged_folder, sync_folder

PARTIAL_FILES = f".{'[0-9a-f]' * 16}.partial"


class Files(Protocol):
    """Names are ours, never a user's. A write is whole and durable, or did not happen."""

    def write(self, name: str, data: bytes) -> None: ...

    def read(self, name: str) -> bytes | None: ...

    def exists(self, name: str) -> bool: ...

    def delete(self, name: str) -> None:
        """A missing file is no error."""

    def publish(self, name: str, folder: Path) -> None:
        """Keep a copy of a folder, unless there is one of this name."""

    def unpublish(self, name: str) -> None:
        """A missing folder is no error."""

    def forget(self, name: str) -> None:
        """Drop this machine's download of a published folder, if it has one."""

    def fetch(self, name: str) -> Path | None:
        """A published folder, on this machine."""

    def check(self) -> None:
        """Raise if the files cannot be reached."""


def image_name(sha256: str) -> str:
    return f"images/{sha256[:2]}/{sha256}"


def thumbnail_name(sha256: str) -> str:
    return f"thumbnails/{sha256[:2]}/{sha256}"


@contextmanager
def disk_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise StorageFullError(f"The disk of {path} is full. Free some space.") from error
        raise StorageError(f"{path} cannot be used: {error.strerror or error}.") from error


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path`, durably, if the block succeeds."""
    _make_folder(path.parent)
    partial = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    sync_folder(path.parent)


def remove_partial_files(root: Path) -> None:
    """Of writers that were killed. No other may be at work."""
    for folder in (root, *root.glob("images/??")):
        for path in folder.glob(PARTIAL_FILES):
            path.unlink()


class LocalFiles:
    def __init__(self, root: Path) -> None:
        self._root = root

    def write(self, name: str, data: bytes) -> None:
        self.check()
        with disk_errors(self._root), replacing(self._root / name) as file:
            file.write(data)

    def read(self, name: str) -> bytes | None:
        with disk_errors(self._root):
            try:
                return (self._root / name).read_bytes()
            except FileNotFoundError:
                self.check()
                return None

    def exists(self, name: str) -> bool:
        with disk_errors(self._root):
            return (self._root / name).exists()

    def delete(self, name: str) -> None:
        self.check()
        with disk_errors(self._root):
            (self._root / name).unlink(missing_ok=True)

    def publish(self, name: str, folder: Path) -> None:
        if self.exists(name):
            return
        with disk_errors(self._root), staged_folder(self._root / name) as staged:
            for path in folder_files(folder):
                (staged / path).parent.mkdir(parents=True, exist_ok=True)
                copy_or_link(folder / path, staged / path)

    def unpublish(self, name: str) -> None:
        self.check()
        with disk_errors(self._root), suppress(FileNotFoundError):
            shutil.rmtree(self._root / name)

    def forget(self, name: str) -> None:
        pass

    def fetch(self, name: str) -> Path | None:
        return self._root / name if self.exists(name) else None

    def check(self) -> None:
        if not self._root.is_dir():
            raise UnavailableError(f"The folder {self._root} is not available. Is it mounted?")


def folder_files(folder: Path) -> list[Path]:
    """Relative paths. Links are followed: a model's backbone may be one."""
    return sorted(
        Path(parent, name).relative_to(folder)
        for parent, _, names in os.walk(folder, followlinks=True)
        for name in names
    )


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        sync_folder(folder.parent)
