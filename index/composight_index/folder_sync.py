"""Make the gallery match a folder, touching only what changed."""

import os
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile
from pathlib import Path

from composight import images
from composight.errors import ConflictError, NotFoundError
from composight_index.image_table import ImageTable
from composight_index.ingest import Incoming
from composight_index.records import UNFIT_FOR_ID, Failure, Progress, PutResult

_PRUNE_BATCH = 500


@dataclass(frozen=True, slots=True)
class FoundFile:
    """`id` is the path inside the folder. `stamp` changes whenever the file may have."""

    id: str
    path: Path
    size: int
    stamp: str


@dataclass(frozen=True, slots=True)
class Scan:
    """`failures` are the files and subfolders that could not be looked at."""

    files: list[FoundFile] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class SyncReport:
    added: int
    updated: int
    unchanged: int
    removed: int
    failures: tuple[Failure, ...]


def scan_folder(folder: str | os.PathLike[str]) -> Scan:
    """The image files under a folder, in order of name, without hidden ones."""
    scan = Scan()
    try:
        _visit(Path(folder), "", frozenset(), scan)
    except OSError as error:
        raise NotFoundError(
            f"The folder {_as_text(os.fspath(folder))} cannot be read: {error.strerror}."
        ) from error
    return scan


def _visit(folder: Path, prefix: str, above: frozenset[Path], scan: Scan) -> None:
    if (real := folder.resolve()) in above:  # A link that leads back up.
        return
    with os.scandir(folder) as listing:
        entries = sorted((each for each in listing if each.name[0] != "."), key=lambda e: e.name)
    for entry in entries:
        id = prefix + _as_text(entry.name)
        try:
            if entry.is_dir():
                _visit(folder / entry.name, f"{id}/", above | {real}, scan)
            elif entry.name[entry.name.rfind(".") :].lower() in images.EXTENSIONS:
                status = entry.stat()
                # ctime too, since a tool that rewrites a photo may put its old mtime back.
                stamp = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
                scan.files.append(FoundFile(id, folder / entry.name, status.st_size, stamp))
            elif entry.is_symlink():
                entry.stat()  # Raises for a link to a drive that is not mounted.
        except OSError as error:
            scan.failures.append(Failure(id, f"It cannot be read: {error.strerror}."))


def _as_text(name: str) -> str:
    """Bytes that are not UTF-8, and control characters, become escapes such as \\xff."""
    text = os.fsencode(name).decode(errors="backslashreplace")
    return UNFIT_FOR_ID.sub(lambda found: f"\\x{ord(found[0]):02x}", text)


def sync_folder(
    table: ImageTable,
    ingest: Callable[[Iterable[Incoming]], Iterator[PutResult]],
    folder: Path,
    on_progress: Progress | None,
    stop: threading.Event,
) -> SyncReport:
    source = _as_text(os.path.realpath(folder))
    known = table.stamps(source)
    scan = scan_folder(folder)
    if known and not scan.files:
        raise ConflictError(
            f"{source} holds no images, but {len(known):,} came from it. Nothing was removed: "
            "mount the folder, or delete those images by id."
        )
    changed = [file for file in scan.files if known.get(file.id) != file.stamp]
    incoming = (
        Incoming(file.id, file.size, partial(images.read, file.path), None, source, file.stamp)
        for file in takewhile(lambda _: not stop.is_set(), changed)
    )
    counts = Counter[str](unchanged=len(scan.files) - len(changed))
    failures = list(scan.failures)
    if on_progress:
        on_progress("indexing", 0, len(changed))
    for done, result in enumerate(ingest(incoming) if changed else (), 1):
        counts[result.status] += 1
        if result.error:
            failures.append(Failure(result.id, str(result.error)))
        if on_progress:
            on_progress("indexing", done, len(changed))
    unseen = tuple(f"{failure.id}/" for failure in scan.failures)
    absent = known.keys() - {file.id for file in scan.files}
    gone = [] if stop.is_set() else sorted(id for id in absent if not f"{id}/".startswith(unseen))
    removed = sum(
        table.prune(source, {id: known[id] for id in gone[start : start + _PRUNE_BATCH]})
        for start in range(0, len(gone), _PRUNE_BATCH)
    )
    return SyncReport(
        counts["added"], counts["updated"], counts["unchanged"], removed, tuple(failures)
    )
