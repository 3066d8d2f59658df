"""The backbone's own unit vectors. A photo's and a text's are compared by their inner product."""

from composight.arrays import Floats, unit_rows
from composight.errors import InvalidInputError
from composight.images import ImageSource
from composight.model.encoder import Encode, ImageEncoder
from composight.model.pathways import Model

MAX_TEXT_LENGTH = 500


def embed_features(model: Model, features: Floats) -> Floats:
    """[N, E] from stored features [N, F]."""
    return unit_rows(features[:, : model.manifest.recipe.blocks[0]])


def embed_image(model: Model, image: ImageSource, encode: Encode = ImageEncoder.encode) -> Floats:
    features, _ = model.extract(model.encoder.prepare(image)[None], encode, regions=False)
    vector: Floats = embed_features(model, features)[0]
    return vector


def embed_text(model: Model, text: str) -> Floats:
    if not text.strip() or len(text) > MAX_TEXT_LENGTH:
        raise InvalidInputError(
            f"A text to embed has 1 to {MAX_TEXT_LENGTH} characters, and is not all spaces."
        )
    vector: Floats = unit_rows(model.read([text], abridged=False))[0]
    return vector
