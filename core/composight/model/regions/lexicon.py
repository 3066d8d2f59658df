"""A model's words and the user's added ones, in the regions of photos."""

import numpy as np

from composight.arrays import Floats
from composight.model.lexicon import Lexicon, word_prompts
from composight.model.regions.scenes import Scenes
from composight.vocabulary import Kind


class RegionLexicon:
    """All answers are log-probabilities. An added word changes those of no other word."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._model = lexicon.model
        self._known = lexicon.model.vocabulary
        self._vocabulary = lexicon.vocabulary
        self._added = {(word.kind, word.name): word for word in lexicon.words}

    def word(self, scenes: Scenes, kind: Kind, name: str) -> Floats:
        """[N, K]."""
        if (added := self._added.get((kind, name))) is None:
            if kind == "object":
                return scenes.object(self._known.object_ids[name])
            return scenes.attributes[..., self._known.attribute_ids[name]]
        vectors = self._model.read_once(word_prompts(added))
        if kind == "object":
            return scenes.new_object(vectors[0])
        group = self._known.attribute_groups.get(added.group or "")
        exclusive = group is not None and group.pick != "any" and group.values
        rival = self._known.attribute_ids[group.values[0]] if group and exclusive else None
        return scenes.new_attribute(vectors[0] - vectors[1], rival)

    def words(self, scenes: Scenes, kind: Kind) -> Floats:
        """[N, K, words], in the order of the lexicon's vocabulary."""
        known = scenes.objects if kind == "object" else scenes.attributes
        if all(own != kind for own, _ in self._added):
            return known
        names = self._vocabulary.objects if kind == "object" else self._vocabulary.attributes
        return np.stack([self.word(scenes, kind, name) for name in names], axis=-1)
