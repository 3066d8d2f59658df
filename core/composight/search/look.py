"""The object that a box of a photo holds, as something to search for."""

from dataclasses import dataclass

import numpy as np

from composight.arrays import Floats
from composight.images.boxes import Box
from composight.model.lexicon import Lexicon
from composight.model.regions.lexicon import RegionLexicon
from composight.model.regions.scenes import Scenes

# A region that reaches out of the box is more likely to be a neighbour than the thing meant.
_CONTAINMENT = 3


@dataclass(frozen=True, slots=True)
class Look:
    """An object's unit vector, and how likely each of its words is."""

    embedding: Floats
    object: str
    probability: float
    attributes: dict[str, float]


def look_in(lexicon: Lexicon, scene: Scenes, box: Box) -> Look:
    words, vocabulary, regions = RegionLexicon(lexicon), lexicon.vocabulary, scene.regions
    inside = regions.inside(np.array([box], np.float32))[0] + 1e-4
    weights = inside**_CONTAINMENT * regions.salience[0]
    objects = np.exp(words.words(scene, "object")[0])
    object = int((weights @ objects**2).argmax())
    weights = weights * (objects[:, object] ** 2 + 0.01)
    weights /= weights.sum()
    embedding = weights @ regions.embeddings[0]
    shown = weights @ np.exp(words.words(scene, "attribute")[0])
    present = np.flatnonzero((shown > 0.5) & vocabulary.applicable()[:, object])
    return Look(
        embedding / np.linalg.norm(embedding),
        vocabulary.objects[object],
        float(weights @ objects[:, object]),
        {vocabulary.attributes[i]: float(shown[i]) for i in present},
    )
