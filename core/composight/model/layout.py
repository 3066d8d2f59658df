"""The image vector: everything that any query needs of an image, laid out for inner products.

No other module knows where a part lies. They read parts with the methods that end in `_of`, and
write the vectors that meet an image vector with `query` and `word`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from composight.arrays import Floats, Ints
from composight.vocabulary import Kind, Vocabulary

LEAST_LOG_PROBABILITY = -20.0


@dataclass(frozen=True)
class Layout:
    """The columns of an image vector.

    Words compete in softmaxes: one for each attribute group, and last one for the object. The two
    log-partitions of each let a word that is added later compete on equal terms.
    """

    joint: slice  # the visual pathway's output
    embedding: slice  # the backbone's pooled output, unit length
    one: slice  # the constant 1
    partitions: slice  # for each softmax, the log-sum-exp of the known words' scores
    text_partitions: slice  # the same of the text tower's logits for those words
    normaliser: slice  # the log-sum-exp of the declared compositions' scores
    present: slice  # log P(attribute)
    absent: slice  # log P(not attribute)
    objects: slice  # log P(object)
    other_objects: slice  # log P(not object)

    @classmethod
    def of(cls, vocabulary: Vocabulary, joint: int, embedding: int) -> "Layout":
        softmaxes = len(vocabulary.attribute_groups) + 1
        attributes, objects = len(vocabulary.attributes), len(vocabulary.objects)
        words = (attributes, attributes, objects, objects)
        widths = (0, joint, embedding, 1, softmaxes, softmaxes, 1, *words)
        return cls(*(slice(start, stop) for start, stop in pairwise(accumulate(widths))))

    @property
    def width(self) -> int:
        return int(self.other_objects.stop)

    def image_vectors(
        self,
        *,
        joint: Floats,
        embedding: Floats,
        partitions: Sequence[Floats],
        text_partitions: Sequence[Floats],
        normaliser: Floats,
        present: Sequence[Floats],
        absent: Sequence[Floats],
        objects: Floats,
        other_objects: Floats,
    ) -> Floats:
        """[N, width] from parts that each have a row for an image. Sequences go by softmax."""
        one = np.ones((len(joint), 1), dtype=np.float32)
        dense = [joint, embedding, one, *partitions, *text_partitions, normaliser]
        words = np.hstack([*present, *absent, objects, other_objects])
        return np.hstack([*dense, np.maximum(words, LEAST_LOG_PROBABILITY)], dtype=np.float32)

    def joint_of(self, vectors: Floats) -> Floats:
        return vectors[..., self.joint]

    def embedding_of(self, vectors: Floats) -> Floats:
        return vectors[..., self.embedding]

    def log_probabilities_of(self, vectors: Floats) -> tuple[Floats, Floats]:
        """Of each attribute, and of each object."""
        return vectors[..., self.present], vectors[..., self.objects]

    def composition_width(self, *, added_words: bool) -> int:
        """How many columns a composition's vector has. They meet an image vector's first."""
        return int((self.normaliser if added_words else self.joint).stop)

    def composition_part_of(self, vectors: Floats, *, added_words: bool) -> Floats:
        return vectors[..., : self.composition_width(added_words=added_words)]

    def with_joint(self, vectors: Floats, joint: Floats) -> Floats:
        """A copy of image or composition vectors, with this for their joint part."""
        vectors = vectors.copy()
        vectors[..., self.joint] = joint
        return vectors

    def query(
        self,
        *,
        joint: Floats | float = 0,
        embedding: Floats | float = 0,
        constant: float = 0,
        normaliser: float = 0,
    ) -> Floats:
        """The vector that weighs these parts of an image vector so, and no other."""
        vector = np.zeros(self.width, dtype=np.float32)
        vector[self.joint], vector[self.embedding] = joint, embedding
        vector[self.one], vector[self.normaliser] = constant, normaliser
        return vector

    def word(self, kind: Kind, id: int, *, negated: bool = False) -> Floats:
        """The vector that picks log P(word), or log P(not word)."""
        if kind == "attribute":
            return self._pick(self.absent if negated else self.present, id)
        return self._pick(self.other_objects if negated else self.objects, id)

    def partition(self, softmax: int) -> Floats:
        """The vector that picks one softmax's log-partition."""
        return self._pick(self.partitions, softmax)

    def text_partition(self, softmax: int) -> Floats:
        return self._pick(self.text_partitions, softmax)

    def reads_embedding(self, query: Floats) -> bool:
        """Only free words and example images do."""
        return bool(self.embedding_of(query).any())

    def embedding_columns(self) -> Ints:
        """For an index, which may store the columns that are read together apart from the rest."""
        return np.arange(self.width)[self.embedding]

    def joint_columns(self) -> Ints:
        """Those that a query for a declared composition reads, besides its words'."""
        columns = np.arange(self.width)
        return np.concatenate([columns[self.joint], columns[self.normaliser]])

    def _pick(self, part: slice, place: int) -> Floats:
        vector = np.zeros(self.width, dtype=np.float32)
        vector[part.start + place] = 1
        return vector
