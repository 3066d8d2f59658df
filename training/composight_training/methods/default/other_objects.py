"""Everyday objects that a vocabulary lacks, against which a photo may be "none of these"."""

from dataclasses import dataclass

import numpy as np

from composight.arrays import Floats
from composight.model.probability import logsumexp
from composight.model.prompts import prompt
from composight.progress import Progress
from composight.vocabulary import Vocabulary
from composight.vocabulary.vocabulary_file import builtin_vocabulary
from composight_training.backbones import Backbone

# People and places surround the things that a vocabulary names, so they are no rivals to them.
_SURROUNDINGS = ("people", "landscapes", "outdoor places", "rooms")
_NO_THINGS = ("blank page", "screenshot", "document", "chart", "abstract pattern")
_SYNONYM = 0.93  # A cosine between prompts.
# In nats. On validation photos, the others led by under 3 for 90% or more of those in the
# vocabulary, and by over 4.5 for 90% or more of the rest.
_MARGIN = 4.0
_LABELLED_SHARE = 0.01
_WORST_LEAD, _USUAL_LEAD = 2.0, 5.0  # In nats: the least by which labelled photos stay inside.


@dataclass(frozen=True)
class OtherObjects:
    """The text tower's logits: `prompts` [K, E] for them, and `own` [O, E] for the vocabulary's."""

    prompts: Floats
    own: Floats
    margin: float = _MARGIN

    @classmethod
    def of(
        cls, vocabulary: Vocabulary, backbone: Backbone, on_progress: Progress | None
    ) -> "OtherObjects":
        if (text := backbone.recipe.text) is None:
            return cls(*np.zeros((2, 0, backbone.recipe.blocks[0]), np.float32))
        groups = builtin_vocabulary().object_groups
        names = [name for group in groups if group not in _SURROUNDINGS for name in groups[group]]
        names = [
            name
            for name in (*names, *_NO_THINGS)
            if name not in vocabulary.aliases and "object" not in vocabulary.kinds(name)
        ]
        prompts = [prompt([name]) for name in (*names, *vocabulary.objects)]
        others, own = np.split(backbone.texts(prompts, on_progress), [len(names)])
        distinct = (others @ own.T).max(axis=1) < _SYNONYM
        return cls(np.float32(text.scale) * others[distinct], np.float32(text.scale) * own)

    def sparing(self, embeddings: Floats) -> "OtherObjects":
        """Without those that labelled photos are mistaken for."""
        if not len(embeddings) or not len(self.prompts):
            return self
        leads = embeddings @ self.prompts.T - logsumexp(embeddings @ self.own.T)
        kept = (leads > 0).mean(axis=0) <= _LABELLED_SHARE
        if not kept.any():
            return OtherObjects(self.prompts[kept], self.own)
        usual, worst = np.quantile(logsumexp(leads[:, kept]), [0.5, 1 - _LABELLED_SHARE]).tolist()
        margin = max(self.margin, usual + _USUAL_LEAD, worst + _WORST_LEAD)
        return OtherObjects(self.prompts[kept], self.own, margin)

    def inside(self, embeddings: Floats) -> Floats:
        """[N]: the log-odds that a photo shows one of the vocabulary's objects."""
        if not len(self.prompts):
            return np.full(len(embeddings), np.inf, np.float32)
        own, others = logsumexp(embeddings @ self.own.T), logsumexp(embeddings @ self.prompts.T)
        return (own + np.float32(self.margin) - others)[:, 0]
