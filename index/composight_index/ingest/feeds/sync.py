"""Make the gallery match a feed: its photos as a folder's would be, and then their metadata."""

import threading
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from composight.errors import NotFoundError
from composight.progress import Progress
from composight_index.ingest.feeds.reading import Feed
from composight_index.ingest.folder_scan import FoundFile, Scan, source_name
from composight_index.ingest.folder_sync import Ingest, SyncReport, follow_move, sync_files
from composight_index.ingest.pipeline import Incoming
from composight_index.records import MAX_PAGE, Failure, PutResult, set_fields
from composight_index.storage.store import Store
from composight_index.storage.tables.sources import folder_of, is_feed


def sync_feed(
    store: Store,
    ingest: Ingest,
    feed: Feed,
    on_progress: Progress | None,
    *,
    moved_from: Path | None = None,
    partial: bool = False,
) -> SyncReport:
    """A `partial` feed removes no image, and no field that it has no column for."""
    table, source = store.folders, source_name(feed.path)
    scan = _scan(feed, Path(folder_of(source)))
    earlier = follow_move(table, source, scan, moved_from)
    fields, others = table.feed_fields(source)
    # Recorded first, so that a run which is cut short leaves no field unaccounted for.
    table.record_feed(source, fields := fields.union(feed.fields))
    dropped = set() if partial else fields - others - set(feed.fields)
    cleared = dict.fromkeys((*feed.fields, *dropped))
    patches = {id: cleared | values for id, values in feed.metadata.items()}
    written: dict[str, str] = {}

    def add(incoming: Iterable[Incoming]) -> Iterator[PutResult]:
        for result in ingest(replace(each, fields=patches[each.id]) for each in incoming):
            written[result.id] = result.status
            yield result

    report = sync_files(table, add, source, scan, on_progress, threading.Event(), not partial)
    failures = {each.id: each for each in report.failures if each.id in patches}
    counts = Counter[str]()
    # A price holds even if its photo cannot be read today.
    for done, result in enumerate(store.images.update(patches, set_fields), 1):
        if result.error:
            if not (result.id in failures and isinstance(result.error, NotFoundError)):
                failures[result.id] = Failure(result.id, str(result.error))
        elif written.get(result.id) in ("added", "updated"):
            counts[written[result.id]] += 1
        elif result.status == "updated" or result.id not in failures:
            counts[result.status] += 1
        if on_progress and (done % MAX_PAGE == 0 or done == len(patches)):
            on_progress("updating metadata", done, len(patches))
    if not partial and not feed.failures:
        table.record_feed(source, feed.fields)
    return replace(
        report,
        added=counts["added"],
        updated=counts["updated"],
        unchanged=counts["unchanged"],
        failures=(*(each for each in feed.failures if each.id not in patches), *failures.values()),
        moved_from=earlier,
        notes=(*feed.notes, *(() if partial else _owner_notes(store, source, patches))),
    )


def _scan(feed: Feed, root: Path) -> Scan:
    scan = Scan(failures=list(feed.failures))
    for id in feed.metadata:
        path = root / id
        try:
            scan.files.append(FoundFile.of(id, path, path.stat()))
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            scan.failures.append(Failure(id, f"The file cannot be read: {cause}."))
    return scan


def _owner_notes(store: Store, source: str, listed: Collection[str]) -> Iterator[str]:
    for other in store.folders.neighbours(source):
        if count := sum(id in listed for id in store.folders.stamps(other)):
            yield (
                f"{count:,} of these photos came from the {'feed' if is_feed(other) else 'folder'} "
                f"{other}, which decides when they are removed. If this feed takes its place, "
                "name that one with --moved-from."
            )
