"""A list says more than its words do: "leather" is rare, but a listed "leather belt" is not."""

from collections.abc import Mapping, Sequence

import numpy as np

from composight.arrays import Floats
from composight.vocabulary import Vocabulary
from composight.vocabulary.composition import Composition


class ClosedList:
    """Compositions with a factorised model's `vectors` [C, W].

    Each one's bias moves it among those of its own object.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        compositions: Sequence[Composition],
        vectors: Floats,
        biases: Mapping[Composition, float],
    ) -> None:
        self.biases: Floats = np.array([biases.get(each, 0) for each in compositions], np.float32)
        objects = np.array([vocabulary.object_ids[each.object] for each in compositions], np.int64)
        order = np.argsort(objects, kind="stable")
        self._vectors, self._biases = vectors[order], self.biases[order]
        objects, self._starts = np.unique(objects[order], return_index=True)
        self._columns = len(vocabulary.attributes) + objects

    def joint(self, joint: Floats) -> Floats:
        """[N, W], shifted so that each object's best score with the biases is as without them."""
        shifted = joint.copy()
        for row in shifted:
            scores = self._vectors @ row
            row[self._columns] += self._best(scores) - self._best(scores + self._biases)
        return shifted

    def _best(self, scores: Floats) -> Floats:
        return np.maximum.reduceat(scores, self._starts)
