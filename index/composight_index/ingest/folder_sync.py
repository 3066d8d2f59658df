"""Make the gallery match a folder, touching only what changed."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate, takewhile
from pathlib import Path

from composight import images
from composight.errors import ConflictError, NotFoundError
from composight.progress import Progress
from composight_index.ingest.folder_moves import has_moved
from composight_index.ingest.folder_scan import Scan, scan_folder, source_name
from composight_index.ingest.pipeline import Incoming
from composight_index.records import Failure, PutResult
from composight_index.storage.tables.folder_table import FolderTable
from composight_index.storage.tables.sources import folder_of, may_be_one

Ingest = Callable[[Iterable[Incoming]], Iterator[PutResult]]


@dataclass(frozen=True, slots=True)
class SyncReport:
    """`kept` counts the removed images whose labels or metadata wait for their return.

    `unsupported` counts the pictures of other formats, by extension. `moved_from` has the paths
    that the folder was found to have had. `notes` say what was doubtful in a feed.
    """

    added: int
    updated: int
    unchanged: int
    removed: int
    failures: tuple[Failure, ...]
    kept: int = 0
    unsupported: Mapping[str, int] = field(default_factory=dict)
    moved_from: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def sync_folder(
    table: FolderTable,
    ingest: Ingest,
    folder: Path,
    on_progress: Progress | None,
    stop: threading.Event,
    exclude: Sequence[str] = (),
    moved_from: Path | None = None,
) -> SyncReport:
    source, scan = source_name(folder), scan_folder(folder, exclude)
    if not scan.files and ((known := table.stamps(source)) or moved_from):
        raise ConflictError(
            f"{source} holds no images, but {len(known):,} came from it. Nothing was removed: "
            "mount the folder, or remove them with `composight remove --folder`."
        )
    earlier = follow_move(table, source, scan, moved_from)
    return replace(sync_files(table, ingest, source, scan, on_progress, stop), moved_from=earlier)


def sync_files(
    table: FolderTable,
    ingest: Ingest,
    source: str,
    scan: Scan,
    on_progress: Progress | None,
    stop: threading.Event,
    remove: bool = True,
) -> SyncReport:
    known = table.stamps(source)
    seen = dict(known)
    for other in table.neighbours(source):
        seen |= table.stamps(other)
    changed = [file for file in scan.files if seen.get(file.id) != file.stamp]
    # Files that return go first, so that no equal photo claims their labels before them.
    returning = table.absent_ids() if changed else set()
    changed.sort(key=lambda file: file.id not in returning)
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
    gone = _gone(known, scan) if remove else {}
    removed, kept = (0, 0) if stop.is_set() else table.prune(source, gone)
    return SyncReport(
        added=counts["added"],
        updated=counts["updated"],
        unchanged=counts["unchanged"],
        removed=removed,
        failures=tuple(failures),
        kept=kept,
        unsupported=dict(scan.unsupported.most_common()),
    )


def follow_move(table: FolderTable, source: str, scan: Scan, named: Path | None) -> tuple[str, ...]:
    """Hand `source` the images of the paths that it has had, and return those."""
    if earlier := _earlier_paths(table, source, scan, named):
        table.move(earlier, source)
    return earlier


def _earlier_paths(
    table: FolderTable, source: str, scan: Scan, named: Path | None
) -> tuple[str, ...]:
    if not (others := [each for each in table.sources() if each != source]) and named is None:
        return ()
    known = table.stamps(source)
    if named is None:
        new = [file for file in scan.files if file.id not in known]
        alike = [each for each in others if new and may_be_one(each, source)]
        return tuple(each for each in alike if has_moved(folder_of(each), table.images(each), new))
    if source_name(named) in others:
        return (source_name(named),)
    if known:  # As when the same command is run again.
        return ()
    raise NotFoundError(f"No image came from {source_name(named)}. {table.describe_sources()}")


def _gone(known: Mapping[str, str], scan: Scan) -> dict[str, str]:
    """What lies at or under a path that could not be looked at may well be there."""
    unseen = {failure.id for failure in scan.failures}
    lacking = known.keys() - {file.id for file in scan.files}
    return {
        id: known[id]
        for id in sorted(lacking)
        if unseen.isdisjoint(accumulate(id.split("/"), "{}/{}".format))
    }
