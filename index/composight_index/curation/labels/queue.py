"""The images that wait for a label, with the model's guesses."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import select

from composight.arrays import Floats
from composight.model import Model
from composight.recognition.recognizer import Recognizer
from composight.vocabulary.composition import Composition
from composight_index.curation.labels.label import Label, to_label
from composight_index.records import MAX_PAGE, ImageRecord, check_range
from composight_index.storage.database.schema import images, labels
from composight_index.storage.store import Store
from composight_index.storage.tables.image_table import to_record, unpack

# The queue ranks at most this many images, drawn evenly from those that need a label.
QUEUE_POOL = 5000
_CHUNK = 500


@dataclass(frozen=True, slots=True)
class LabelTask:
    """`certainty` is the probability that the model's object and all its attributes are right."""

    image: ImageRecord
    guess: Composition
    certainty: float
    label: Label | None


class LabelQueue:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._database = store.database
        self._certainties: dict[tuple[str, str], float] = {}

    def tasks(self, recognizer: Recognizer, limit: int, offset: int) -> tuple[LabelTask, ...]:
        check_range("limit", limit, 1, MAX_PAGE)
        check_range("offset", offset, 0, QUEUE_POOL)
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
        drafts = {row.id: to_label(row) for row in self._database.rows(own)}
        return tuple(
            LabelTask(
                to_record(row),
                guess(recognizer, unpack([stored[row.sha256]])[0]),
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


def guess(recognizer: Recognizer, features: Floats) -> Composition:
    """The best composition for the whole photo, in the open world."""
    recognition = recognizer.recognize_features(features, top_k=1, open_world=True)
    if not recognition.predictions:  # The mask can rule out everything.
        return Composition((), recognition.objects[0].name)
    return recognition.predictions[0].composition


def _certainty(model: Model, vectors: Floats) -> Floats:
    attributes, objects = model.probabilities(vectors)
    tagged, _ = model.tags(vectors)
    certainty: Floats = objects.max(axis=1) * np.where(tagged, attributes, 1).prod(axis=1)
    return np.minimum(certainty, 1)
