"""Stored images: their records, features and files, kept in step.

A file is written before the record that names it, and deleted after the last one has gone.
"""

import hashlib
import json
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from typing import Any

import numpy as np
from sqlalchemy import bindparam, exists, select, union

from composight.arrays import Floats
from composight.errors import ConflictError, NotFoundError, StorageError
from composight.images import ImageInfo
from composight_index.database import AnyRow, Database, Write
from composight_index.files import Files, image_name, thumbnail_name
from composight_index.job_table import settle, waiting_under
from composight_index.records import MAX_PAGE, ImageRecord, Page, PutResult, check_id, check_range
from composight_index.schema import features, garbage, images, labels, waiting

_SWEEP_BATCH = 64
_WRITERS = 8
_BY_ID = select(images).where(images.c.id == bindparam("id"))
_BY_KEYS = select(images).where(images.c.key.in_(bindparam("keys", expanding=True)))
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


def to_record(row: AnyRow) -> ImageRecord:
    _, id, sha256, media_type, width, height, size, metadata, source, _, added = row[:11]
    when = datetime.fromtimestamp(added, UTC)
    return ImageRecord(
        id, sha256, media_type, width, height, size, json.loads(metadata), source, when
    )


def unpack(vectors: Sequence[bytes]) -> Floats:
    """[N, F] from at least one stored feature vector."""
    return np.frombuffer(b"".join(vectors), "<f2").reshape(len(vectors), -1).astype(np.float32)


def pack(vector: Floats) -> bytes:
    return vector.astype("<f2").tobytes()


def no_such_image(id: str) -> NotFoundError:
    return NotFoundError(f"The gallery has no image with the id {id!r}.")


class ImageTable:
    def __init__(self, database: Database, files: Files) -> None:
        self._database = database
        self._files = files

    def row(self, id: str) -> AnyRow:
        if not (rows := self._database.rows(_BY_ID, id=check_id(id))):
            raise no_such_image(id)
        return rows[0]

    def by_keys(self, keys: list[int]) -> dict[int, ImageRecord]:
        """One statement, so no id comes twice however often it is being replaced."""
        return {row[0]: to_record(row) for row in self._database.rows(_BY_KEYS, keys=keys)}

    def page(self, after: str | None, limit: int) -> Page[ImageRecord]:
        check_range("limit", limit, 1, MAX_PAGE)
        later = select(images).where(images.c.id > (check_id(after) if after else ""))
        rows = self._database.rows(later.order_by(images.c.id).limit(limit + 1))
        items = tuple(map(to_record, rows[:limit]))
        return Page(items, items[-1].id if len(rows) > limit else None)

    def stamps(self, source: str) -> dict[str, str]:
        statement = select(images.c.id, images.c.stamp).where(images.c.source == source)
        return {row[0]: row[1] for row in self._database.rows(statement)}

    def read(self, id: str, sha256: str) -> bytes:
        data = self._files.read(image_name(sha256))
        if data is not None and hashlib.sha256(data).hexdigest() == sha256:
            return data
        if self.row(id).sha256 != sha256:
            raise ConflictError(f"The image {id!r} was replaced while it was read. Try again.")
        raise StorageError(
            f"The stored file of {id!r} is missing or damaged. Put the image again, or delete it."
        )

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
        self, batch: Sequence[NewImage], fingerprint: str, vectors: Mapping[str, bytes]
    ) -> list[PutResult]:
        # The file of a job's image was stored when the job was accepted.
        with self.storing({new.sha256: new.data for new in batch if not new.ticket}) as write:
            self.add_features(write, fingerprint, vectors)
            return [self._put_in_turn(write, image, image.sha256 in vectors) for image in batch]

    @contextmanager
    def storing(self, contents: Mapping[str, bytes]) -> Iterator[Write]:
        """A write during which these files, given by their hashes, are in the store."""

        def store(sha256: str) -> None:
            self._files.write(image_name(sha256), contents[sha256])

        with ThreadPoolExecutor(_WRITERS, "store") as pool:
            sweeps = self._database.state().sweeps
            list(pool.map(store, contents))
            with self._database.writing() as write:
                # A sweep, finished or cut short, may have taken a file since we wrote it.
                if write.state.sweeps != sweeps or write.execute(select(garbage).limit(1)).first():
                    there = pool.map(self._files.exists, map(image_name, contents))
                    for sha256, found in zip(contents, there, strict=True):
                        if not found:
                            store(sha256)
                yield write

    def _put_in_turn(self, write: Write, image: NewImage, embedded: bool) -> PutResult:
        """An upload takes the place of the earlier ones of its id that still wait in jobs."""
        queued = [] if image.source else waiting_under(write, image.id)
        if image.ticket and all(row.ticket != image.ticket for row in queued):
            self.discard(write, image.sha256)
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
            self.discard(write, row.sha256)

    def _put(self, write: Write, image: NewImage, embedded: bool) -> PutResult:
        old = write.execute(_BY_ID, {"id": image.id}).first()
        same = old is not None and old.sha256 == image.sha256
        if old and not same and image.source not in (None, old.source):
            self.discard(write, image.sha256)
            error = ConflictError(
                f"Its id is taken by a different image from {old.source or 'an upload'}. "
                "Rename the file, or delete that image."
            )
            return PutResult(image.id, "failed", error=error)
        metadata = image.metadata or (old.metadata if old else "{}")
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
            row = write.execute(images.insert().returning(images), {"id": image.id, **values}).one()
            return PutResult(image.id, "added", to_record(row))
        renew = images.update().where(images.c.key == old.key).values(values)
        row = write.execute(renew.returning(images)).one()
        if not same:
            self.discard(write, old.sha256)
            # The label was given to other pixels: keep it, as a guess.
            own = labels.update().where(labels.c.id == image.id)
            write.execute(own.values(confirmed=False, reviewed=False))
        return PutResult(image.id, "unchanged" if unchanged else "updated", to_record(row))

    def delete(self, id: str) -> None:
        with self._database.writing() as write:
            self._supersede(write, queued := waiting_under(write, check_id(id)))
            if row := write.execute(_BY_ID, {"id": id}).first():
                self._delete(write, row)
            elif not queued:
                raise no_such_image(id)

    def prune(self, source: str, stamps: Mapping[str, str]) -> int:
        """Delete those of these images that still are as the scan knew them, and count them."""
        with self._database.writing() as write:
            found = write.execute(select(images).where(images.c.id.in_(stamps))).all()
            rows = [row for row in found if (row.source, row.stamp) == (source, stamps[row.id])]
            for row in rows:
                # A renamed file has been added under its new id by now, and its label follows it.
                twins = select(images.c.id).where(
                    images.c.sha256 == row.sha256, ~exists().where(labels.c.id == images.c.id)
                )
                if twin := write.execute(twins.order_by(images.c.key.desc()).limit(1)).scalar():
                    write.execute(labels.update().where(labels.c.id == row.id).values(id=twin))
                self._delete(write, row)
        return len(rows)

    def _delete(self, write: Write, row: AnyRow) -> None:
        write.number(row.key)
        write.state.images -= 1
        write.execute(images.delete().where(images.c.key == row.key))
        write.execute(labels.delete().where(labels.c.id == row.id))
        self.discard(write, row.sha256)

    def discard(self, write: Write, sha256: str) -> None:
        write.execute(self._database.insert_if_absent(garbage), {"sha256": sha256})

    def sweep(self) -> None:
        """Delete the files and features that no image uses. Waits its turn during a backup."""
        some = select(garbage.c.sha256).limit(_SWEEP_BATCH)
        with suppress(TimeoutError):
            while self._database.rows(some):
                with self._database.exclusive("sweep", 0), self._database.writing() as write:
                    hashes = set(write.execute(some).scalars())
                    used = (
                        select(t.c.sha256).where(t.c.sha256.in_(hashes)) for t in (images, waiting)
                    )
                    unused = hashes - set(write.execute(union(*used)).scalars())
                    for sha256 in unused:
                        self._files.delete(image_name(sha256))
                        self._files.delete(thumbnail_name(sha256))
                    write.execute(features.delete().where(features.c.sha256.in_(unused)))
                    write.execute(garbage.delete().where(garbage.c.sha256.in_(hashes)))
                    write.state.sweeps += 1
