"""The attributes and objects that a model knows, and the rules for combining them."""

import difflib
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, model_validator

from composight.arrays import Bools, Ints
from composight.errors import UnknownWordError, VocabularyError
from composight.vocabulary.composition import Composition

Pick = Literal["one", "at-most-one", "any"]
Kind = Literal["attribute", "object"]


def normalise(name: str) -> str:
    """The one spelling of a name: lower case, single spaces, a straight apostrophe."""
    return " ".join(unicodedata.normalize("NFKC", name).replace("’", "'").lower().split())


class AttributeGroup(BaseModel):
    """`applies_to` names object groups; without it the group applies to every object."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    pick: Pick = "any"
    values: tuple[str, ...]
    applies_to: tuple[str, ...] | None = None


class Vocabulary(BaseModel):
    """Normalised names in groups. A name's id is its place in `attributes` or `objects`.

    One name may be both an attribute and an object, as "orange" is.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    attribute_groups: dict[str, AttributeGroup]
    object_groups: dict[str, tuple[str, ...]]
    aliases: dict[str, str] = {}
    compositions: tuple[Composition, ...] = ()

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.objects:
            raise VocabularyError("The vocabulary has no objects; list at least one.")
        for kind, names in (("attribute", self.attributes), ("object", self.objects)):
            if repeated := [name for name, count in Counter(names).items() if count > 1]:
                raise VocabularyError(f"The {kind} {repeated[0]!r} is listed twice; keep one.")
        for name, group in self.attribute_groups.items():
            if missing := sorted(set(group.applies_to or ()) - set(self.object_groups)):
                raise VocabularyError(
                    f"The attribute group {name!r} applies to {missing[0]!r}, which is not an "
                    f"object group. The groups are: {', '.join(self.object_groups)}."
                )
        for alias, name in self.aliases.items():
            if name not in self.attribute_ids and name not in self.object_ids:
                raise VocabularyError(
                    f"The alias {alias!r} stands for {name!r}, which is not in the vocabulary."
                )
        return self

    @cached_property
    def attributes(self) -> tuple[str, ...]:
        return tuple(name for group in self.attribute_groups.values() for name in group.values)

    @cached_property
    def objects(self) -> tuple[str, ...]:
        return tuple(name for names in self.object_groups.values() for name in names)

    @cached_property
    def attribute_ids(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(self.attributes)}

    @cached_property
    def object_ids(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(self.objects)}

    def group_ids(self) -> Ints:
        """[attributes]: each attribute's place in `attribute_groups`."""
        sizes = [len(group.values) for group in self.attribute_groups.values()]
        return np.repeat(np.arange(len(sizes), dtype=np.int64), sizes)

    def applicable(self) -> Bools:
        """[attributes, objects]: the pairs that `applies_to` allows."""
        homes = [group for group, names in self.object_groups.items() for _ in names]
        rows = [
            [group.applies_to is None or home in group.applies_to for home in homes]
            for group in self.attribute_groups.values()
        ]
        return np.array(rows, dtype=bool).reshape(-1, len(homes))[self.group_ids()]

    def resolve(self, word: str, kind: Kind) -> str:
        """The name that a word or alias stands for."""
        known = self.attribute_ids if kind == "attribute" else self.object_ids
        name = normalise(word)
        name = name if name in known else self.aliases.get(name, name)
        if name not in known:
            nearest = difflib.get_close_matches(name, known)
            hint = f" The nearest are: {', '.join(nearest)}." if nearest else ""
            raise UnknownWordError(f"{word!r} is not a known {kind}.{hint}")
        return name

    def composition(self, attributes: Iterable[str], object: str) -> Composition:
        """The composition of these words, with its attributes in vocabulary order."""
        names = {self.resolve(word, "attribute") for word in attributes}
        ordered = sorted(names, key=self.attribute_ids.__getitem__)
        return Composition(tuple(ordered), self.resolve(object, "object"))

    def encode(self, compositions: Sequence[Composition]) -> tuple[Ints, Ints]:
        """Attribute ids [compositions, longest], padded with -1, and object ids [compositions]."""
        longest = max((len(each.attributes) for each in compositions), default=0)
        attributes = np.full((len(compositions), max(longest, 1)), -1, dtype=np.int64)
        for row, each in zip(attributes, compositions, strict=True):
            row[: len(each.attributes)] = [self.attribute_ids[name] for name in each.attributes]
        objects = np.array([self.object_ids[each.object] for each in compositions], dtype=np.int64)
        return attributes, objects

    def decode(self, attributes: Iterable[int], object: int) -> Composition:
        """The composition in one row of `encode`."""
        names = tuple(self.attributes[i] for i in sorted(attributes) if i >= 0)
        return Composition(names, self.objects[object])
