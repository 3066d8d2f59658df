"""Finds the photos under a folder."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Self

from composight import images
from composight.errors import NotFoundError
from composight.files.system_files import is_system_name
from composight_index.records import UNFIT_FOR_ID, Failure
from composight_index.storage.tables.sources import is_feed

_RAW = "3fr arw cr2 cr3 crw dcr dng erf gpr iiq k25 kdc mef mos mrw nef nrw orf pef raf raw rw2 rwl"
_OTHERS = "sr2 srf srw x3f bpg dds eps exr hdr ico j2k jp2 jpf jpx jxl jxr mpo pbm pcx pgm pnm ppm"
_EDITORS = "psb psd qoi svg tga wdp xcf"
UNSUPPORTED = frozenset(f".{name}" for name in f"{_RAW} {_OTHERS} {_EDITORS}".split())
"""The extensions of pictures that the decoder does not read."""


@dataclass(frozen=True, slots=True)
class FoundFile:
    """`id` is the path inside the folder. `stamp` changes whenever the file may have."""

    id: str
    path: Path
    size: int
    stamp: str

    @classmethod
    def of(cls, id: str, path: Path, status: os.stat_result) -> Self:
        # ctime too, since a tool that rewrites a photo may put its old mtime back.
        stamp = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
        return cls(id, path, status.st_size, stamp)


@dataclass(frozen=True, slots=True)
class Scan:
    """`failures` are the files and subfolders that could not be looked at.

    `unsupported` counts the pictures of other formats, by extension.
    """

    files: list[FoundFile] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    unsupported: Counter[str] = field(default_factory=Counter)


def scan_folder(folder: str | os.PathLike[str], exclude: Sequence[str] = ()) -> Scan:
    """The image files under a folder, in order of name, without hidden ones or a system's own.

    A pattern of `exclude` with a slash is for a path inside the folder, and any other for a name.
    """
    scan, patterns = Scan(), [each.rstrip("/") for each in exclude]
    try:
        _visit(Path(folder), "", frozenset(), patterns, scan)
    except OSError as error:
        raise NotFoundError(
            f"The folder {as_text(os.fspath(folder))} cannot be read: {error.strerror}."
        ) from error
    return scan


def as_text(name: str) -> str:
    """Bytes that are not UTF-8, and control characters, become escapes such as \\xff."""
    text = os.fsencode(name).decode(errors="backslashreplace")
    return UNFIT_FOR_ID.sub(lambda found: f"\\x{ord(found[0]):02x}", text)


def source_name(folder: str | os.PathLike[str]) -> str:
    """What the records of its images call a folder, or a feed."""
    if is_feed((path := Path(folder)).name):  # It may be a link to the latest export.
        return as_text(os.fspath(Path(os.path.realpath(path.parent), path.name)))
    return as_text(os.path.realpath(folder))


def _visit(
    folder: Path, prefix: str, above: frozenset[Path], exclude: Sequence[str], scan: Scan
) -> None:
    if (real := folder.resolve()) in above:  # A link that leads back up.
        return
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    for entry in entries:
        id = prefix + as_text(entry.name)
        if is_system_name(entry.name, real.name) or _is_excluded(id, exclude):
            continue
        extension = entry.name[entry.name.rfind(".") :].lower()
        try:
            if entry.is_dir():
                _visit(folder / entry.name, f"{id}/", above | {real}, exclude, scan)
            elif extension in images.EXTENSIONS:
                scan.files.append(FoundFile.of(id, folder / entry.name, entry.stat()))
            elif extension in UNSUPPORTED:
                scan.unsupported[extension] += 1
            elif entry.is_symlink():
                entry.stat()  # Raises for a link to a drive that is not mounted.
        except OSError as error:
            scan.failures.append(Failure(id, f"It cannot be read: {error.strerror}."))


def _is_excluded(id: str, patterns: Sequence[str]) -> bool:
    for pattern in patterns:
        text = id if "/" in pattern else id.rpartition("/")[2]
        plain = pattern.removeprefix("./").removeprefix("/")
        # As typed too, since the brackets of a name such as "[old]" would read as a set.
        if text == plain or fnmatchcase(text, plain):
            return True
    return False
