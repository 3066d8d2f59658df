"""The image vector: everything that any query needs of an image, laid out for inner products."""

from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from composight.arrays import Floats
from composight.probability import logsumexp
from composight.vocabulary import Vocabulary

LEAST_LOG_PROBABILITY = -20.0
# In nats: how far the text tower must prefer an attribute to none before it counts as present.
ATTRIBUTE_MARGIN = 1.5


@dataclass(frozen=True)
class Layout:
    """The columns of an image vector.

    A *contest* is a choice among known words: one for each attribute group, and last one for the
    object. `masses` and `rivals` let a word that is added later enter a contest on equal terms.
    """

    joint: slice  # the visual pathway's output
    embedding: slice  # the backbone's pooled output, unit length
    one: slice  # the constant 1
    masses: slice  # for each contest, the log-sum of the known words' scores
    rivals: slice  # for each contest, the log-sum of the text tower's logits for the known words
    normaliser: slice  # the log-sum of the declared compositions' scores
    present: slice  # log P(attribute)
    absent: slice  # log P(not attribute)
    objects: slice  # log P(object)
    other_objects: slice  # log P(not object)

    @classmethod
    def of(cls, vocabulary: Vocabulary, joint: int, embedding: int) -> "Layout":
        contests = len(vocabulary.attribute_groups) + 1
        attributes, objects = len(vocabulary.attributes), len(vocabulary.objects)
        words = (attributes, attributes, objects, objects)
        widths = (0, joint, embedding, 1, contests, contests, 1, *words)
        return cls(*(slice(start, stop) for start, stop in pairwise(accumulate(widths))))

    @property
    def width(self) -> int:
        return int(self.other_objects.stop)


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

    def image_vectors(self, joint: Floats, embedding: Floats, normaliser: Floats) -> Floats:
        scores = joint @ self.vectors.T
        logits = scores * self.scales + self.biases
        count = len(self.vocabulary.attributes)
        objects = logits[:, count:] - logsumexp(logits[:, count:])
        logits[:, :count] += np.exp(objects) @ self.pair_biases
        text_logits = embedding @ self.prompts.T
        zero = np.zeros((len(joint), 1), dtype=np.float32)
        masses, rivals, present, absent = [], [], [], []
        start = 0
        for group in self.vocabulary.attribute_groups.values():
            own = slice(start, start := start + len(group.values))
            if group.pick == "any" or not group.values:
                masses.append(zero)
                rivals.append(zero + ATTRIBUTE_MARGIN)
                present.append(-np.logaddexp(0, -logits[:, own]))
                absent.append(-np.logaddexp(0, logits[:, own]))
                continue
            none = zero[:, : int(group.pick == "at-most-one")]
            masses.append(logsumexp(np.hstack([scores[:, own], none])))
            rivals.append(logsumexp(np.hstack([text_logits[:, own], none + ATTRIBUTE_MARGIN])))
            shares = logits[:, own] - logsumexp(np.hstack([logits[:, own], none]))
            present.append(shares)
            absent.append(_complement(shares))
        masses.append(logsumexp(scores[:, count:]))
        rivals.append(logsumexp(text_logits[:, count:]))
        words = np.hstack([*present, *absent, objects, _complement(objects)])
        words = np.maximum(words, LEAST_LOG_PROBABILITY)
        columns = [joint, embedding, zero + 1, *masses, *rivals, normaliser, words]
        return np.hstack(columns, dtype=np.float32)


def _complement(log_probabilities: Floats) -> Floats:
    return np.log(-np.expm1(np.minimum(log_probabilities, -1e-7)))
