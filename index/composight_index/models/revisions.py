"""Carries metadata, confirmed labels and removals from the database into a filter index."""

import json

import numpy as np
from sqlalchemy import and_, select

from composight.vocabulary.composition import Composition
from composight_index.engines.filtering.filter_index import Compositions, Entered, FilterIndex
from composight_index.storage.database.schema import changes, images, labels
from composight_index.storage.database.transactions import AnyRow, Database, Mark

_WRITES = 8192
_ENTERED = (
    select(images.c.key, images.c.sha256, images.c.metadata)
    .add_columns(labels.c.attributes, labels.c.object, labels.c.instances)
    .outerjoin(labels, and_(labels.c.id == images.c.id, labels.c.confirmed))
)


def follow_step(database: Database, filters: FilterIndex, head: Mark) -> None:
    """Apply some of the writes up to `head`, whose images must all have their rows by now."""
    after = filters.mark.sequence
    last = min(after + _WRITES, head.sequence)
    own = select(changes.c.revised, changes.c.retired).where(
        changes.c.sequence.between(after + 1, last),
        changes.c.revised.is_not(None) | changes.c.retired.is_not(None),
    )
    changed = database.rows(own)
    rows = database.rows(_ENTERED.where(images.c.key.between(after + 1, last)))
    # The database has the latest state, so an image that was entered in this step has had its turn.
    if revised := list({key for key, _ in changed if key and key <= after}):
        rows += database.rows(_ENTERED.where(images.c.key.in_(revised)))
    rows.sort(key=lambda row: row[0])
    filters.enter([Entered(row[0], row[1], row[2], _label(row)) for row in rows])
    filters.hide(np.array([key for _, key in changed if key], np.int64))
    filters.mark = head if last == head.sequence else database.mark_at(last) or Mark()


def _label(row: AnyRow) -> Compositions:
    attributes, object, instances = row[3:]
    if instances:
        return tuple(
            Composition(tuple(e["attributes"]), e["object"]) for e in json.loads(instances)
        )
    return (Composition(tuple(json.loads(attributes)), object),) if object else ()
