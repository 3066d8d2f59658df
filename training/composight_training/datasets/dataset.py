"""A data set, whatever form it was read from."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, Self

from composight.images.boxes import Box
from composight.vocabulary import Vocabulary
from composight.vocabulary.composition import Composition, Instance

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
PRECEDENCE: tuple[Split, ...] = ("test", "val", "train")
"""An image that is in two splits stays in the earlier, so that it is never trained on."""

# Slips in a list of single objects touch a few of its images; scenes touch many.
_SCENE_SHARE = 0.1
_FEW_SLIPS = 4


@dataclass(frozen=True, slots=True)
class Sample:
    """`row` is the row that a spreadsheet shows or, without a CSV file, a count from 1."""

    image: Path
    composition: Composition
    split: Split
    row: int
    box: Box | None = None


def by_image(samples: Iterable[Sample]) -> dict[Path, list[Sample]]:
    rows: dict[Path, list[Sample]] = defaultdict(list)
    for sample in samples:
        rows[sample.image].append(sample)
    return dict(rows)


def with_several_labels(samples: Iterable[Sample]) -> list[list[Sample]]:
    """The rows of each image whose rows do not all say the same."""
    images = by_image(samples).values()
    return [rows for rows in images if len({each.composition for each in rows}) > 1]


def are_scenes(samples: Sequence[Sample]) -> bool:
    """Whether a row is one object of its image, and not a label for the whole of it."""
    if any(sample.box for sample in samples):
        return True
    several, images = len(with_several_labels(samples)), len(by_image(samples))
    return several > images / 2 or several > max(_FEW_SLIPS, _SCENE_SHARE * images)


@dataclass(frozen=True)
class Dataset:
    """`notes` tell the user what reading decided. `listed` holds the field's pair lists.

    `read_as_scenes` keeps `has_scenes` from changing when rows are left out later. `drawn`
    names the splits that reading made itself, as the labels gave none.
    """

    root: Path
    samples: tuple[Sample, ...]
    vocabulary: Vocabulary
    declared: tuple[Composition, ...]
    seen: frozenset[Composition]
    notes: tuple[str, ...] = ()
    listed: Mapping[str, frozenset[Composition]] = field(default_factory=dict)
    read_as_scenes: bool | None = None
    drawn: frozenset[str] = frozenset()

    @property
    def has_scenes(self) -> bool:
        """In scenes, a label with no value of a `pick: one` group leaves that group unknown."""
        return are_scenes(self.samples) if self.read_as_scenes is None else self.read_as_scenes

    def photos(self, split: str | None = None) -> dict[Path, tuple[Instance, ...]]:
        """Each image's objects, both in the order of the rows."""
        images = by_image(self.samples if split is None else self.split(split))
        return {
            image: tuple(Instance(each.composition, each.box) for each in rows)
            for image, rows in images.items()
        }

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
