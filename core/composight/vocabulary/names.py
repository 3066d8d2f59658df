"""The attributes and objects that a model knows, and the rules for combining them."""

import difflib
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from composight.arrays import Bools, Ints
from composight.errors import UnknownWordError, VocabularyError
from composight.vocabulary.composition import Composition
from composight.vocabulary.nesting import ADDED_GROUP, Children, children, descendants

Pick = Literal["one", "at-most-one", "any"]
Kind = Literal["attribute", "object"]
KINDS: tuple[Kind, Kind] = ("attribute", "object")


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

    One name may be both an attribute and an object, as "orange" is. A parent stands for its
    children: it may be a name itself, a group, or only a key of `nesting`.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    attribute_groups: dict[str, AttributeGroup]
    object_groups: dict[str, tuple[str, ...]]
    aliases: dict[str, str] = {}
    compositions: tuple[Composition, ...] = ()
    # Left out when empty, since a model's id is a hash of its manifest.
    nesting: dict[str, tuple[str, ...]] = Field({}, exclude_if=lambda value: not value)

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
        self._check_nesting()
        for alias, name in self.aliases.items():
            if not self.kinds(name):
                raise VocabularyError(
                    f"The alias {alias!r} stands for {name!r}, which is not in the vocabulary."
                )
        return self

    def _check_nesting(self) -> None:
        for parent, below in self.nesting.items():
            if any(parent in descendants(child, self.nesting) for child in below):
                raise VocabularyError(f"{parent!r} is nested inside itself.")
        for parent, below in self.nesting.items():
            if missing := [n for n in below if not self.kinds(n) and not self.nesting.get(n)]:
                raise VocabularyError(
                    f"{missing[0]!r} is nested in {parent!r}, but is not in the vocabulary. "
                    "List it under `attributes` or `objects` too."
                )
        for parent, below in self.nesting.items():
            if not any({*below} <= {*self.children(kind).get(parent, ())} for kind in KINDS):
                raise VocabularyError(
                    f"The names nested in {parent!r} must be all attributes or all objects."
                )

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

    def ids(self, kind: Kind) -> dict[str, int]:
        return self.attribute_ids if kind == "attribute" else self.object_ids

    def children(self, kind: Kind) -> Children:
        """For each parent, whether declared or implied, the words directly below it."""
        return self._children[kind]

    @cached_property
    def _children(self) -> dict[Kind, Children]:
        attributes = {name: group.values for name, group in self.attribute_groups.items()}
        return {
            "attribute": children(attributes, self.nesting),
            "object": children(self.object_groups, self.nesting),
        }

    def kinds(self, word: str) -> tuple[Kind, ...]:
        """The kinds of which this is a name or a parent."""
        return tuple(k for k in KINDS if word in self.ids(k) or word in self.children(k))

    def members(self, name: str, kind: Kind) -> tuple[str, ...]:
        """The names that a name, alias or parent stands for. A name comes first among its own."""
        below = descendants(self.lookup(name, kind), self.children(kind))
        return tuple(each for each in below if each in self.ids(kind))

    def parents(self, name: str, kind: Kind) -> tuple[str, ...]:
        """All the parents that stand for a word, nearest first."""
        return tuple(descendants(self.lookup(name, kind), self._above[kind])[1:])

    @cached_property
    def _above(self) -> dict[Kind, dict[str, list[str]]]:
        above: dict[Kind, dict[str, list[str]]] = {kind: {} for kind in KINDS}
        for kind in KINDS:
            for parent, below in self.children(kind).items():
                for child in below:
                    above[kind].setdefault(child, []).append(parent)
        return above

    def ordered(self, attributes: Collection[str]) -> tuple[str, ...]:
        """Attributes and parents in vocabulary order, but for a parent of another of them."""
        wider = {parent for name in attributes for parent in self.parents(name, "attribute")}
        places = {n: self.attribute_ids[self.members(n, "attribute")[0]] for n in attributes}
        return tuple(sorted(places.keys() - wider, key=lambda name: (places[name], name)))

    def rivals(self, attribute: str) -> tuple[str, ...]:
        """The attributes that a thing with this one cannot have, the attribute among them."""
        groups = self.attribute_groups.values()
        return next((g.values for g in groups if g.pick != "any" and attribute in g.values), ())

    def with_word(self, name: str, kind: Kind, group: str | None = None) -> "Vocabulary":
        """With one more name, last in its group."""
        attributes, objects = dict(self.attribute_groups), dict(self.object_groups)
        group = group or ADDED_GROUP
        if kind == "attribute":
            own = attributes.get(group, AttributeGroup(values=()))
            attributes[group] = own.model_copy(update={"values": (*own.values, name)})
        else:
            objects[group] = (*objects.get(group, ()), name)
        return self._changed(attribute_groups=attributes, object_groups=objects)

    def with_aliases(self, aliases: Mapping[str, str]) -> "Vocabulary":
        """With those of these aliases that stand for one of its words and hide none."""
        usable = {a: n for a, n in aliases.items() if self.kinds(n) and a not in self._names}
        return self._changed(aliases={**self.aliases, **usable}) if usable else self

    @cached_property
    def _names(self) -> frozenset[str]:
        return frozenset((*self.attributes, *self.objects))

    def _changed(self, **fields: object) -> "Vocabulary":
        """`model_copy` would keep the cached properties."""
        own = {name: getattr(self, name) for name in Vocabulary.model_fields}
        return Vocabulary(**{**own, **fields})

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
        name = self.lookup(word, kind)
        if name not in self.ids(kind):
            raise UnknownWordError(
                f"{word!r} is not a known {kind}, but a parent of some. "
                f"Name one, such as {', '.join(self.members(name, kind)[:5])}."
            )
        return name

    def lookup(self, word: str, kind: Kind) -> str:
        """As `resolve`, where a parent that is no name will do too."""
        known, name = self.ids(kind), normalise(word)
        if name in known:
            return name
        for each in (self.aliases.get(name, name), name):
            if kind in self.kinds(each):
                return each
        nearest = difflib.get_close_matches(name, known)
        hint = f" The nearest are: {', '.join(nearest)}." if nearest else ""
        raise UnknownWordError(f"{word!r} is not a known {kind}.{hint}")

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
