"""The words that an image is filtered and counted by, until a person labels it."""

import numpy as np

from composight.arrays import Bools, Floats
from composight.model import Model
from composight.model.regions.instances import photo_tags
from composight.model.regions.scenes import Scenes


def word_count(model: Model) -> int:
    return len(model.vocabulary.attributes) + len(model.vocabulary.objects)


def predicted_words(model: Model, vectors: Floats, scenes: Scenes | None = None) -> Bools:
    """[N, words]: the model's attributes, and then its objects."""
    attributes, objects = model.tags(vectors)
    if scenes is not None:
        return photo_tags(scenes, attributes, objects)
    return np.hstack([attributes, objects[:, None] == np.arange(len(model.vocabulary.objects))])
