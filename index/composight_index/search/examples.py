"""The photo, or the part of one, that a search starts from."""

from dataclasses import dataclass

from composight import images
from composight.arrays import Floats
from composight.images.boxes import Box
from composight.model.encoder import Encode
from composight.model.regions.scenes import Scenes
from composight_index.models.active_model import View
from composight_index.storage.tables.feature_rows import to_scenes
from composight_index.storage.tables.image_table import ImageTable, unpack

_LARGEST_DECODED = 4096


@dataclass(frozen=True, slots=True)
class Example:
    """`id` is None for a photo outside the gallery. `part` is a box, for a model with regions."""

    vector: Floats
    id: str | None = None
    part: tuple[Scenes, Box] | None = None


def find_example(
    table: ImageTable, view: View, encode: Encode, like: str | bytes, box: Box | None
) -> Example:
    model, id = view.model, like if isinstance(like, str) else None
    if isinstance(like, str) and (box is None or model.regions):
        stored = view.indexer.stored(like)
        if box is None:
            return Example(model.image_vectors(unpack([stored.vector]))[0], id)
        scene = to_scenes(model, [stored])
        return Example(scene.whole[0], id, (scene, box))
    data = table.read(like, table.row(like).sha256) if isinstance(like, str) else like
    source = _crop(data, box, model.manifest.recipe.size) if box and not model.regions else data
    pixels = model.encoder.prepare(source)[None]
    features, regions = model.extract(pixels, encode, regions=box is not None)
    part = (model.scenes(features, regions), box) if box and regions else None
    return Example(model.image_vectors(features)[0], id, part)


def _crop(data: bytes, box: Box, size: int) -> images.ImageSource:
    """Without regions, the box is read as a photo of its own."""
    left, top, right, bottom = box
    side = min(size / min(right - left, bottom - top), _LARGEST_DECODED)
    image = images.decode(data, at_least=round(side))
    x, y = int(left * image.width), int(top * image.height)
    ends = max(round(right * image.width), x + 1), max(round(bottom * image.height), y + 1)
    return image.crop((x, y, *ends))
