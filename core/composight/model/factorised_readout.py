"""The word probabilities of a model whose visual pathway gives a logit for each word."""

from dataclasses import dataclass

import numpy as np

from composight.arrays import Floats
from composight.model.factorisation import Factorisation
from composight.model.layout import Layout
from composight.model.probability import log_complement, log_sigmoid, logsumexp
from composight.model.readout import ATTRIBUTE_MARGIN
from composight.vocabulary import Vocabulary


@dataclass(frozen=True)
class FactorisedReadout:
    """`prompts` [A + O, E] are as in `Readout`, and `others` [K, E] likewise for other objects.

    An image shows none of the vocabulary's objects as far as the text tower prefers the others by
    more than `other_margin` nats. The objects' probabilities add up to the rest.
    """

    vocabulary: Vocabulary
    factorisation: Factorisation
    prompts: Floats
    others: Floats
    other_margin: float

    @property
    def joint_width(self) -> int:
        """The attributes' logits, and a zero, so that the part is never empty."""
        return len(self.vocabulary.attributes) + 1

    def image_vectors(self, layout: Layout, logits: Floats, embedding: Floats) -> Floats:
        attributes, objects = np.split(logits, [len(self.vocabulary.attributes)], axis=1)
        text_attributes, text_objects = np.split(
            embedding @ self.prompts.T, attributes.shape[1:], 1
        )
        zero = np.zeros((len(logits), 1), np.float32)
        known, inside = logsumexp(text_objects), zero
        if len(self.others):
            inside = log_sigmoid(known + self.other_margin - logsumexp(embedding @ self.others.T))
        objects = objects - logsumexp(objects) + inside
        present = self.factorisation.attributes(attributes, objects)
        text_partitions, start = [], 0
        for group in self.vocabulary.attribute_groups.values():
            values = text_attributes[:, start : (start := start + len(group.values))]
            none = zero + ATTRIBUTE_MARGIN
            if group.pick == "any" or not group.values:
                text_partitions.append(none)
            else:
                rivals = values if group.pick == "one" else np.hstack([values, none])
                text_partitions.append(logsumexp(rivals))
        return layout.image_vectors(
            joint=np.hstack([attributes, zero]),
            embedding=embedding,
            partitions=[zero] * (len(text_partitions) + 1),
            text_partitions=[*text_partitions, known - inside],
            normaliser=zero,
            present=[present],
            absent=[log_complement(present)],
            objects=objects,
            other_objects=log_complement(objects),
        )
