"""Scores compositions for a model that embeds them in a learned space."""

from collections.abc import Sequence
from itertools import compress
from typing import cast

import numpy as np

from composight.arrays import Floats, Ints
from composight.model.lexicon import Lexicon
from composight.model.probability import prediction_probabilities
from composight.model.readout import Readout
from composight.recognition.scorer import ImageScores, ImageSide
from composight.vocabulary.composition import Composition


class EmbeddingScorer:
    """An added word scores the log-partition of its softmax's known words, plus its log-odds.

    Both are linear in the image vector, so composition vectors reach over more of its columns.
    """

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._model = lexicon.model
        layout, vocabulary = self._model.layout, lexicon.vocabulary
        self.width = layout.composition_width(added_words=bool(lexicon.words))
        self._first_object = len(lexicon.known_attributes)
        self._terms = np.zeros(
            (self._first_object + len(vocabulary.objects), self.width), np.float32
        )
        for word in lexicon.words:
            rarity = layout.query(constant=lexicon.rarity(word.kind, word.name))
            term = lexicon.log_odds[word.kind, word.name] - rarity
            if (softmax := lexicon.softmax(word)) is not None:
                term += layout.partition(softmax)
            if word.kind == "object":
                row = self._first_object + vocabulary.object_ids[word.name]
            else:
                row = vocabulary.attribute_ids[word.name]
            self._terms[row] = self._scored_part(term)

    def compose_ids(self, attributes: Ints, objects: Ints) -> Floats:
        if not self.lexicon.words:
            return self._model.compose_ids(attributes, objects)
        known_attributes = self.lexicon.known_attributes[attributes]
        known_objects = self.lexicon.known_objects[objects]
        joint = self._model.compose_ids(known_attributes, np.maximum(known_objects, 0))
        # The composer has no node for an added object, so the attributes enter by their sum.
        added, words = known_attributes[known_objects < 0], cast(Readout, self._model.readout)
        joint[known_objects < 0] = (words.vectors[added] * (added >= 0)[..., None]).sum(1)
        rows = np.where(attributes < 0, self._first_object - 1, attributes)
        vectors: Floats = self._terms[rows].sum(1) + self._terms[self._first_object + objects]
        return self._model.layout.with_joint(vectors, joint)

    def compose(self, compositions: Sequence[Composition]) -> Floats:
        known = np.array([self._is_known(each) for each in compositions], dtype=bool)
        vectors = np.zeros((len(known), self.width), dtype=np.float32)
        joint = self._model.compose(list(compress(compositions, known)))
        vectors[known] = self._model.layout.with_joint(vectors[known], joint)
        others = list(compress(compositions, ~known))
        vectors[~known] = self.compose_ids(*self.lexicon.vocabulary.encode(others))
        return vectors

    def image_side(self, feasibility: Floats) -> ImageSide:
        def scores(vector: Floats) -> ImageScores:
            shifted = self._model.joint(vector, open_world=True)
            opened = self._model.layout.with_joint(vector, shifted)
            return ImageScores(self._scored_part(vector), self._scored_part(opened))

        return scores

    def probabilities(self, scores: Sequence[float], *, open_world: bool) -> Floats:
        if not scores:
            return np.zeros(0, np.float32)
        manifest = self._model.manifest
        softmax = manifest.open_softmax if open_world else manifest.softmax
        return prediction_probabilities(np.array(scores, np.float32), softmax)

    def _scored_part(self, vectors: Floats) -> Floats:
        return self._model.layout.composition_part_of(vectors, added_words=bool(self.lexicon.words))

    def _is_known(self, composition: Composition) -> bool:
        """Whether the model itself has all of its words."""
        known = self._model.vocabulary
        return composition.object in known.object_ids and all(
            name in known.attribute_ids for name in composition.attributes
        )
