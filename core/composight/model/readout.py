"""From the visual pathway's output to a probability for each word."""

from dataclasses import dataclass

import numpy as np

from composight.arrays import Floats
from composight.model.layout import Layout
from composight.model.probability import log_complement, logsumexp
from composight.vocabulary import Vocabulary

# In nats: how far the text tower must prefer an attribute to none before it counts as present.
ATTRIBUTE_MARGIN = 1.5


@dataclass(frozen=True)
class Readout:
    """Reads words off the visual pathway's output. Rows are the attributes, then the objects.

    `vectors` [words, D] is the best additive account of the composer: a composition's vector is
    near the sum of its words' rows. `scales` and `biases` [words] calibrate their scores, and
    `pair_biases` [O, A] adds how usual each attribute is for the likely objects.
    `prompts` [words, E] holds the text tower's directions times its scale, or zeros without one.
    """

    vocabulary: Vocabulary
    vectors: Floats
    scales: Floats
    biases: Floats
    pair_biases: Floats
    prompts: Floats

    @property
    def joint_width(self) -> int:
        return int(self.vectors.shape[1])

    def image_vectors(
        self, layout: Layout, joint: Floats, embedding: Floats, normaliser: Floats
    ) -> Floats:
        scores = joint @ self.vectors.T
        logits = scores * self.scales + self.biases
        count = len(self.vocabulary.attributes)
        objects = logits[:, count:] - logsumexp(logits[:, count:])
        logits[:, :count] += np.exp(objects) @ self.pair_biases
        text_logits = embedding @ self.prompts.T
        zero = np.zeros((len(joint), 1), dtype=np.float32)
        partitions, text_partitions, present, absent = [], [], [], []
        start = 0
        for group in self.vocabulary.attribute_groups.values():
            own = slice(start, start := start + len(group.values))
            if group.pick == "any" or not group.values:
                partitions.append(zero)
                text_partitions.append(zero + ATTRIBUTE_MARGIN)
                present.append(-np.logaddexp(0, -logits[:, own]))
                absent.append(-np.logaddexp(0, logits[:, own]))
                continue
            none = zero[:, : int(group.pick == "at-most-one")]
            partitions.append(logsumexp(np.hstack([scores[:, own], none])))
            text_partitions.append(
                logsumexp(np.hstack([text_logits[:, own], none + ATTRIBUTE_MARGIN]))
            )
            shares = logits[:, own] - logsumexp(np.hstack([logits[:, own], none]))
            present.append(shares)
            absent.append(log_complement(shares))
        partitions.append(logsumexp(scores[:, count:]))
        text_partitions.append(logsumexp(text_logits[:, count:]))
        return layout.image_vectors(
            joint=joint,
            embedding=embedding,
            partitions=partitions,
            text_partitions=text_partitions,
            normaliser=normaliser,
            present=present,
            absent=absent,
            objects=objects,
            other_objects=log_complement(objects),
        )
