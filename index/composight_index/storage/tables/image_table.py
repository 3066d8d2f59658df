"""Stored images: their records and features."""

import hashlib
import json
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from typing import Any

import numpy as np
from sqlalchemy import bindparam, or_, select

from composight.arrays import Floats
from composight.errors import ConflictError, InvalidInputError, NotFoundError, StorageError
from composight.images import ImageInfo
from composight.vocabulary.composition import Composition
from composight_index.records import (
    MAX_PAGE,
    NO_METADATA,
    Failure,
    IdTakenError,
    ImageLabel,
    ImageRecord,
    Order,
    Page,
    PutResult,
    SameImageError,
    check_id,
    check_range,
)
from composight_index.storage.database.schema import features, images, labels
from composight_index.storage.database.transactions import AnyRow, Database, Write
from composight_index.storage.files.local_files import Files, image_name
from composight_index.storage.tables import absences
from composight_index.storage.tables.contents import Contents
from composight_index.storage.tables.job_table import settle, waiting_under

RECORDS = select(images, labels.c.attributes, labels.c.object, labels.c.confirmed).select_from(
    images.outerjoin(labels, labels.c.id == images.c.id)
)
"""The rows that `to_record` takes."""
_BY_ID = RECORDS.where(images.c.id == bindparam("id"))
_BY_KEYS = RECORDS.where(images.c.key.in_(bindparam("keys", expanding=True)))
_FEATURES = select(features.c.sha256, features.c.vector).where(
    features.c.fingerprint == bindparam("fingerprint"),
    features.c.sha256.in_(bindparam("hashes", expanding=True)),
)


@dataclass(frozen=True, slots=True)
class NewImage:
    """An image that has been checked. `metadata` is JSON, or None to keep what the id had."""

    id: str
    data: bytes
    sha256: str
    info: ImageInfo
    metadata: str | None = None
    source: str | None = None
    stamp: str | None = None
    ticket: int | None = None
    replace: bool = True


def to_record(row: AnyRow) -> ImageRecord:
    """From a row that begins with the columns of `images`. Only one of RECORDS has the label."""
    _, id, sha256, media_type, width, height, size, metadata, source, _, added = row[:11]
    when = datetime.fromtimestamp(added, UTC)
    label = None
    if row._fields[-3:] == ("attributes", "object", "confirmed") and row[-2] is not None:
        label = ImageLabel(Composition(tuple(json.loads(row[-3])), row[-2]), row[-1])
    return ImageRecord(
        id, sha256, media_type, width, height, size, json.loads(metadata), source, when, label
    )


def unpack(vectors: Sequence[bytes]) -> Floats:
    """[N, F] from at least one stored feature vector."""
    return np.frombuffer(b"".join(vectors), "<f2").reshape(len(vectors), -1).astype(np.float32)


def pack(vector: Floats) -> bytes:
    return vector.astype("<f2").tobytes()


def no_such_image(id: str) -> NotFoundError:
    return NotFoundError(f"The gallery has no image with the id {id!r}.")


class ImageTable:
    def __init__(self, database: Database, files: Files, contents: Contents) -> None:
        self._database = database
        self._files = files
        self._contents = contents

    def row(self, id: str) -> AnyRow:
        if not (rows := self._database.rows(_BY_ID, id=check_id(id))):
            raise no_such_image(id)
        return rows[0]

    def by_keys(self, keys: list[int]) -> dict[int, ImageRecord]:
        """One statement, so no id comes twice however often it is being replaced."""
        return {row[0]: to_record(row) for row in self._database.rows(_BY_KEYS, keys=keys)}

    def page(
        self, after: str | None, limit: int, order: Order = "id", name: str | None = None
    ) -> Page[ImageRecord]:
        check_range("limit", limit, 1, MAX_PAGE)
        if order == "newest":
            chosen = RECORDS.where(images.c.key < _key(after)).order_by(images.c.key.desc())
        else:
            later = images.c.id > (check_id(after) if after else "")
            chosen = RECORDS.where(later).order_by(images.c.id)
        if name:
            # The databases fold the case of ASCII alone, so other letters are tried both ways.
            forms = {check_id(name), name.lower(), name.upper(), name.title()}
            found = (images.c.id.icontains(each, autoescape=True) for each in sorted(forms))
            chosen = chosen.where(or_(*found))
        rows = self._database.rows(chosen.limit(limit + 1))
        last = rows[limit - 1] if len(rows) > limit else None
        following = last and (str(last.key) if order == "newest" else last.id)
        return Page(tuple(map(to_record, rows[:limit])), following)

    def content(self, sha256: str) -> bytes | None:
        """None if the file is missing or damaged."""
        data = self._files.read(image_name(sha256))
        return data if data is not None and hashlib.sha256(data).hexdigest() == sha256 else None

    def read(self, id: str, sha256: str) -> bytes:
        if (data := self.content(sha256)) is not None:
            return data
        if self.row(id).sha256 != sha256:
            raise ConflictError(f"The image {id!r} was replaced while it was read. Try again.")
        raise StorageError(
            f"The stored file of {id!r} is missing or damaged. Put the image again (if it is "
            "from a folder: touch the file, and index), or delete it."
        )

    def faults(self, limit: int | None = None) -> Iterator[Failure]:
        """The images whose files are of no use, among all or among a sample of that size."""
        # Hashes are in no order that has to do with the pictures.
        some = select(images.c.id, images.c.sha256).order_by(images.c.sha256).limit(limit)
        for id, sha256 in self._database.rows(some):
            try:
                with suppress(NotFoundError, ConflictError):  # Changed since they were listed.
                    self.read(id, sha256)
            except StorageError as error:
                yield Failure(id, str(error))

    def features(self, fingerprint: str, hashes: Collection[str]) -> dict[str, bytes]:
        rows = self._database.rows(_FEATURES, fingerprint=fingerprint, hashes=list(hashes))
        return {row[0]: row[1] for row in rows}

    def add_features(self, write: Write, fingerprint: str, vectors: Mapping[str, bytes]) -> None:
        rows = [
            {"sha256": sha256, "fingerprint": fingerprint, "vector": vector}
            for sha256, vector in vectors.items()
        ]
        if rows:
            write.execute(self._database.insert_if_absent(features), rows)

    def put(
        self, batch: Sequence[NewImage], extracted: Mapping[str, Mapping[str, bytes]]
    ) -> list[PutResult]:
        """`extracted` has new features, by fingerprint and content hash."""
        # The file of a job's image was stored when the job was accepted.
        files = {new.sha256: new.data for new in batch if not new.ticket}
        with self._contents.storing(files) as write:
            for fingerprint, vectors in extracted.items():
                self.add_features(write, fingerprint, vectors)
            embedded = set[str]().union(*extracted.values())
            return [self._put_in_turn(write, image, image.sha256 in embedded) for image in batch]

    def _put_in_turn(self, write: Write, image: NewImage, embedded: bool) -> PutResult:
        """An upload takes the place of the earlier ones of its id that still wait in jobs."""
        if not image.replace and (old := write.execute(_BY_ID, {"id": image.id}).first()):
            self._contents.discard(write, image.sha256)
            return PutResult(image.id, "failed", error=id_taken(old, image.sha256))
        queued = [] if image.source else waiting_under(write, image.id)
        if image.ticket and all(row.ticket != image.ticket for row in queued):
            self._contents.discard(write, image.sha256)
            return PutResult(image.id, "unchanged")
        earlier = [row for row in queued if not image.ticket or row.ticket < image.ticket]
        for row in reversed(earlier):
            image = replace(image, metadata=image.metadata or row.metadata)
        self._supersede(write, earlier)
        result = self._put(write, image, embedded)
        if image.ticket:
            settle(write, image.ticket, result.status)
        return result

    def _supersede(self, write: Write, queued: Sequence[AnyRow]) -> None:
        for row in queued:
            settle(write, row.ticket, "superseded")
            self._contents.discard(write, row.sha256)

    def _put(self, write: Write, image: NewImage, embedded: bool) -> PutResult:
        old = write.execute(_BY_ID, {"id": image.id}).first()
        same = old is not None and old.sha256 == image.sha256
        if old and not same and image.source not in (None, old.source):
            self._contents.discard(write, image.sha256)
            return PutResult(image.id, "failed", error=_taken(old.source))
        metadata = old.metadata if old else NO_METADATA
        if not same:
            metadata = _succeed(write, old, image) or metadata
        metadata = image.metadata or metadata
        source, stamp = image.source, image.stamp
        # An upload stays one, so that no scan prunes it; a file that is put again stays a file.
        if old and same and None in (old.source, source):
            source, stamp = old.source, old.stamp
        # Known content is embedded only if its file was damaged, which kept it out of the index.
        unchanged = old is not None and same and metadata == old.metadata and not embedded
        values: dict[str, Any] = {"source": source, "stamp": stamp}
        if not unchanged:
            values |= asdict(image.info) | {
                "key": write.number(old.key if old else None),
                "sha256": image.sha256,
                "size": len(image.data),
                "metadata": metadata,
                "added": time.time(),
            }
        if old is None:
            write.state.images += 1
            write.execute(images.insert(), {"id": image.id, **values})
        else:
            write.execute(images.update().where(images.c.key == old.key).values(values))
        row = write.execute(_BY_ID, {"id": image.id}).one()
        if old is None:
            return PutResult(image.id, "added", to_record(row))
        if not same:
            self._contents.discard(write, old.sha256)
        return PutResult(image.id, "unchanged" if unchanged else "updated", to_record(row))

    def delete(self, id: str) -> None:
        """With its label and metadata, for good. A full disk does not stop it."""

        def delete(write: Write) -> None:
            self._supersede(write, queued := waiting_under(write, check_id(id)))
            if row := write.execute(_BY_ID, {"id": id}).first():
                self.remove(write, row)
                absences.forget(write, id)
            elif not queued:
                raise no_such_image(id)

        self._database.write_with_room(delete)
        self._contents.try_sweep()

    def remove(self, write: Write, row: AnyRow) -> None:
        write.number(row.key)
        write.state.images -= 1
        write.execute(images.delete().where(images.c.key == row.key))
        write.execute(labels.delete().where(labels.c.id == row.id))
        self._contents.discard(write, row.sha256)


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


def id_taken(old: AnyRow, sha256: str) -> IdTakenError:
    if old.sha256 == sha256:
        return SameImageError(f"The gallery has this very file as {old.id!r} already.")
    return IdTakenError(f"The gallery has a different image with the id {old.id!r}.")


def _key(after: str | None) -> int:
    if after and not (after.isascii() and after.isdecimal() and len(after) < 19):
        raise InvalidInputError("`after` must be the `next` of a page in the same order.")
    return int(after) if after else 2**63 - 1


def _taken(source: str | None) -> ConflictError:
    moved = " If this folder is that one, moved, index it with --moved-from." if source else ""
    return ConflictError(
        f"Its id is taken by a different image from {source or 'an upload'}. "
        f"Rename the file, or remove that image.{moved}"
    )
