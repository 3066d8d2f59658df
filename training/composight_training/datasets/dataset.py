"""A data set, whatever form it was read from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, Self

from composight.vocabulary import Vocabulary
from composight.vocabulary.composition import Composition

Split = Literal["train", "val", "test"]

SPLIT_NAMES: dict[str, Split] = {
    "train": "train",
    "training": "train",
    "val": "val",
    "valid": "val",
    "validation": "val",
    "dev": "val",
    "test": "test",
    "testing": "test",
}


@dataclass(frozen=True, slots=True)
class Sample:
    """`row` is the row that a spreadsheet shows or, without a CSV file, a count from 1."""

    image: Path
    composition: Composition
    split: Split
    row: int


@dataclass(frozen=True)
class Dataset:
    """`notes` tell the user what reading decided. `listed` holds the field's pair lists."""

    root: Path
    samples: tuple[Sample, ...]
    vocabulary: Vocabulary
    declared: tuple[Composition, ...]
    seen: frozenset[Composition]
    notes: tuple[str, ...] = ()
    listed: Mapping[str, frozenset[Composition]] = field(default_factory=dict)

    def split(self, name: str) -> tuple[Sample, ...]:
        return tuple(sample for sample in self.samples if sample.split == name)

    def candidates(self, split: str) -> tuple[Composition, ...]:
        """The protocol's closed world: the compositions of training and of this split."""
        wanted = {sample.composition for sample in self.split(split)}
        wanted.update(self.seen, self.listed.get(split, ()))
        return tuple(each for each in self.declared if each in wanted)

    def with_samples(self, samples: tuple[Sample, ...]) -> Self:
        """The same words and declared compositions over other images."""
        seen = frozenset(sample.composition for sample in samples if sample.split == "train")
        return replace(self, samples=samples, seen=seen.union(self.listed.get("train", ())))
