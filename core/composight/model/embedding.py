"""The backbone's own unit vectors. A photo's and a text's are compared by their inner product."""

import numpy as np

from composight.arrays import Floats
from composight.errors import InvalidInputError
from composight.images import ImageSource
from composight.model.encoder import Encode, ImageEncoder
from composight.model.pathways import Model

MAX_TEXT_LENGTH = 500


def embed_features(model: Model, features: Floats) -> Floats:
    """[N, E] from stored features [N, F]."""
    return _unit(features[:, : model.manifest.recipe.blocks[0]])


def embed_image(model: Model, image: ImageSource, encode: Encode = ImageEncoder.encode) -> Floats:
    features, _ = model.extract(model.encoder.prepare(image)[None], encode, regions=False)
    vector: Floats = embed_features(model, features)[0]
    return vector


def embed_text(model: Model, text: str) -> Floats:
    if not text.strip() or len(text) > MAX_TEXT_LENGTH:
        raise InvalidInputError(
            f"A text to embed has 1 to {MAX_TEXT_LENGTH} characters, and is not all spaces."
        )
    vector: Floats = _unit(model.read([text], abridged=False))[0]
    return vector


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return unit
