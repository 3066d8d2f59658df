"""Scores compositions for a factorised model, whose scores are log-probabilities."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from composight.arrays import Floats, Ints
from composight.model.factorisation import Factorisation, compose
from composight.model.factorised_readout import FactorisedReadout
from composight.model.lexicon import Lexicon
from composight.model.manifest import Factorised
from composight.model.probability import logsumexp
from composight.recognition.scorer import ImageScores, ImageSide
from composight.vocabulary.composition import Composition


class FactorisedScorer:
    """An added word is one more column. An added object takes attributes as the average does."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._model = lexicon.model
        self._known = cast(FactorisedReadout, self._model.readout).factorisation.pair_biases
        applicable = self._model.vocabulary.applicable().T
        usual = (self._known * applicable).sum(axis=0) / applicable.sum(axis=0).clip(min=1)
        padded = np.pad(np.vstack([self._known, usual], dtype=np.float32), ((0, 0), (0, 1)))
        self._biases = padded[np.ix_(lexicon.known_objects, lexicon.known_attributes[:-1])]
        self.width = sum(self._biases.shape) + 1

    def compose_ids(self, attributes: Ints, objects: Ints) -> Floats:
        if not self.lexicon.words:
            return self._model.compose_ids(attributes, objects)
        return compose(self._biases, attributes, objects)

    def compose(self, compositions: Sequence[Composition]) -> Floats:
        return self.compose_ids(*self.lexicon.vocabulary.encode(compositions))

    def image_side(self, feasibility: Floats) -> ImageSide:
        manifest = self._model.manifest
        allowed = np.float32(manifest.feasibility_threshold) <= feasibility.T
        factors = Factorisation(
            self.lexicon.vocabulary, self._biases, feasibility.T > -1, manifest.max_attributes
        )

        def scores(vector: Floats) -> ImageScores:
            logits, objects = self._words(vector)
            joint, highest = factors.joint(logits[None], objects[None], allowed)
            return ImageScores(joint[0], joint[0], float(highest[0]))

        return scores

    def probabilities(self, scores: Sequence[float], *, open_world: bool) -> Floats:
        chances: Floats = np.exp(np.array(scores, np.float32).clip(max=0))
        # Pairs that are ruled out have no share of their own, and a lifted mask lets them in.
        chances /= np.maximum(chances.sum(), np.float32(1))
        return chances * np.float32(cast(Factorised, self._model.manifest.factorised).coverage)

    def _words(self, vector: Floats) -> tuple[Floats, Floats]:
        """The attributes' logits, and the objects' log-probabilities."""
        lexicon, layout = self.lexicon, self._model.layout
        known, objects = layout.joint_of(vector), layout.log_probabilities_of(vector)[1]
        logits = known[lexicon.known_attributes[:-1]]
        if not lexicon.words:
            return logits, objects
        with_object = known[:-1] + self._known[objects.argmax()]
        vocabulary = self._model.vocabulary
        for word in (each for each in lexicon.words if each.kind == "attribute"):
            odds = lexicon.log_odds[word.kind, word.name] @ vector
            logit = odds - lexicon.rarity(word.kind, word.name)
            group = vocabulary.attribute_groups.get(word.group or "")
            if group and group.pick != "any" and group.values:
                rivals = with_object[[vocabulary.attribute_ids[name] for name in group.values]]
                logit += logsumexp(np.pad(rivals, (0, int(group.pick != "one"))))[0]
            logits[lexicon.vocabulary.attribute_ids[word.name]] = logit
        return logits, np.log(lexicon.probabilities(vector)[1].clip(min=1e-12))
