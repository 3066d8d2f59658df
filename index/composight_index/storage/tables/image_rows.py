"""The rows of `images`: how one reads as a record, and the only statements that change them."""

import json
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import bindparam, select

from composight.errors import NotFoundError
from composight.vocabulary.composition import Composition
from composight_index.records import ImageLabel, ImageRecord
from composight_index.storage.database.schema import images, labels
from composight_index.storage.database.transactions import AnyRow, Write

RECORDS = select(images, labels.c.attributes, labels.c.object, labels.c.confirmed).select_from(
    images.outerjoin(labels, labels.c.id == images.c.id)
)
"""The rows that `to_record` takes."""
BY_ID = RECORDS.where(images.c.id == bindparam("id"))
BY_IDS = RECORDS.where(images.c.id.in_(bindparam("ids", expanding=True)))
_KEY = select(images.c.key).where(images.c.id == bindparam("id"))
_CHANGE = images.update().where(images.c.key == bindparam("own"))


def to_record(row: AnyRow) -> ImageRecord:
    """From a row that begins with the columns of `images`. Only one of RECORDS has the label."""
    labelled = row._fields[-3:] == ("attributes", "object", "confirmed")
    return record_of(row if labelled else (*row, None, None, None))


def record_of(values: Sequence[Any]) -> ImageRecord:
    """From the values of a row of RECORDS, as the driver gives them."""
    _, id, sha256, media_type, width, height, size, metadata, source, _, added = values[:11]
    attributes, object, confirmed = values[-3:]
    when, label = datetime.fromtimestamp(added, UTC), None
    if object is not None:
        label = ImageLabel(Composition(tuple(json.loads(attributes)), object), bool(confirmed))
    return ImageRecord(
        id, sha256, media_type, width, height, size, json.loads(metadata), source, when, label
    )


def no_such_image(id: str) -> NotFoundError:
    return NotFoundError(f"The gallery has no image with the id {id!r}.")


def by_ids(write: Write, ids: Collection[str]) -> dict[str, AnyRow]:
    return {row[1]: row for row in write.execute(BY_IDS, {"ids": list(ids)}).all()}


def insert(write: Write, rows: Sequence[Mapping[str, Any]]) -> None:
    """Each row has every column but the key."""
    if rows:
        write.state.images += len(rows)
        write.execute(images.insert(), [{**row, "key": write.number()} for row in rows])


def renew(write: Write, key: int, row: Mapping[str, Any]) -> None:
    """Give an image other content, and so a new key."""
    write.execute(_CHANGE, {**row, "key": write.number(key), "own": key})


def revise(write: Write, metadata: Mapping[int, str]) -> None:
    """Give the images of these keys other metadata. They keep their keys, and so their vectors."""
    for key in metadata:
        write.revise(key)
    if metadata:
        write.execute(_CHANGE, [{"own": key, "metadata": new} for key, new in metadata.items()])


def reassign(write: Write, id: str, source: str | None, stamp: str | None) -> None:
    """Where an image came from plays no part in a search, so this write has no number."""
    write.execute(images.update().where(images.c.id == id), {"source": source, "stamp": stamp})


def note_label(write: Write, id: str) -> None:
    """Number a change to this image's label, so that the indexes follow it."""
    write.revise(write.execute(_KEY, {"id": id}).scalar_one())


def delete(write: Write, row: AnyRow) -> None:
    write.number(row.key)
    write.state.images -= 1
    write.execute(images.delete().where(images.c.key == row.key))
