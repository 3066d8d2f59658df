"""Finds the name that a foreign word means, where the dictionary lacks it.

The text tower is multilingual: it reads a word and its translation as nearly the same vector.
"""

from functools import cached_property

import numpy as np

from composight.arrays import Floats
from composight.model import Model
from composight.model.lexicon import Lexicon, word_prompts
from composight.vocabulary import Kind
from composight.vocabulary.customisation import AddedWord

# The least cosine with a name, and the least lead over the next name. Below these, related words
# and brands begin: "Rolex" is near "watch". An attribute's vector is a difference of two prompts.
_LEAST = {"object": (0.93, 0.005), "attribute": (0.62, 0.08)}


def is_multilingual(model: Model) -> bool:
    """The limits above are SigLIP 2's. In another tower, any two words may be as close."""
    recipe = model.manifest.recipe
    return recipe.text is not None and "siglip2" in recipe.backbone.lower().rpartition("/")[2]


class TowerMatcher:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._model = lexicon, lexicon.model

    def __call__(self, text: str) -> str | None:
        return self._match(text, "object") or self._match(text, "attribute")

    def _match(self, text: str, kind: Kind) -> str | None:
        names, vectors = self._names[kind]
        if not names:
            return None
        word = _direction(self._model.read(word_prompts(AddedWord(text, kind))))
        cosines = vectors @ (word / max(float(np.linalg.norm(word)), 1e-12))
        best, (least, lead) = int(cosines.argmax()), _LEAST[kind]
        rival = np.delete(cosines, best).max(initial=-1)
        return names[best] if cosines[best] >= max(least, rival + lead) else None

    @cached_property
    def _names(self) -> dict[Kind, tuple[list[str], Floats]]:
        own, prompts = self._model.vocabulary, self._model.readout.prompts
        count = len(own.attributes)
        rows: dict[Kind, dict[str, Floats]] = {
            "attribute": dict(zip(own.attributes, prompts[:count], strict=True)),
            "object": dict(zip(own.objects, prompts[count:], strict=True)),
        }
        for word in self._lexicon.words:
            rows[word.kind][word.name] = _direction(self._model.read_once(word_prompts(word)))
        return {kind: (list(each), _unit([*each.values()], prompts)) for kind, each in rows.items()}


def _direction(prompts: Floats) -> Floats:
    direction: Floats = prompts[0] - prompts[1:].sum(axis=0)
    return direction


def _unit(rows: list[Floats], like: Floats) -> Floats:
    vectors = np.array(rows, np.float32).reshape(-1, like.shape[1])
    unit: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return unit
