"""The rows of an export, from stored features. No photo is decoded."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sqlalchemy import Connection, and_, func, select

from composight.model.embedding import embed_features
from composight.progress import Progress
from composight_index.export.columns import Batch, Column, metadata_columns, tag_columns
from composight_index.models.active_model import View
from composight_index.storage.database.schema import features, images, labels
from composight_index.storage.database.transactions import AnyRow
from composight_index.storage.tables.image_table import unpack

_BATCH = 1024
_Words = dict[str, float]


class ExportTable:
    """A confirmed label takes the place of the model's tags, as it does in a search."""

    def __init__(self, snapshot: Connection, view: View, embeddings: bool) -> None:
        self._snapshot = snapshot
        self._model = view.model
        self._groups = list(view.recognizer.vocabulary.attribute_groups.values())
        self._embeddings = embeddings
        self.images: int = snapshot.execute(select(func.count()).select_from(images)).scalar_one()
        first, last = Column("id", "text"), Column("embedding", "component", many=True)
        tags = tag_columns(view.recognizer.vocabulary)
        stored = select(images.c.metadata).order_by(images.c.id)
        with snapshot.execute(stored.execution_options(yield_per=_BATCH)) as texts:
            self._fields = metadata_columns(map(json.loads, texts.scalars()), [first, *tags, last])
        self.columns = [first, *self._fields.values(), *tags, *([last] if embeddings else [])]

    def batches(self, on_progress: Progress | None) -> Iterator[Batch]:
        own = and_(
            features.c.sha256 == images.c.sha256, features.c.fingerprint == self._model.fingerprint
        )
        page = (
            select(images.c.id, images.c.metadata, features.c.vector)
            .add_columns(labels.c.attributes, labels.c.object)
            .select_from(images)
            .outerjoin(features, own)
            .outerjoin(labels, and_(labels.c.id == images.c.id, labels.c.confirmed))
            .order_by(images.c.id)
            .limit(_BATCH)
        )
        done, after = 0, ""
        while rows := self._snapshot.execute(page.where(images.c.id > after)).all():
            yield self._batch(rows)
            done, after = done + len(rows), rows[-1].id
            if on_progress:
                on_progress("exporting", done, self.images)

    def _batch(self, rows: Sequence[AnyRow]) -> Batch:
        predicted, batch = self._predict([row.vector for row in rows if row.vector]), []
        for row in rows:
            # An image lacks features only if its file is damaged.
            object, attributes, embedding = next(predicted) if row.vector else ({}, {}, None)
            if row.object:
                object, attributes = (
                    {row.object: 1.0},
                    dict.fromkeys(json.loads(row.attributes), 1.0),
                )
            metadata = json.loads(row.metadata)
            cells = [row.id, *map(metadata.get, self._fields), *_one(object)]
            for group in self._groups:
                words = {name: p for name, p in attributes.items() if name in group.values}
                cells += (list(words), list(words.values())) if group.pick == "any" else _one(words)
            batch.append([*cells, bool(row.object), *([embedding] if self._embeddings else [])])
        return batch

    def _predict(self, stored: list[bytes]) -> Iterator[tuple[_Words, _Words, list[float] | None]]:
        model, features = self._model, unpack(stored)
        vectors, words = model.image_vectors(features), model.vocabulary
        present, objects = model.tags(vectors)
        of_attributes, of_objects = (p.astype(float).round(4) for p in model.probabilities(vectors))
        embeddings = embed_features(model, features).astype(float).round(6)
        for i, object in enumerate(objects):
            ids = sorted(np.flatnonzero(present[i]), key=lambda id: -of_attributes[i, id])
            yield (
                {words.objects[object]: float(of_objects[i, object])},
                {words.attributes[id]: float(of_attributes[i, id]) for id in ids},
                embeddings[i].tolist() if self._embeddings else None,
            )


def _one(words: _Words) -> tuple[Any, Any]:
    """A label may give a group two values, as for a dress in black and white."""
    return (";".join(words), max(words.values())) if words else (None, None)
