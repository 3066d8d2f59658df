"""Labels kept with the gallery: what to label next, and the way out to training."""

import csv
import json
import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from sqlalchemy import func, select

from composight.arrays import Floats
from composight.errors import ConflictError, NotFoundError, StorageError, UnknownWordError
from composight.files.folders import check_empty, staged_folder
from composight.files.spreadsheet import safe_cell
from composight.model import Model
from composight.progress import Progress
from composight.recognition.recognizer import Recognizer
from composight.vocabulary.composition import Composition
from composight.vocabulary.vocabulary_file import dump_vocabulary
from composight_index.records import (
    MAX_PAGE,
    Failure,
    ImageRecord,
    Page,
    check_id,
    check_range,
)
from composight_index.storage.database.schema import features, images, labels
from composight_index.storage.database.transactions import AnyRow
from composight_index.storage.files.local_files import disk_errors
from composight_index.storage.store import Store
from composight_index.storage.tables.image_table import no_such_image, to_record, unpack

# The queue ranks at most this many images, drawn evenly from those that need a label.
QUEUE_POOL = 5000
_CHUNK = 500
_LABELLED = labels.join(images, labels.c.id == images.c.id)


@dataclass(frozen=True, slots=True)
class Label:
    """`confirmed` says that a person chose it, and `reviewed` that it was checked again."""

    id: str
    composition: Composition
    confirmed: bool
    reviewed: bool
    updated: datetime


@dataclass(frozen=True, slots=True)
class LabelTask:
    """`certainty` is the probability that the model's object and all its attributes are right."""

    image: ImageRecord
    guess: Composition
    certainty: float
    label: Label | None


@dataclass(frozen=True, slots=True)
class LabelCounts:
    images: int
    labelled: int
    confirmed: int
    reviewed: int


@dataclass(frozen=True, slots=True)
class Export:
    path: Path
    images: int
    left_out: tuple[Failure, ...]


class Labels:
    def __init__(self, store: Store, recognizer: Callable[[], Recognizer]) -> None:
        self._store = store
        self._database = store.database
        self._recognizer = recognizer
        self._certainties: dict[tuple[str, str], float] = {}

    def set(
        self,
        id: str,
        attributes: Iterable[str],
        object: str,
        *,
        confirmed: bool = True,
        reviewed: bool = False,
    ) -> Label:
        """A reviewed label counts as confirmed."""
        composition = self._recognizer().vocabulary.composition(attributes, object)
        with self._database.writing() as write:
            if not write.execute(select(images.c.key).where(images.c.id == check_id(id))).first():
                raise no_such_image(id)
            write.number()
            write.execute(labels.delete().where(labels.c.id == id))
            new = labels.insert().values(
                id=id,
                attributes=json.dumps(composition.attributes),
                object=composition.object,
                confirmed=confirmed or reviewed,
                reviewed=reviewed,
                updated=time.time(),
            )
            return _to_label(write.execute(new.returning(labels)).one())

    def get(self, id: str) -> Label:
        if not (rows := self._database.rows(select(labels).where(labels.c.id == check_id(id)))):
            raise _no_label(id)
        return _to_label(rows[0])

    def delete(self, id: str) -> None:
        with self._database.writing() as write:
            if not write.execute(labels.delete().where(labels.c.id == check_id(id))).rowcount:
                raise _no_label(id)
            write.number()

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
        items = tuple(map(_to_label, rows[:limit]))
        return Page(items, items[-1].id if len(rows) > limit else None)

    def counts(self) -> LabelCounts:
        flags = (func.count().filter(flag) for flag in (labels.c.confirmed, labels.c.reviewed))
        row = self._database.rows(select(func.count(), *flags).select_from(labels))[0]
        return LabelCounts(self._database.state().images, *row)

    def queue(self, limit: int = 20, offset: int = 0) -> tuple[LabelTask, ...]:
        """The images without a confirmed label, least certain first."""
        check_range("limit", limit, 1, MAX_PAGE)
        check_range("offset", offset, 0, QUEUE_POOL)
        recognizer = self._recognizer()
        model = recognizer.model
        waiting = (
            select(images)
            .outerjoin(labels, labels.c.id == images.c.id)
            .where(labels.c.confirmed.is_not(True))
        )
        pool = self._database.rows(waiting.order_by(images.c.sha256).limit(QUEUE_POOL))
        certainties = self._rate(model, [row.sha256 for row in pool])
        rated = (row for row in pool if row.sha256 in certainties)
        rows = sorted(rated, key=lambda row: (certainties[row.sha256], row.id))[offset:][:limit]
        stored = self._store.images.features(model.fingerprint, {row.sha256 for row in rows})
        own = select(labels).where(labels.c.id.in_([row.id for row in rows]))
        drafts = {row.id: _to_label(row) for row in self._database.rows(own)}
        return tuple(
            LabelTask(
                to_record(row),
                _guess(recognizer, unpack([stored[row.sha256]])[0]),
                certainties[row.sha256],
                drafts.get(row.id),
            )
            for row in rows
            if row.sha256 in stored
        )

    def _rate(self, model: Model, hashes: list[str]) -> dict[str, float]:
        cached = self._certainties
        rated = {
            sha256: cached[model.id, sha256] for sha256 in hashes if (model.id, sha256) in cached
        }
        unrated = [sha256 for sha256 in hashes if sha256 not in rated]
        for start in range(0, len(unrated), _CHUNK):
            stored = self._store.images.features(model.fingerprint, unrated[start : start + _CHUNK])
            if stored:
                vectors = model.image_vectors(unpack(list(stored.values())))
                rated |= zip(stored, _certainty(model, vectors).tolist(), strict=True)
        self._certainties = {(model.id, sha256): value for sha256, value in rated.items()}
        return rated

    def defaults(self, object: str) -> tuple[str, ...]:
        """The attributes of more than half of the object's confirmed images, commonest first."""
        vocabulary = self._recognizer().vocabulary
        own = select(labels.c.attributes).where(
            labels.c.object == vocabulary.resolve(object, "object"), labels.c.confirmed
        )
        rows = self._database.rows(own)
        counts = Counter(name for row in rows for name in json.loads(row.attributes))
        return tuple(
            name
            for name, count in counts.most_common()
            if 2 * count > len(rows) and name in vocabulary.attribute_ids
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
        lines, left_out = [], []
        with disk_errors(folder), staged_folder(folder, check=check_empty) as staged:
            (staged / "images").mkdir()
            for done, row in enumerate(rows, 1):
                try:
                    label = vocabulary.composition(json.loads(row.attributes), row.object)
                    data = self._store.images.read(row.id, row.sha256)
                except (UnknownWordError, NotFoundError, ConflictError, StorageError) as error:
                    left_out.append(Failure(row.id, str(error)))
                else:
                    name = f"images/{row.sha256}.{row.media_type.removeprefix('image/')}"
                    (staged / name).write_bytes(data)
                    lines.append((name, ";".join(label.attributes), label.object, row.id))
                if on_progress:
                    on_progress("exporting", done, len(rows))
            with (staged / "labels.csv").open("w", encoding="utf-8", newline="") as file:
                header = ("image", "attributes", "object", "id")
                csv.writer(file).writerows(map(safe_cell, line) for line in (header, *lines))
            (staged / "vocabulary.yaml").write_text(dump_vocabulary(vocabulary), encoding="utf-8")
        return Export(folder, len(lines), tuple(left_out))


def _no_label(id: str) -> NotFoundError:
    return NotFoundError(f"The gallery has no label for the id {id!r}.")


def _to_label(row: AnyRow) -> Label:
    composition = Composition(tuple(json.loads(row.attributes)), row.object)
    updated = datetime.fromtimestamp(row.updated, UTC)
    return Label(row.id, composition, row.confirmed, row.reviewed, updated)


def _certainty(model: Model, vectors: Floats) -> Floats:
    attributes, objects = model.probabilities(vectors)
    tagged, _ = model.tags(vectors)
    certainty: Floats = objects.max(axis=1) * np.where(tagged, attributes, 1).prod(axis=1)
    return np.minimum(certainty, 1)


def _guess(recognizer: Recognizer, own: Floats) -> Composition:
    recognition = recognizer.recognize_features(own, top_k=1, open_world=True)
    if not recognition.predictions:  # The mask can rule out everything.
        return Composition((), recognition.objects[0].name)
    return recognition.predictions[0].composition
