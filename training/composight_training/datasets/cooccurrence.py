"""Which words go together in a list of compositions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from composight.arrays import Floats
from composight.vocabulary import Vocabulary
from composight.vocabulary.composition import Composition
from composight_training.datasets.worlds import CompositionIds

# In images: how much an object's own counts are pulled towards those of all objects.
_SMOOTHING = 2.0


def membership(ids: CompositionIds, vocabulary: Vocabulary) -> Floats:
    """[C, A + O]: 1 where the composition has the word."""
    count = len(vocabulary.attributes)
    words = np.zeros((len(ids), count + len(vocabulary.objects) + 1), np.float32)
    np.put_along_axis(words, np.column_stack([ids.attributes, count + ids.objects]), 1, axis=1)
    return words[:, :-1]


@dataclass(frozen=True)
class Cooccurrence:
    """Counts of each attribute with each object [O, A], and of each object [O]."""

    vocabulary: Vocabulary
    pairs: Floats
    objects: Floats

    @classmethod
    def of(cls, labels: Sequence[Composition], vocabulary: Vocabulary) -> "Cooccurrence":
        attributes, objects = vocabulary.encode(labels)
        pairs = np.zeros((len(vocabulary.objects), len(vocabulary.attributes) + 1), np.float32)
        np.add.at(pairs, (objects[:, None], attributes), 1)
        totals = np.bincount(objects, minlength=len(pairs)).astype(np.float32)
        return cls(vocabulary, pairs[:, :-1], totals)

    def optional_odds(self) -> tuple[Floats, Floats]:
        """How likely each object is to take its optional attributes, as log-odds [O, A].

        Also each object's log-probability of taking none [O]. Values of one exclusive group share
        their odds, so that a colour never seen on an object is not held against it.
        """
        odds, bare = np.zeros_like(self.pairs), np.zeros_like(self.objects)
        groups = self.vocabulary.group_ids()
        for number, group in enumerate(self.vocabulary.attribute_groups.values()):
            members = np.flatnonzero(groups == number)
            if group.pick == "one" or not len(members):
                continue
            for choice in members[:, None] if group.pick == "any" else [members]:
                taken = self.pairs[:, choice].sum(axis=1).clip(max=self.objects)
                overall = (taken.sum() + 0.5) / (self.objects.sum() + 1)
                rate = (taken + _SMOOTHING * overall) / (self.objects + _SMOOTHING)
                odds[:, choice] = np.log(rate / (1 - rate) / len(choice))[:, None]
                bare += np.log(1 - rate)
        return odds, bare
