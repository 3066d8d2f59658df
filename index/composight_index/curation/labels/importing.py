"""From a table of labels to the gallery's images that it means."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import select

from composight.errors import ImageError, InvalidInputError
from composight.files.table import IMAGE_HEADINGS, locate
from composight.images import read
from composight.vocabulary import Vocabulary
from composight.vocabulary.composition import Instance
from composight.vocabulary.label_table import LabelRow, LabelTable, read_label_table
from composight.vocabulary.label_table.cells import NO
from composight_index.curation.labels.label import check_instances
from composight_index.records import UNFIT_FOR_ID, Failure
from composight_index.storage.database.schema import images
from composight_index.storage.store import Store

_COLUMNS = {"image": (*IMAGE_HEADINGS, "id"), "id": ("id",), "confirmed": ("confirmed",)}


@dataclass(frozen=True, slots=True)
class LabelImport:
    """`guesses` counts the labels whose column `confirmed` was false, and that stay guesses."""

    labelled: int
    guesses: int
    unchanged: int
    failures: tuple[Failure, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Imported:
    id: str
    instances: tuple[Instance, ...]
    confirmed: bool


def read_table(text: str, name: str, vocabulary: Vocabulary) -> LabelTable:
    groups = {name: group.values for name, group in vocabulary.attribute_groups.items()}
    return read_label_table(text, name, groups, _COLUMNS)


def match_rows(
    store: Store, table: LabelTable, vocabulary: Vocabulary, root: Path | None
) -> Iterator[Imported | Failure]:
    """A photo's rows go whole or not at all, since a missing one would deny its object.

    With `root`, a row that names no id may name a file there, which is known by its content.
    """
    by_image: dict[str, list[LabelRow]] = {}
    for row in table.rows:
        by_image.setdefault(row.cells["image"] or f"row {row.number}", []).append(row)
    named = {id for rows in by_image.values() for id in _possible_ids(rows[0].cells)}
    stored = store.images.by_ids(list(named))
    for image, rows in by_image.items():
        ids = [id for id in _possible_ids(rows[0].cells) if id in stored][:1]
        try:
            instances = check_instances(dict.fromkeys(_instances(rows, vocabulary)), vocabulary)
            if not (ids := ids or _with_content(store, root, image)):
                raise InvalidInputError(f"Row {rows[0].number}: the gallery has no such image.")
        except InvalidInputError as error:
            yield Failure(image, str(error))
            continue
        confirmed = all(row.cells.get("confirmed", "").lower() not in NO for row in rows)
        yield from (Imported(id, instances, confirmed) for id in ids)


def _possible_ids(cells: Mapping[str, str]) -> list[str]:
    path = cells["image"].replace("\\", "/").removeprefix("./")
    written = cells["image"], path, cells.get("id", "")
    return [id for id in written if id and not UNFIT_FOR_ID.search(id)]


def _instances(rows: Sequence[LabelRow], vocabulary: Vocabulary) -> Iterator[Instance]:
    for row in rows:
        try:
            if not row.instance:
                raise InvalidInputError(f"{row.fault}.")
            yield from check_instances([row.instance], vocabulary)
        except InvalidInputError as error:
            raise InvalidInputError(f"Row {row.number}: {error}") from error


def _with_content(store: Store, root: Path | None, cell: str) -> list[str]:
    if root:
        with suppress(ImageError):
            sha256 = hashlib.sha256(read(locate(root, cell))).hexdigest()
            equal = select(images.c.id).where(images.c.sha256 == sha256).order_by(images.c.id)
            return [row.id for row in store.database.rows(equal)]
    return []
