"""The gallery's images: adding, reading and removing them."""

import os
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import cast

from composight import images
from composight.errors import StorageError, StorageFullError, UnavailableError
from composight.model.encoder import Encode, ImageEncoder
from composight.model.regions.features import Regions
from composight.progress import Progress
from composight.recognition.object_finder import Region
from composight_index.ingest.feeds.reading import Feed, read_feed
from composight_index.ingest.feeds.sync import sync_feed
from composight_index.ingest.folder_sync import SyncReport, sync_folder
from composight_index.ingest.pipeline import Incoming, ingest
from composight_index.models.active_model import ActiveModel
from composight_index.models.indexer import FOREVER
from composight_index.records import (
    ImageRecord,
    Metadata,
    Order,
    Page,
    PutResult,
    StoredFile,
    Upload,
)
from composight_index.storage.files.local_files import thumbnail_name
from composight_index.storage.store import Store
from composight_index.storage.tables.image_table import to_record, unpack


class Images:
    """A method that writes returns once the write is durable, and any later search finds it."""

    def __init__(self, store: Store, active: ActiveModel, encode: Encode) -> None:
        self._store = store
        self._active = active
        self._encode = encode

    def __call__(self, *, after: str | None = None, limit: int = 100) -> Page[ImageRecord]:
        """The same as `page`."""
        return self.page(after=after, limit=limit)

    def count(self) -> int:
        return self._store.database.state().images

    def put(
        self,
        id: str,
        data: images.ImageSource,
        metadata: Metadata | None = None,
        *,
        replace: bool = True,
    ) -> PutResult:
        """Without `replace`, an id that is in use raises `IdTakenError`."""
        [result] = self.add_many([Upload(id, images.as_bytes(data), metadata, replace)])
        if result.error:
            raise result.error
        return result

    def add_many(self, uploads: Sequence[Upload]) -> list[PutResult]:
        """A bad image fails alone. So do those that an engine fails after others were stored."""
        incoming = (
            Incoming(u.id, len(u.data), partial(bytes, u.data), u.metadata, replace=u.replace)
            for u in uploads
        )
        results: list[PutResult] = []
        try:
            results.extend(self._ingest(self._encode, incoming))
        except (StorageError, UnavailableError) as error:
            if not any(result.image for result in results):
                raise
            results += [PutResult(u.id, "failed", error=error) for u in uploads[len(results) :]]
        if any(result.status == "updated" for result in results):
            self._store.contents.try_sweep()
        if any(result.image for result in results):
            self._catch_up("Images may be stored all the same; sending them again is harmless.")
        return results

    def update(self, id: str, metadata: Metadata) -> ImageRecord:
        """Change the fields that `metadata` names, and no others. None removes a field."""
        [result] = self.update_many({id: metadata})
        if result.error:
            raise result.error
        return cast(ImageRecord, result.image)

    def update_many(self, metadata_by_id: Mapping[str, Metadata]) -> list[PutResult]:
        """`update` for many images, each of which fails alone."""
        results = list(self._store.images.update(metadata_by_id))
        if any(result.status == "updated" for result in results):
            self._catch_up("The changes are stored all the same; sending them again is harmless.")
        return results

    def sync(
        self,
        folder: str | os.PathLike[str],
        *,
        on_progress: Progress | None = None,
        stop: threading.Event | None = None,
        exclude: Sequence[str] = (),
        moved_from: Path | None = None,
    ) -> SyncReport:
        """Add, update and remove what changed in a folder. Setting `stop` ends it early.

        `exclude` is as for `scan_folder`. `moved_from` is the path that the folder had, for when
        too little of it is unchanged to tell.
        """
        stop = stop or threading.Event()
        report = sync_folder(
            self._store.folders,
            self._ingest_here,
            Path(folder),
            on_progress,
            stop,
            exclude,
            moved_from,
        )
        if not stop.is_set():
            self._store.contents.try_sweep()
            self._active.view.indexer.catch_up(FOREVER)
        return report

    def sync_feed(
        self,
        feed: Feed | str | os.PathLike[str],
        *,
        on_progress: Progress | None = None,
        moved_from: Path | None = None,
        partial: bool = False,
    ) -> SyncReport:
        """Add, update and remove what changed in a feed: a path, or what `read_feed` gave.

        A `partial` one, such as today's new prices, removes no image.
        """
        feed = feed if isinstance(feed, Feed) else read_feed(feed)
        report = sync_feed(
            self._store,
            self._ingest_here,
            feed,
            on_progress,
            moved_from=moved_from,
            partial=partial,
        )
        self._store.contents.try_sweep()
        self._active.view.indexer.catch_up(FOREVER, on_progress)
        return report

    def get(self, id: str) -> ImageRecord:
        return to_record(self._store.images.row(id))

    def page(
        self,
        *,
        after: str | None = None,
        limit: int = 100,
        order: Order = "id",
        name: str | None = None,
    ) -> Page[ImageRecord]:
        """`name` keeps the images whose id holds that text, in any case."""
        return self._store.images.page(after, limit, order, name)

    def delete(self, id: str) -> None:
        self._store.images.delete(id)

    def file(self, id: str) -> StoredFile:
        image = self.get(id)
        return StoredFile(self._store.images.read(id, image.sha256), image.media_type, image.sha256)

    def thumbnail(self, id: str) -> StoredFile:
        """Made when it is first asked for."""
        sha256, files = self.get(id).sha256, self._store.files
        if not (data := files.read(thumbnail_name(sha256))):
            data = images.thumbnail(self._store.images.read(id, sha256))
            with suppress(StorageError):  # A full disk need not stop anyone from looking.
                files.write(thumbnail_name(sha256), data)
        return StoredFile(data, "image/jpeg", sha256)

    def objects(
        self, id: str, *, open_world: bool = False, min_feasibility: float | None = None
    ) -> tuple[Region, ...]:
        """`Recognizer.find_objects` for an image of the gallery, from its stored features."""
        view = self._active.view
        vector, packed = view.indexer.stored(id)
        regions = Regions.unpack([packed]) if packed else None
        return view.recognizer.find_objects(
            unpack([vector])[0], regions, open_world=open_world, min_feasibility=min_feasibility
        )

    def _catch_up(self, advice: str) -> None:
        try:
            with suppress(StorageFullError):  # The write is stored, and the index will catch up.
                self._active.view.indexer.catch_up()
        except UnavailableError as error:
            raise UnavailableError(f"{error} {advice}") from error

    def _ingest_here(self, incoming: Iterable[Incoming]) -> Iterator[PutResult]:
        """Not through the queue of uploads, which a scan would fill."""
        return self._ingest(ImageEncoder.encode, incoming)

    def _ingest(self, encode: Encode, incoming: Iterable[Incoming]) -> Iterator[PutResult]:
        return ingest(self._store.images, lambda: self._active.view.model, encode, incoming)
