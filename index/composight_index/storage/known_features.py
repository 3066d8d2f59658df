"""Spares the backbone the photos that a gallery has embedded already."""

import hashlib

from composight.arrays import Floats
from composight.model import Model
from composight.model.regions.features import Regions
from composight_index.storage.tables.image_table import ImageTable, unpack


def known_features(
    table: ImageTable, model: Model, data: bytes, *, regions: bool
) -> tuple[Floats, Regions | None] | None:
    """As `Model.extract` would give them for this file, if they are stored."""
    hashes = [hashlib.sha256(data).hexdigest()]
    if not (vectors := list(table.features(model.fingerprint, hashes).values())):
        return None
    if not (regions and model.region_fingerprint):
        return unpack(vectors), None
    packed = list(table.features(model.region_fingerprint, hashes).values())
    return (unpack(vectors), Regions.unpack(packed)) if packed else None
