"""The labels and metadata of files that a scan no longer finds, kept for their content's return.

A record stays after it is claimed. If a copy of the photo claimed it while the original's drive
was away, the original still gets it back.
"""

import json
import time
from pathlib import PurePosixPath
from typing import Any

from sqlalchemy import ColumnElement, exists, select

from composight_index.records import NO_METADATA
from composight_index.storage.database.schema import absent, arrivals, images, labels
from composight_index.storage.database.transactions import AnyRow, Write
from composight_index.storage.tables import image_rows

KEPT_DAYS = 365
_BATCH = 500
_NOBODY = ""  # As a successor: one that has left in its turn, and has a record of its own.
_NEWEST_FIRST = select(absent).order_by(absent.c.since.desc())


def record(write: Write, image: AnyRow) -> bool:
    """Keep what was entered for an image whose file has gone or changed. False if nothing was."""
    own = absent.c.sha256 == image.sha256
    write.execute(absent.delete().where(own, absent.c.id == image.id))
    write.execute(
        absent.update().where(own, absent.c.successor == image.id).values(successor=_NOBODY)
    )
    label = _label(write, image.id)
    if label is None and image.metadata == NO_METADATA:
        return False
    row = {name: getattr(image, name) for name in ("id", "sha256", "source", "metadata")}
    row |= {"label": label and json.dumps(label), "since": time.time(), "offered": False}
    write.execute(absent.insert(), row)
    return True


def claim(write: Write, id: str, sha256: str, source: str | None, *, new: bool) -> str:
    """Label an id that has just been given this content, and return the metadata that is due.

    `new` says that the id had no image.
    """
    if source and write.execute(select(exists().where(images.c.sha256 == sha256))).scalar():
        write.execute(arrivals.delete().where(arrivals.c.id == id))
        write.execute(arrivals.insert(), {"id": id, "source": source})
    found = write.execute(_NEWEST_FIRST.where(absent.c.sha256 == sha256)).all()
    fitting = [each for each in found if each.id == id or each.successor is None]
    if fitting:
        best = min(fitting, key=lambda e: (e.successor is not None, *_distance(e.id, id)))
        _set_label(write, id, best.label)
        if best.successor is None:
            write.execute(absent.update().where(*_same(best)).values(successor=id))
        return str(best.metadata)
    if new and source:  # The file was edited while it was away.
        own = absent.c.id == id, absent.c.source == source, absent.c.successor.is_(None)
        if before := write.execute(_NEWEST_FIRST.where(*own)).first():
            _set_label(write, id, before.label, confirmed=False, reviewed=False)
            return str(before.metadata)
    return NO_METADATA


def offer(source: str, write: Write) -> bool:
    """Offer some of a folder's new records to images of their content. False when none is left.

    An id that has just arrived is the file's new name, and takes all. An older copy of the
    photo takes only what it lacks.
    """
    new = write.execute(
        select(absent).where(~absent.c.offered, absent.c.source == source).limit(_BATCH)
    ).all()
    for each in new:
        changes: dict[str, Any] = {"offered": True}
        if each.successor is None and (twin := _twin(write, each)):
            _pass_on(write, each, twin)
            changes["successor"] = twin.id if twin.arrived else None
        write.execute(absent.update().where(*_same(each)).values(changes))
    return len(new) == _BATCH


def end_scan(source: str, write: Write) -> None:
    write.execute(arrivals.delete().where(arrivals.c.source == source))
    write.execute(absent.delete().where(absent.c.since < time.time() - KEPT_DAYS * 86_400))


def forget(write: Write, id: str) -> None:
    write.execute(absent.delete().where(absent.c.id == id))


def _twin(write: Write, gone: AnyRow) -> AnyRow | None:
    taken = exists().where(absent.c.sha256 == gone.sha256, absent.c.successor == images.c.id)
    arrived = exists().where(arrivals.c.id == images.c.id).label("arrived")
    twins = select(images, arrived).where(images.c.sha256 == gone.sha256, ~taken)
    found = write.execute(twins.order_by(images.c.key.desc())).all()
    return min(found, key=lambda e: (not e.arrived, *_distance(e.id, gone.id)), default=None)


def _pass_on(write: Write, gone: AnyRow, twin: AnyRow) -> None:
    if gone.label:
        own, offered = _label(write, twin.id), json.loads(gone.label)
        if (
            own is None
            or offered["confirmed"] > own["confirmed"]
            or (twin.arrived and _standing(offered) >= _standing(own))
        ):
            write.revise(twin.key)
            _set_label(write, twin.id, gone.label)
    if gone.metadata not in (NO_METADATA, twin.metadata) and (
        twin.arrived or twin.metadata == NO_METADATA
    ):
        image_rows.revise(write, {twin.key: gone.metadata})


def _standing(label: dict[str, Any]) -> tuple[bool, float]:
    return label["confirmed"], label["updated"]


def _distance(one: str, other: str) -> tuple[bool, bool]:
    """Tells equal photos apart: by their ids, and then by their names without the folders."""
    return one != other, PurePosixPath(one).name != PurePosixPath(other).name


def _same(row: AnyRow) -> tuple[ColumnElement[bool], ...]:
    return absent.c.id == row.id, absent.c.sha256 == row.sha256


def _label(write: Write, id: str) -> dict[str, Any] | None:
    row = write.execute(select(labels).where(labels.c.id == id)).mappings().first()
    return None if row is None else dict(row)


def _set_label(write: Write, id: str, label: str | None, **changes: bool) -> None:
    if label:
        write.execute(labels.delete().where(labels.c.id == id))
        write.execute(labels.insert(), json.loads(label) | changes | {"id": id})
