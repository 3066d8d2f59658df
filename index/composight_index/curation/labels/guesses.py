"""What a model makes of a photo's stored features, in the open world."""

from collections.abc import Collection, Mapping

from composight.arrays import Floats
from composight.model import Model
from composight.model.regions.features import Regions
from composight.recognition.object_finder import Region
from composight.recognition.recognizer import Recognizer
from composight.vocabulary.composition import Composition
from composight_index.storage.tables.image_table import ImageTable, unpack

_CHUNK = 500


def stored_regions(images: ImageTable, model: Model, hashes: Collection[str]) -> dict[str, bytes]:
    """The region features of each content hash. None at all for a model without regions."""
    listed, stored = list(hashes), dict[str, bytes]()
    if model.region_fingerprint:
        for start in range(0, len(listed), _CHUNK):
            stored |= images.features(model.region_fingerprint, listed[start : start + _CHUNK])
    return stored


def guess(recognizer: Recognizer, features: Floats) -> Composition:
    """The best composition for the whole photo."""
    recognition = recognizer.recognize_features(features, top_k=1, open_world=True)
    if not recognition.predictions:  # The mask can rule out everything.
        return Composition((), recognition.objects[0].name)
    return recognition.predictions[0].composition


def found(recognizer: Recognizer, features: Floats, regions: bytes | None) -> tuple[Region, ...]:
    """The objects in the photo, best first."""
    if regions is None:
        return ()
    return recognizer.find_objects(features, Regions.unpack([regions]), open_world=True)


def singles(model: Model, features: Mapping[str, bytes], regions: Mapping[str, bytes]) -> set[str]:
    """The hashes of the photos that are of one object, as product photos are."""
    if not regions:
        return set(features)
    vectors = unpack([features[sha256] for sha256 in regions])
    chances = model.scenes(vectors, Regions.unpack(list(regions.values()))).single
    return {sha256 for sha256, chance in zip(regions, chances, strict=True) if chance > 0.5}
