"""Stored images: their records and features."""

import hashlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np
from sqlalchemy import bindparam, or_, select

from composight.arrays import Floats
from composight.errors import ConflictError, InvalidInputError, NotFoundError, StorageError
from composight_index.records import (
    MAX_PAGE,
    Failure,
    ImageRecord,
    Merge,
    Metadata,
    Order,
    Page,
    PutResult,
    check_id,
    check_range,
    merge_patch,
)
from composight_index.storage.database.schema import features, images, labels
from composight_index.storage.database.transactions import AnyRow, Database, Write
from composight_index.storage.files.local_files import Files, image_name
from composight_index.storage.tables import absences, image_rows
from composight_index.storage.tables.contents import Contents
from composight_index.storage.tables.image_batch import ImageBatch, NewImage
from composight_index.storage.tables.image_rows import (
    BY_ID,
    BY_IDS,
    RECORDS,
    no_such_image,
    record_of,
    to_record,
)
from composight_index.storage.tables.job_table import waiting_under
from composight_index.storage.tables.metadata_changes import apply_patches

__all__ = ["RECORDS", "ImageTable", "NewImage", "no_such_image", "pack", "to_record", "unpack"]

_BY_KEYS = f"{RECORDS} WHERE {images.c.key} IN "
_FEATURES = select(features.c.sha256, features.c.vector).where(
    features.c.fingerprint == bindparam("fingerprint"),
    features.c.sha256.in_(bindparam("hashes", expanding=True)),
)


def unpack(vectors: Sequence[bytes]) -> Floats:
    """[N, F] from at least one stored feature vector."""
    return np.frombuffer(b"".join(vectors), "<f2").reshape(len(vectors), -1).astype(np.float32)


def pack(vector: Floats) -> bytes:
    return vector.astype("<f2").tobytes()


class ImageTable:
    def __init__(self, database: Database, files: Files, contents: Contents) -> None:
        self._database = database
        self._files = files
        self._contents = contents

    def row(self, id: str) -> AnyRow:
        if not (rows := self._database.rows(BY_ID, id=check_id(id))):
            raise no_such_image(id)
        return rows[0]

    def by_keys(self, keys: list[int]) -> dict[int, ImageRecord]:
        """One statement, so no id comes twice however often it is being replaced."""
        places = ",".join([self._database.placeholder] * len(keys))
        rows = self._database.driver_rows(f"{_BY_KEYS}({places})", keys) if keys else ()
        return {row[0]: record_of(row) for row in rows}

    def by_ids(self, ids: Sequence[str]) -> dict[str, ImageRecord]:
        parts = (ids[start : start + MAX_PAGE] for start in range(0, len(ids), MAX_PAGE))
        rows = (row for part in parts for row in self._database.rows(BY_IDS, ids=list(part)))
        return {row.id: to_record(row) for row in rows}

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
        following = None if last is None else str(last.key) if order == "newest" else last.id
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

    def unlabelled(self, limit: int) -> list[str]:
        """The lowest content hashes that have no confirmed label, which are a fair sample."""
        labelled = images.join(labels, labels.c.id == images.c.id)
        confirmed = select(images.c.sha256).select_from(labelled).where(labels.c.confirmed)
        hashes = select(images.c.sha256).where(images.c.sha256.not_in(confirmed.correlate(None)))
        rows = self._database.rows(hashes.distinct().order_by(images.c.sha256).limit(limit))
        return [row.sha256 for row in rows]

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
            return ImageBatch(write, self._contents, embedded).put(batch)

    def update(
        self, patches: Mapping[str, Metadata], merge: Merge = merge_patch
    ) -> Iterator[PutResult]:
        """Lay a patch over the metadata of each id. A result comes once it is durable."""
        rest = iter(patches.items())
        while part := dict(islice(rest, MAX_PAGE)):
            with self._database.writing() as write:
                results = apply_patches(write, part, merge)
            yield from results

    def delete(self, id: str) -> None:
        """With its label and metadata, for good. A full disk does not stop it."""

        def delete(write: Write) -> None:
            queued = waiting_under(write, check_id(id))
            ImageBatch(write, self._contents).supersede(queued)
            if row := write.execute(BY_ID, {"id": id}).first():
                self.remove(write, row)
                absences.forget(write, id)
            elif not queued:
                raise no_such_image(id)

        self._database.write_with_room(delete)
        self._contents.try_sweep()

    def remove(self, write: Write, row: AnyRow) -> None:
        image_rows.delete(write, row)
        write.execute(labels.delete().where(labels.c.id == row.id))
        self._contents.discard(write, row.sha256)


def _key(after: str | None) -> int:
    if after and not (after.isascii() and after.isdecimal() and len(after) < 19):
        raise InvalidInputError("`after` must be the `next` of a page in the same order.")
    return int(after) if after else 2**63 - 1
