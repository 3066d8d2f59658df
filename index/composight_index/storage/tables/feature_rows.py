"""A model's stored features: a row for each image and, if the model has regions, one more."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Select, and_, bindparam, null, select

from composight.arrays import Pixels
from composight.model import Model
from composight.model.encoder import Encode
from composight.model.regions.features import Regions
from composight.model.regions.scenes import Scenes
from composight_index.storage.database.schema import features, images
from composight_index.storage.database.transactions import AnyRow, Database
from composight_index.storage.tables.image_table import pack, unpack

ByFingerprint = dict[str, dict[str, bytes]]
"""For each fingerprint, the stored bytes by content hash."""


class Stored(NamedTuple):
    """Regions are only ever written with the whole image's features."""

    vector: bytes
    regions: bytes | None


def extract(model: Model, encode: Encode, pixels: Mapping[str, Pixels]) -> dict[str, Stored]:
    if not pixels:
        return {}
    vectors, regions = model.extract(np.stack(list(pixels.values())), encode)
    parts = [None] * len(pixels) if regions is None else list(map(bytes, regions.pack()))
    return dict(zip(pixels, map(Stored, map(pack, vectors), parts), strict=True))


def by_fingerprint(model: Model, stored: Mapping[str, Stored]) -> ByFingerprint:
    rows = {model.fingerprint: {sha256: each.vector for sha256, each in stored.items()}}
    if model.region_fingerprint:
        rows[model.region_fingerprint] = {h: e.regions for h, e in stored.items() if e.regions}
    return rows


def to_scenes(model: Model, stored: Sequence[Stored] | Sequence[AnyRow]) -> Scenes:
    regions = Regions.unpack([each.regions or b"" for each in stored])
    return model.scenes(unpack([each.vector for each in stored]), regions)


class FeatureRows:
    """`images` selects each image with its `vector` and `regions`. `lacking` is a test on those."""

    def __init__(self, database: Database, model: Model) -> None:
        self._database = database
        whole = last = features.alias("whole")
        joined = images.outerjoin(whole, _own(whole, model.fingerprint))
        regions: Any = null()
        if model.region_fingerprint:
            last = features.alias("parts")
            joined = joined.outerjoin(last, _own(last, model.region_fingerprint))
            regions = last.c.vector
        self.images: Select[*tuple[Any, ...]] = select(
            *(images.c.key, images.c.id, images.c.sha256, images.c.metadata),
            whole.c.vector,
            regions.label("regions"),
        ).select_from(joined)
        self.lacking = last.c.sha256.is_(None)
        self._has_regions = bool(model.region_fingerprint)
        wanted = images.c.key.in_(bindparam("keys", expanding=True))
        self._by_keys = self.images.where(wanted, ~self.lacking)

    def stored(self, row: AnyRow) -> Stored | None:
        """From a row of `images`, unless it lacks some."""
        stored = Stored(*row[-2:])  # Reading a row by name takes several times as long.
        return stored if (stored.regions if self._has_regions else stored.vector) else None

    def by_keys(self, keys: Collection[int]) -> dict[int, AnyRow]:
        """The rows of those images that still exist, and lack nothing."""
        return {row.key: row for row in self._database.rows(self._by_keys, keys=list(keys))}


def _own(table: Any, fingerprint: str) -> Any:
    return and_(table.c.sha256 == images.c.sha256, table.c.fingerprint == fingerprint)
