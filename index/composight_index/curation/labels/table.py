"""Setting, reading and listing a gallery's labels."""

import json
import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sqlalchemy import func, select

from composight.arrays import Floats
from composight.errors import ConflictError, NotFoundError
from composight.files.table import read_text
from composight.progress import Progress
from composight.recognition.recognizer import Recognizer
from composight.vocabulary.composition import Instance
from composight_index.curation.labels.export import Export, write_dataset
from composight_index.curation.labels.importing import Imported, LabelImport, match_rows, read_table
from composight_index.curation.labels.label import (
    NO_LABEL,
    Label,
    check_instances,
    corrected,
    to_columns,
    to_label,
)
from composight_index.curation.labels.queue import LabelQueue, LabelTask
from composight_index.records import MAX_PAGE, Failure, Page, check_id, check_range
from composight_index.storage.database.schema import features, images, labels
from composight_index.storage.database.transactions import Write
from composight_index.storage.store import Store
from composight_index.storage.tables.image_rows import note_label
from composight_index.storage.tables.image_table import no_such_image, unpack

_IMPORTED_AT_ONCE = 250
_LABELLED = labels.join(images, labels.c.id == images.c.id)


@dataclass(frozen=True, slots=True)
class LabelCounts:
    images: int
    labelled: int
    confirmed: int
    reviewed: int


class Labels:
    def __init__(self, store: Store, recognizer: Callable[[], Recognizer]) -> None:
        self._store = store
        self._database = store.database
        self._recognizer = recognizer
        self._queue = LabelQueue(store)

    def set(
        self,
        id: str,
        attributes: Iterable[str],
        object: str,
        *,
        confirmed: bool = True,
        reviewed: bool = False,
        if_version: str | None = None,
        if_sha256: str | None = None,
    ) -> Label:
        """Set the label's first object. A reviewed label counts as confirmed.

        The label keeps its boxes and its other objects. If one of those has this name, it is the
        one that changes, and it moves to the front. With `if_version` or `if_sha256`, it is a
        conflict if the label or the photo is no longer the one that the caller saw.
        """
        composition = self._recognizer().vocabulary.composition(attributes, object)
        with self._database.writing() as write:
            old = _held(write, id, if_version, if_sha256)
            held = old.instances if old else (Instance(composition),)
            return _put(write, id, corrected(held, composition), confirmed, reviewed)

    def set_instances(
        self,
        id: str,
        instances: Iterable[Instance],
        *,
        confirmed: bool = True,
        reviewed: bool = False,
        if_version: str | None = None,
        if_sha256: str | None = None,
    ) -> Label:
        """Label every object of the photo, in place of all that its label held."""
        checked = check_instances(instances, self._recognizer().vocabulary)
        with self._database.writing() as write:
            _held(write, id, if_version, if_sha256)
            return _put(write, id, checked, confirmed, reviewed)

    def import_file(
        self, path: str | os.PathLike[str], *, on_progress: Progress | None = None
    ) -> LabelImport:
        """Label many images from a CSV file, as `train` reads it. A bad row fails alone."""
        return self._import(read_text(Path(path)), str(path), Path(path).parent, on_progress)

    def import_text(self, text: str) -> LabelImport:
        """`import_file` for the text of one. Its rows name ids, and no file is looked at."""
        return self._import(text.removeprefix("\ufeff"), "The table", None, None)

    def _import(
        self, text: str, name: str, root: Path | None, on_progress: Progress | None
    ) -> LabelImport:
        vocabulary = self._recognizer().vocabulary
        table = read_table(text, name, vocabulary)
        matched = list(match_rows(self._store, table, vocabulary, root))
        failures = [each for each in matched if isinstance(each, Failure)]
        new, counts = [each for each in matched if isinstance(each, Imported)], Counter[str]()
        for start in range(0, len(new), _IMPORTED_AT_ONCE):
            with self._database.writing() as write:
                for each in (own := new[start : start + _IMPORTED_AT_ONCE]):
                    try:
                        counts[_put_imported(write, each)] += 1
                    except NotFoundError as error:
                        failures.append(Failure(each.id, str(error)))
            if on_progress:
                on_progress("labelling", start + len(own), len(new))
        totals = counts["labelled"], counts["guess"], counts["unchanged"]
        return LabelImport(*totals, tuple(failures), tuple(table.notes))

    def get(self, id: str) -> Label:
        if not (rows := self._database.rows(select(labels).where(labels.c.id == check_id(id)))):
            raise _no_label(id)
        return to_label(rows[0])

    def delete(self, id: str, *, if_version: str | None = None) -> None:
        with self._database.writing() as write:
            if not _held(write, id, if_version):
                raise _no_label(id)
            write.execute(labels.delete().where(labels.c.id == id))
            note_label(write, id)

    def page(
        self,
        *,
        confirmed: bool | None = None,
        reviewed: bool | None = None,
        after: str | None = None,
        limit: int = 100,
    ) -> Page[Label]:
        check_range("limit", limit, 1, MAX_PAGE)
        later = select(labels).where(labels.c.id > (check_id(after) if after else ""))
        for flag, wanted in ((labels.c.confirmed, confirmed), (labels.c.reviewed, reviewed)):
            later = later if wanted is None else later.where(flag == wanted)
        rows = self._database.rows(later.order_by(labels.c.id).limit(limit + 1))
        items = tuple(map(to_label, rows[:limit]))
        return Page(items, items[-1].id if len(rows) > limit else None)

    def counts(self) -> LabelCounts:
        flags = (func.count().filter(flag) for flag in (labels.c.confirmed, labels.c.reviewed))
        row = self._database.rows(select(func.count(), *flags).select_from(labels))[0]
        return LabelCounts(self._database.state().images, *row)

    def queue(self, limit: int = 20, offset: int = 0) -> tuple[LabelTask, ...]:
        """The images without a confirmed label, least certain first."""
        return self._queue.tasks(self._recognizer(), limit, offset)

    def task(self, id: str) -> LabelTask:
        """The model's guesses for any image, with its label even if that is confirmed."""
        return self._queue.task(self._recognizer(), id)

    def defaults(self, object: str, *, at_least: int = 1) -> tuple[str, ...]:
        """The attributes of more than half of the object's confirmed instances, commonest first.

        Each must be on `at_least` that many.
        """
        vocabulary = self._recognizer().vocabulary
        name = vocabulary.resolve(object, "object")
        among_others = labels.c.instances.contains(json.dumps(name), autoescape=True)
        naming = select(labels).where((labels.c.object == name) | among_others, labels.c.confirmed)
        own = [
            each.composition
            for row in self._database.rows(naming)
            for each in to_label(row).instances
            if each.composition.object == name
        ]
        counts = Counter(attribute for each in own for attribute in each.attributes)
        return tuple(
            attribute
            for attribute, count in counts.most_common()
            if 2 * count > len(own) and count >= at_least and attribute in vocabulary.attribute_ids
        )

    def features(self) -> tuple[list[str], Floats]:
        """The content hashes of the confirmed images, and their features for the active model."""
        model = self._recognizer().model
        confirmed = select(images.c.sha256).select_from(_LABELLED).where(labels.c.confirmed)
        rows = self._database.rows(
            select(features.c.sha256, features.c.vector).where(
                features.c.fingerprint == model.fingerprint, features.c.sha256.in_(confirmed)
            )
        )
        if not rows:
            return [], np.empty((0, model.manifest.recipe.width), dtype=np.float32)
        return [row.sha256 for row in rows], unpack([row.vector for row in rows])

    def export(
        self, folder: Path, *, confirmed_only: bool = True, on_progress: Progress | None = None
    ) -> Export:
        """Write a data set: labels.csv, vocabulary.yaml and the images, named by their hashes."""
        vocabulary = self._recognizer().vocabulary
        chosen = select(labels, images.c.sha256, images.c.media_type).select_from(_LABELLED)
        chosen = chosen.where(labels.c.confirmed) if confirmed_only else chosen
        rows = self._database.rows(chosen.order_by(labels.c.id))
        return write_dataset(folder, rows, self._store.images, vocabulary, on_progress)


def _held(write: Write, id: str, version: str | None, sha256: str | None = None) -> Label | None:
    """The label that a write is about to replace, provided that it is the one expected."""
    image = write.execute(select(images.c.sha256).where(images.c.id == check_id(id))).first()
    if not image:
        raise no_such_image(id)
    if sha256 not in (None, image.sha256):
        raise ConflictError(f"The photo {id!r} was replaced since you saw it.")
    row = write.execute(select(labels).where(labels.c.id == id)).first()
    label = to_label(row) if row else None
    if version not in (None, label.version if label else NO_LABEL):
        raise ConflictError(f"The label of {id!r} was changed since you read it.")
    return label


def _put(
    write: Write, id: str, instances: Sequence[Instance], confirmed: bool, reviewed: bool
) -> Label:
    note_label(write, id)
    write.execute(labels.delete().where(labels.c.id == id))
    new = labels.insert().values(
        id=id,
        confirmed=confirmed or reviewed,
        reviewed=reviewed,
        updated=time.time(),
        **to_columns(instances),
    )
    return to_label(write.execute(new.returning(labels)).one())


def _put_imported(write: Write, new: Imported) -> str:
    """A guess never takes the place of a confirmed label, and an equal label stays reviewed."""
    if old := _held(write, new.id, None):
        equal = old.instances == new.instances
        if old.confirmed > new.confirmed or (equal and old.confirmed == new.confirmed):
            return "unchanged"
    _put(write, new.id, new.instances, new.confirmed, False)
    return "labelled" if new.confirmed else "guess"


def _no_label(id: str) -> NotFoundError:
    return NotFoundError(f"The gallery has no label for the id {id!r}.")
