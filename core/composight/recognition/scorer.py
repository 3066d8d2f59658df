"""The two sides of the inner product that scores compositions, with the user's added words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from composight.arrays import Floats, Ints
from composight.model.lexicon import Lexicon
from composight.vocabulary.composition import Composition


@dataclass(frozen=True, slots=True)
class ImageScores:
    """What meets composition vectors in each world. Under the mask, none scores over `highest`."""

    closed: Floats
    open: Floats
    highest: float = float("inf")


ImageSide = Callable[[Floats], ImageScores]


class Scorer(Protocol):
    lexicon: Lexicon
    width: int

    def compose_ids(self, attributes: Ints, objects: Ints) -> Floats:
        """[C, width] for ids of the lexicon's vocabulary."""

    def compose(self, compositions: Sequence[Composition]) -> Floats: ...

    def image_side(self, feasibility: Floats) -> ImageSide:
        """For image vectors, given the feasibility [A, O] of pairs under the user's rules."""

    def probabilities(self, scores: Sequence[float], *, open_world: bool) -> Floats:
        """For the leading scores of a world, best first."""
