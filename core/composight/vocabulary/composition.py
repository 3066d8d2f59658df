"""A composition: any number of attributes and one object."""

import builtins
from dataclasses import dataclass
from typing import Literal

from composight.images.boxes import Box

Origin = Literal["seen", "unseen", "new"]
"""`seen` has training images, `unseen` is declared but has none, and `new` is neither."""


@dataclass(frozen=True, eq=False, slots=True)
class Composition:
    """The order of the attributes shows in the label, and plays no part in equality."""

    attributes: tuple[str, ...]
    object: str

    @property
    def label(self) -> str:
        return " ".join((*self.attributes, self.object))

    def __eq__(self, other: builtins.object) -> bool:
        return (
            isinstance(other, Composition)
            and self.object == other.object
            and set(self.attributes) == set(other.attributes)
        )

    def __hash__(self) -> int:
        return hash((frozenset(self.attributes), self.object))


@dataclass(frozen=True, slots=True)
class Instance:
    """One labelled object of a photo. Without a `box`, it may be anywhere in it."""

    composition: Composition
    box: Box | None = None
