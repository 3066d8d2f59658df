"""The images that wait for a label, with the model's guesses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import select

from composight.arrays import Floats
from composight.errors import ConflictError
from composight.model import Model
from composight.recognition.object_finder import Region
from composight.recognition.recognizer import Recognizer
from composight.vocabulary.composition import Composition
from composight_index.curation.labels.guesses import found, guess, singles, stored_regions
from composight_index.curation.labels.label import Label, to_label
from composight_index.records import MAX_PAGE, ImageRecord, check_range
from composight_index.storage.database.schema import images, labels
from composight_index.storage.database.transactions import AnyRow
from composight_index.storage.store import Store
from composight_index.storage.tables.image_rows import RECORDS, to_record
from composight_index.storage.tables.image_table import unpack

# The queue ranks at most this many images, drawn evenly from those that need a label.
QUEUE_POOL = 5000
_CHUNK = 500


@dataclass(frozen=True, slots=True)
class LabelTask:
    """`guess` is for the whole photo. `regions` has the objects found, if the model has regions.

    `certainty` is the probability that the guess's object and all its attributes are right.
    `single` says that the model takes the photo to be of one object, whatever else is in sight.
    """

    image: ImageRecord
    guess: Composition
    certainty: float
    label: Label | None
    regions: tuple[Region, ...] = ()
    single: bool = True


class LabelQueue:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._database = store.database
        self._certainties: dict[tuple[str, str], float] = {}

    def tasks(self, recognizer: Recognizer, limit: int, offset: int) -> tuple[LabelTask, ...]:
        check_range("limit", limit, 1, MAX_PAGE)
        check_range("offset", offset, 0, QUEUE_POOL)
        model = recognizer.model
        waiting = RECORDS.where(labels.c.confirmed.is_not(True))
        pool = self._database.rows(waiting.order_by(images.c.sha256).limit(QUEUE_POOL))
        certainties = self._rate(model, [row.sha256 for row in pool])
        rated = (row for row in pool if row.sha256 in certainties)
        rows = sorted(rated, key=lambda row: (certainties[row.sha256], row.id))[offset:][:limit]
        return self._describe(recognizer, rows, certainties)

    def task(self, recognizer: Recognizer, id: str) -> LabelTask:
        row, model = self._store.images.row(id), recognizer.model
        if tasks := self._describe(recognizer, [row], self._certainties_of(model, [row.sha256])):
            return tasks[0]
        raise ConflictError(f"The model has not read the image {id!r} yet. Try again.")

    def _describe(
        self, recognizer: Recognizer, rows: Sequence[AnyRow], certainties: Mapping[str, float]
    ) -> tuple[LabelTask, ...]:
        model, hashes = recognizer.model, {row.sha256 for row in rows} & certainties.keys()
        stored = self._store.images.features(model.fingerprint, hashes)
        regions = stored_regions(self._store.images, model, stored)
        single = singles(model, stored, regions)
        own = select(labels).where(labels.c.id.in_([row.id for row in rows]))
        entered = {row.id: to_label(row) for row in self._database.rows(own)}

        def describe(row: AnyRow) -> LabelTask:
            features, parts = unpack([stored[row.sha256]])[0], regions.get(row.sha256)
            return LabelTask(
                to_record(row),
                guess(recognizer, features),
                certainties[row.sha256],
                entered.get(row.id),
                found(recognizer, features, parts),
                row.sha256 in single,
            )

        return tuple(describe(row) for row in rows if row.sha256 in stored)

    def _rate(self, model: Model, hashes: list[str]) -> dict[str, float]:
        cached = self._certainties
        rated = {
            sha256: cached[model.id, sha256] for sha256 in hashes if (model.id, sha256) in cached
        }
        unrated = [sha256 for sha256 in hashes if sha256 not in rated]
        for start in range(0, len(unrated), _CHUNK):
            rated |= self._certainties_of(model, unrated[start : start + _CHUNK])
        self._certainties = {(model.id, sha256): value for sha256, value in rated.items()}
        return rated

    def _certainties_of(self, model: Model, hashes: list[str]) -> dict[str, float]:
        if not (stored := self._store.images.features(model.fingerprint, hashes)):
            return {}
        vectors = model.image_vectors(unpack(list(stored.values())))
        return dict(zip(stored, _certainty(model, vectors).tolist(), strict=True))


def _certainty(model: Model, vectors: Floats) -> Floats:
    attributes, objects = model.probabilities(vectors)
    tagged, _ = model.tags(vectors)
    certainty: Floats = objects.max(axis=1) * np.where(tagged, attributes, 1).prod(axis=1)
    return np.minimum(certainty, 1)
