"""A data set with its backbone features, in the shapes that training needs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from composight.arrays import Bools, Floats, Ints
from composight.vocabulary import Vocabulary
from composight.vocabulary.composition import Composition
from composight_training.datasets import Dataset
from composight_training.datasets.worlds import CompositionIds, World


@dataclass(frozen=True)
class Split:
    """One split in its closed world. The candidates begin with `TrainingData.seen`, in order."""

    features: Floats  # [N, F]
    truth: Ints  # [N]: each image's place among the candidates
    candidates: tuple[Composition, ...]
    ids: CompositionIds
    seen: Bools  # [candidates]


@dataclass(frozen=True)
class TrainingData:
    """`features` has a row for each of `dataset.samples`."""

    dataset: Dataset
    features: Floats

    @property
    def vocabulary(self) -> Vocabulary:
        return self.dataset.vocabulary

    @cached_property
    def seen(self) -> tuple[Composition, ...]:
        return tuple(each for each in self.dataset.declared if each in self.dataset.seen)

    @cached_property
    def unseen(self) -> tuple[Composition, ...]:
        return tuple(each for each in self.dataset.declared if each not in self.dataset.seen)

    @cached_property
    def max_attributes(self) -> int:
        return max(len(each.attributes) for each in self.dataset.declared)

    @cached_property
    def world(self) -> World:
        return World(self.vocabulary, self.max_attributes)

    @cached_property
    def seen_pairs(self) -> Bools:
        """[A, O]: the attributes and objects that meet in a training image."""
        ids, vocabulary = self.train.ids, self.vocabulary
        pairs = np.zeros((len(vocabulary.attributes) + 1, len(vocabulary.objects)), bool)
        pairs[ids.attributes, ids.objects[:, None]] = True
        return pairs[:-1]

    @cached_property
    def train(self) -> Split:
        return self.split("train")

    @cached_property
    def val(self) -> Split:
        return self.split("val")

    def split(self, name: str) -> Split:
        rows = [row for row, sample in enumerate(self.dataset.samples) if sample.split == name]
        labels = [self.dataset.samples[row].composition for row in rows]
        candidates = tuple(dict.fromkeys([*self.seen, *labels]))
        places = {each: place for place, each in enumerate(candidates)}
        return Split(
            features=self.features[rows],
            truth=np.array([places[label] for label in labels], np.int64),
            candidates=candidates,
            ids=CompositionIds.of(candidates, self.vocabulary),
            seen=np.arange(len(candidates)) < len(self.seen),
        )


Problem = TrainingData
"""Its name in the first release, where `export_model` and `train_blend` took one as `problem`."""
