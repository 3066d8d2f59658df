"""Compositions in bulk, as arrays of ids: the open world counted, listed and sampled."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from composight.arrays import Bools, Floats, Ints
from composight.vocabulary import Vocabulary
from composight.vocabulary.composition import Composition


@dataclass(frozen=True)
class CompositionIds:
    """Attribute ids [C, L], padded with -1, and object ids [C]."""

    attributes: Ints
    objects: Ints

    @classmethod
    def of(cls, compositions: Sequence[Composition], vocabulary: Vocabulary) -> "CompositionIds":
        return cls(*vocabulary.encode(compositions))

    @classmethod
    def join(cls, parts: Sequence["CompositionIds"]) -> "CompositionIds":
        """The rows of all the parts in order, without repeats."""
        length = max(part.attributes.shape[1] for part in parts)
        joined = cls(
            np.concatenate([part._padded(length) for part in parts]),
            np.concatenate([part.objects for part in parts]),
        )
        return joined[np.sort(np.unique(joined._keys(length), return_index=True)[1])]

    def __len__(self) -> int:
        return len(self.objects)

    def __getitem__(self, rows: Ints | Bools | slice) -> "CompositionIds":
        return CompositionIds(self.attributes[rows], self.objects[rows])

    def find(self, others: "CompositionIds") -> Ints:
        """[len(others)]: the row here of each of the others, or -1."""
        length = max(self.attributes.shape[1], others.attributes.shape[1])
        rows = {key: row for row, key in enumerate(self._keys(length).tolist())}
        return np.array([rows.get(key, -1) for key in others._keys(length).tolist()], np.int64)

    def feasibility(self, pairs: Floats) -> Floats:
        """[C]: the lowest of each row's entries in `pairs` [A, O]; 1 without attributes."""
        padded = np.concatenate([pairs, np.ones((1, pairs.shape[1]), np.float32)])
        lowest: Floats = padded[self.attributes, self.objects[:, None]].min(axis=1)
        return lowest

    def _padded(self, length: int) -> Ints:
        padding = ((0, 0), (0, length - self.attributes.shape[1]))
        return np.pad(self.attributes, padding, constant_values=-1)

    def _keys(self, length: int) -> NDArray[np.void]:
        rows = np.column_stack([np.sort(self._padded(length), axis=1), self.objects])
        return np.ascontiguousarray(rows, np.int32).view(f"V{4 * (length + 1)}").ravel()


@dataclass(frozen=True)
class World:
    """Every composition that `pick` and `applies_to` allow, up to `max_attributes`."""

    vocabulary: Vocabulary
    max_attributes: int

    @cached_property
    def size(self) -> int:
        total = 0
        for home, names in self.vocabulary.object_groups.items():
            by_length = [1] + [0] * self.max_attributes
            for ids, counts in self._choices(home):
                by_length = [
                    sum(
                        by_length[length - n] * math.comb(len(ids), n)
                        for n in counts
                        if n <= length
                    )
                    for length in range(self.max_attributes + 1)
                ]
            total += sum(by_length) * len(names)
        return total

    def everything(self) -> CompositionIds:
        """Look at `size` first: it grows exponentially with the number of groups."""
        length = max(self.max_attributes, 1)
        attributes, objects = [], []
        for home, names in self.vocabulary.object_groups.items():
            sets: list[tuple[int, ...]] = [()]
            for ids, counts in self._choices(home):
                sets = [
                    chosen + more
                    for chosen in sets
                    for n in counts
                    if len(chosen) + n <= self.max_attributes
                    for more in combinations(ids, n)
                ]
            rows = np.array([each + (-1,) * (length - len(each)) for each in sets], np.int64)
            owners = np.array([self.vocabulary.object_ids[name] for name in names], np.int64)
            attributes.append(np.tile(rows.reshape(-1, length), (len(names), 1)))
            objects.append(np.repeat(owners, len(sets)))
        return CompositionIds(np.concatenate(attributes), np.concatenate(objects))

    def sample(self, count: int, rng: np.random.Generator) -> CompositionIds:
        """At most `count` distinct compositions; all of them if there are no more."""
        if self.size <= count:
            return self.everything()
        vocabulary = self.vocabulary
        objects = rng.integers(len(vocabulary.objects), size=count)
        # Each row takes its attributes in order of priority: 0 is never, above 1 is required.
        priority = (
            rng.random((count, len(vocabulary.attributes))) * vocabulary.applicable().T[objects]
        )
        for number, group in enumerate(vocabulary.attribute_groups.values()):
            if group.pick != "any" and group.values:
                members = vocabulary.group_ids() == number
                drawn = priority[:, members]
                winner = (drawn == drawn.max(axis=1, keepdims=True)) & (drawn > 0)
                priority[:, members] = winner * (drawn + (group.pick == "one"))
        order = np.argsort(-priority, axis=1)[:, : self.max_attributes]
        ranked = np.take_along_axis(priority, order, axis=1)
        lengths = rng.integers(1, max(self.max_attributes, 1) + 1, size=(count, 1))
        taken = (ranked > 1) | ((ranked > 0) & (np.arange(order.shape[1]) < lengths))
        attributes = np.full((count, max(self.max_attributes, 1)), -1, np.int64)
        attributes[:, : order.shape[1]] = np.where(taken, order, -1)
        complete = (priority > 1).sum(axis=1) <= self.max_attributes
        return CompositionIds.join([CompositionIds(attributes, objects)[complete]])

    def _choices(self, home: str) -> list[tuple[list[int], range]]:
        """For one object group: each attribute group's ids, and how many may be taken."""
        choices = []
        for group in self.vocabulary.attribute_groups.values():
            if group.values and (group.applies_to is None or home in group.applies_to):
                most = self.max_attributes if group.pick == "any" else 1
                ids = [self.vocabulary.attribute_ids[name] for name in group.values]
                choices.append((ids, range(group.pick == "one", most + 1)))
        # Required groups first, so that no partial set is built only to be dropped.
        return sorted(choices, key=lambda choice: -choice[1].start)
