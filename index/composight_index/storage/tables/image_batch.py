"""How the images of one transaction take their ids: new ones together, and the others in turn."""

import json
import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import select

from composight.errors import ConflictError, InvalidInputError
from composight.images import ImageInfo
from composight_index.records import (
    NO_METADATA,
    IdTakenError,
    Metadata,
    PutResult,
    SameImageError,
    dump_metadata,
    set_fields,
)
from composight_index.storage.database.schema import absent, images, labels, waiting
from composight_index.storage.database.transactions import AnyRow, Write
from composight_index.storage.tables import absences, image_rows, sources
from composight_index.storage.tables.contents import Contents
from composight_index.storage.tables.image_rows import BY_ID, to_record
from composight_index.storage.tables.job_table import settle, settle_added, waiting_under


@dataclass(frozen=True, slots=True)
class NewImage:
    """An image that has been checked. `metadata` is JSON, or None to keep what the id had.

    A feed's `fields` are laid over whichever it is. Without `replace`, an id that is in use fails.
    """

    id: str
    data: bytes
    sha256: str
    info: ImageInfo
    metadata: str | None = None
    source: str | None = None
    stamp: str | None = None
    ticket: int | None = None
    replace: bool = True
    fields: Metadata | None = None


class ImageBatch:
    """`embedded` has the hashes whose features this transaction stores."""

    def __init__(self, write: Write, contents: Contents, embedded: Collection[str] = ()) -> None:
        self._write = write
        self._contents = contents
        self._embedded = embedded

    def put(self, batch: Sequence[NewImage]) -> list[PutResult]:
        results: list[PutResult] = []
        run: list[NewImage] = []
        for image, unrelated in zip(batch, self._unrelated(batch), strict=True):
            if unrelated:
                run.append(unrelated)
            else:
                results += [*self._add(run), self._put_in_turn(image)]
                run = []
        return results + self._add(run)

    def supersede(self, queued: Sequence[AnyRow]) -> None:
        for row in queued:
            settle(self._write, row.ticket, "superseded")
            self._contents.discard(self._write, row.sha256)

    def _unrelated(self, batch: Sequence[NewImage]) -> list[NewImage | None]:
        """The images whose ids and contents nothing else names, and None for each other."""
        ids, hashes = [each.id for each in batch], [each.sha256 for each in batch]
        used_ids, used_hashes, queued = set[str](), set[str](), defaultdict(list)
        for table in (images, absent):
            for column, given, used in (
                (table.c.id, ids, used_ids),
                (table.c.sha256, hashes, used_hashes),
            ):
                used.update(self._write.execute(select(column).where(column.in_(given))).scalars())
        for row in self._write.execute(select(waiting).where(waiting.c.id.in_(ids))):
            queued[row.id].append(row)
        found: list[NewImage | None] = []
        for image in batch:
            own = queued.get(image.id, [])
            in_line = [row.ticket for row in own] == ([image.ticket] if image.ticket else [])
            if in_line and image.id not in used_ids and image.sha256 not in used_hashes:
                found.append(replace(image, metadata=own[0].metadata) if own else image)
            else:
                found.append(None)
            used_ids.add(image.id)
            used_hashes.add(image.sha256)
        return found

    def _add(self, run: Sequence[NewImage]) -> list[PutResult]:
        if not run:
            return []
        rows = [_row(each, _with_fields(each, each.metadata or NO_METADATA)) for each in run]
        image_rows.insert(self._write, rows)
        settle_added(self._write, [each.ticket for each in run if each.ticket])
        stored = image_rows.by_ids(self._write, [each.id for each in run])
        return [PutResult(each.id, "added", to_record(stored[each.id])) for each in run]

    def _put_in_turn(self, image: NewImage) -> PutResult:
        """An upload takes the place of the earlier ones of its id that still wait in jobs."""
        old = self._write.execute(BY_ID, {"id": image.id}).first()
        if old and (error := _refusal(old, image)):
            self._contents.discard(self._write, image.sha256)
            return PutResult(image.id, "failed", error=error)
        queued = [] if image.source else waiting_under(self._write, image.id)
        if image.ticket:
            if not (own := [row for row in queued if row.ticket == image.ticket]):
                self._contents.discard(self._write, image.sha256)
                return PutResult(image.id, "unchanged")
            image = replace(image, metadata=own[0].metadata)  # It may have been patched since.
        earlier = [row for row in queued if not image.ticket or row.ticket < image.ticket]
        for row in reversed(earlier):
            image = replace(image, metadata=image.metadata or row.metadata)
        self.supersede(earlier)
        result = self._put(old, image)
        if image.ticket:
            settle(self._write, image.ticket, result.status)
        return result

    def _put(self, old: AnyRow | None, image: NewImage) -> PutResult:
        write, same = self._write, old is not None and old.sha256 == image.sha256
        metadata = old.metadata if old else NO_METADATA
        if not same:
            metadata = _succeed(write, old, image) or metadata
        metadata = _with_fields(image, image.metadata or metadata)
        if old and (same or image.source):
            source = sources.owner(old.source, image.source)
            image = replace(image, source=source, stamp=(source and image.stamp) or old.stamp)
        # Known content is embedded only if its file was damaged, which kept it out of the index.
        indexed = same and image.sha256 not in self._embedded
        if old is None:
            image_rows.insert(write, [_row(image, metadata)])
        elif indexed:
            image_rows.reassign(write, image.id, image.source, image.stamp)
            image_rows.revise(write, {} if metadata == old.metadata else {old.key: metadata})
        else:
            image_rows.renew(write, old.key, _row(image, metadata))
            if not same:
                self._contents.discard(write, old.sha256)
        record = to_record(write.execute(BY_ID, {"id": image.id}).one())
        if old is None:
            return PutResult(image.id, "added", record)
        unchanged = indexed and metadata == old.metadata
        return PutResult(image.id, "unchanged" if unchanged else "updated", record)


def _row(image: NewImage, metadata: str) -> dict[str, Any]:
    return {
        "id": image.id,
        "sha256": image.sha256,
        "media_type": image.info.media_type,
        "width": image.info.width,
        "height": image.info.height,
        "size": len(image.data),
        "metadata": metadata,
        "source": image.source,
        "stamp": image.stamp,
        "added": time.time(),
    }


def _with_fields(image: NewImage, metadata: str) -> str:
    if image.fields is None:
        return metadata
    try:
        return dump_metadata(set_fields(json.loads(metadata), image.fields))
    except InvalidInputError:  # The feed's pass over the metadata reports it.
        return metadata


def _succeed(write: Write, old: AnyRow | None, image: NewImage) -> str | None:
    """Settles the label of an id that gets new content. Returns any metadata that comes with it."""
    if old:
        if image.source:
            absences.record(write, old)
        # The label was given to other pixels: keep it, as a guess.
        own = labels.update().where(labels.c.id == image.id)
        write.execute(own.values(confirmed=False, reviewed=False))
    due = absences.claim(write, image.id, image.sha256, image.source, new=old is None)
    keeps_its_own = old is not None and not image.source and old.metadata != NO_METADATA
    return None if due == NO_METADATA or keeps_its_own else due


def _refusal(old: AnyRow, image: NewImage) -> ConflictError | None:
    same = old.sha256 == image.sha256
    if not image.replace:
        if same:
            return SameImageError(f"The gallery has this very file as {old.id!r} already.")
        return IdTakenError(f"The gallery has a different image with the id {old.id!r}.")
    if same or image.source is None or sources.share_files(old.source, image.source):
        return None
    moved = " If this is that one, moved, index it with --moved-from." if old.source else ""
    return ConflictError(
        f"Its id is taken by a different image from {old.source or 'an upload'}. "
        f"Rename the file, or remove that image.{moved}"
    )
