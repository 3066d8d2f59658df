"""Images on their way to the server: one form of them, or a whole folder."""

import json
import os
import re
import secrets
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from composight_client._system_files import is_system_name
from composight_client.errors import (
    InvalidInputError,
    TooLargeError,
    UnsupportedImageError,
)

ImageSource = str | os.PathLike[str] | bytes | IO[bytes]
"""A path, the bytes of an image file, or a file opened in binary mode."""

Progress = Callable[[int, int], None]

EXTENSIONS = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".hif", ".jfif", ".jpe", ".jpeg", ".jpg"}
    | {".png", ".tif", ".tiff", ".webp"}
)
_FAULTS_OF_ONE_FILE = InvalidInputError, TooLargeError, UnsupportedImageError, OSError, UnicodeError


def encode_form(images: Mapping[str, ImageSource], fields: Mapping[str, Any]) -> tuple[str, bytes]:
    """The content type and the body. httpx would turn a quote in a file's name into `%22`."""
    boundary = secrets.token_hex(16)
    parts = [(f'name="{name}"', json.dumps(value).encode()) for name, value in fields.items()]
    for id, source in images.items():
        if re.search(r"[\r\n]", id):
            raise ValueError(f"The id {id!r} holds a line break.")
        name = re.sub(r'["\\]', r"\\\g<0>", id)
        parts.append((f'name="image"; filename="{name}"', _read(source)))
    body = b"".join(
        f"--{boundary}\r\nContent-Disposition: form-data; {names}\r\n\r\n".encode() + data + b"\r\n"
        for names, data in parts
    )
    return f"multipart/form-data; boundary={boundary}", body + f"--{boundary}--\r\n".encode()


def _read(source: ImageSource) -> bytes:
    if isinstance(source, str | os.PathLike):
        return Path(source).read_bytes()
    return source if isinstance(source, bytes | bytearray | memoryview) else source.read()


@dataclass(frozen=True)
class FolderReport:
    """The ids that are now in the gallery, and why each of the others is not."""

    uploaded: list[str] = field(default_factory=list)
    failed: dict[str, Exception] = field(default_factory=dict)


class FolderUpload:
    """Hands a folder's files to any number of senders, and counts what becomes of them."""

    def __init__(
        self, folder: str | os.PathLike[str], prefix: str, on_progress: Progress | None
    ) -> None:
        self.report = FolderReport()
        os.scandir(folder).close()  # Raises for a folder that is missing or cannot be read.
        self._left = list(self._find(Path(folder), prefix, frozenset()))[::-1]
        self._total = len(self._left) + len(self.report.failed)
        self._on_progress = on_progress
        self._lock = threading.Lock()

    def take(self) -> tuple[str, Path] | None:
        with self._lock:
            return self._left.pop() if self._left else None

    def stop(self) -> None:
        with self._lock:
            self._left.clear()

    @contextmanager
    def sending(self, id: str) -> Iterator[None]:
        """A bad file fails alone. An error that the other files would meet too ends the upload."""
        try:
            yield
        except _FAULTS_OF_ONE_FILE as error:
            # Its traceback would keep the file's bytes in memory.
            self._record(id, error.with_traceback(None))
        except BaseException:
            self.stop()
            raise
        else:
            self._record(id, None)

    def _record(self, id: str, error: Exception | None) -> None:
        with self._lock:
            if error:
                self.report.failed[id] = error
            else:
                self.report.uploaded.append(id)
            if self._on_progress:
                self._on_progress(len(self.report.uploaded) + len(self.report.failed), self._total)

    def _find(
        self, folder: Path, prefix: str, above: frozenset[Path]
    ) -> Iterator[tuple[str, Path]]:
        if (real := folder.resolve()) in above:  # A link back up.
            return
        try:
            for path in sorted(folder.iterdir()):
                if is_system_name(path.name, real.name):
                    continue
                if path.is_dir():
                    yield from self._find(path, f"{prefix}{path.name}/", above | {real})
                elif path.suffix.lower() in EXTENSIONS:
                    yield prefix + path.name, path
        except OSError as error:
            self.report.failed[prefix] = error
