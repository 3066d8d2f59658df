"""Changes to the metadata of images, which touch no file and no features."""

import json
from collections.abc import Mapping
from dataclasses import replace

from sqlalchemy import select

from composight.errors import ComposightError, ConflictError, InvalidInputError
from composight_index.records import (
    Merge,
    Metadata,
    PutResult,
    check_id,
    dump_metadata,
)
from composight_index.storage.database.schema import waiting
from composight_index.storage.database.transactions import AnyRow, Write
from composight_index.storage.tables import image_rows


def apply_patches(write: Write, patches: Mapping[str, Metadata], merge: Merge) -> list[PutResult]:
    """A result for each id, in order. A bad patch fails alone."""
    ids = [id for id in patches if _is_fit(id)]
    stored = image_rows.by_ids(write, ids)
    queued: dict[str, list[AnyRow]] = {}
    for row in write.execute(select(waiting).where(waiting.c.id.in_(ids))):
        queued.setdefault(row.id, []).append(row)
    results, revised = [], {}
    for id, patch in patches.items():
        try:
            if (old := stored.get(id)) is None:
                raise _missing(id, waits=id in queued)
            record = image_rows.to_record(old)
            text = dump_metadata(merge(record.metadata, patch))
            if id in queued:
                _patch_queued(write, queued[id], patch, merge)
        except ComposightError as error:
            results.append(PutResult(id, "failed", error=error))
            continue
        if text == old.metadata:
            results.append(PutResult(id, "unchanged", record))
        else:
            revised[old.key] = text
            results.append(PutResult(id, "updated", replace(record, metadata=json.loads(text))))
    image_rows.revise(write, revised)
    return results


def _patch_queued(write: Write, queued: list[AnyRow], patch: Metadata, merge: Merge) -> None:
    """An upload that was accepted before the change must not undo it when its turn comes."""
    patched = {
        row.ticket: dump_metadata(merge(json.loads(row.metadata), patch))
        for row in queued
        if row.metadata
    }
    for ticket, text in patched.items():
        write.execute(waiting.update().where(waiting.c.ticket == ticket), {"metadata": text})


def _missing(id: str, *, waits: bool) -> ComposightError:
    if waits:
        return ConflictError(f"The image {id!r} still waits in a job. Try again when it is added.")
    return image_rows.no_such_image(check_id(id))


def _is_fit(id: str) -> bool:
    try:
        check_id(id)
    except InvalidInputError:
        return False
    return True
