"""Writes a result file whole, and never over a file that Composight did not write."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from composight.errors import InvalidInputError, StorageError
from composight.files.folders import scratch_folder, sync_file

_OPENING_BYTES = 1 << 16


def check_output(path: Path, opening: str) -> None:
    """`opening` is a regular expression for how an earlier result of the same kind begins."""
    if path.is_dir():
        raise InvalidInputError(f"{path} is a folder; name a file to write.")
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(_OPENING_BYTES)
        if start and not re.match(opening.encode(), start, re.DOTALL):
            raise not_a_result(path)


def not_a_result(path: Path) -> InvalidInputError:
    return InvalidInputError(
        f"{path} exists and is not an earlier result of this command. "
        "Name another file, or delete that one."
    )


@contextmanager
def output_file(path: Path, opening: str) -> Iterator[TextIO]:
    """UTF-8 text that takes the place of `path` if the block succeeds."""
    check_output(path, opening)
    with output_path(path) as place:
        with place.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            yield file
        check_output(path, opening)


@contextmanager
def output_path(path: Path) -> Iterator[Path]:
    """Where to write a file that takes the place of `path` if the block succeeds."""
    try:
        if path.exists() and not path.is_file():  # A pipe or a device, such as /dev/stdout.
            yield path
            return
        final = path.resolve()
        with scratch_folder(final) as scratch:
            yield scratch / "file"
            sync_file(scratch / "file")
            (scratch / "file").replace(final)
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror}.") from error
