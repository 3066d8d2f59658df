"""A query's score as a tree: probabilities, each read from an inner product, joined by and and or.

A factor's `readings` [M, width] meet an image vector, and `probability` maps those products
[..., M] to the chance that the image meets it. An index can only rank by one vector at a time, so
a factor also has `pointers`: the best images by it are among the best by one of those.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import accumulate, pairwise

import numpy as np

from composight.arrays import Floats

Link = Callable[[Floats], Floats]

MAX_POINTERS = 24
"""Each is a search of the index."""
# One of two colours is nearly always the likelier by far, even where a thing has both.
_SHARED_ODDS = 6.0
_LEAST = np.float32(1e-7)


class Factor(ABC):
    @property
    @abstractmethod
    def readings(self) -> Floats: ...

    @abstractmethod
    def probability(self, products: Floats) -> Floats: ...

    @abstractmethod
    def pointers(self, most: int) -> Floats:
        """[1 to most, width], in nats."""

    def of(self, image_vectors: Floats) -> Floats:
        return self.probability(image_vectors @ self.readings.T)


@dataclass(frozen=True)
class Reading(Factor):
    """`link` never falls as the product rises."""

    vector: Floats
    link: Link

    @property
    def readings(self) -> Floats:
        return self.vector[None]

    def probability(self, products: Floats) -> Floats:
        return self.link(products[..., 0])

    def pointers(self, most: int) -> Floats:
        return self.readings


@dataclass(frozen=True)
class _Joined(Factor):
    factors: Sequence[Factor]

    @cached_property
    def _places(self) -> list[slice]:
        ends = accumulate((len(each.readings) for each in self.factors), initial=0)
        return [slice(start, end) for start, end in pairwise(ends)]

    @property
    def readings(self) -> Floats:
        return np.concatenate([each.readings for each in self.factors])

    def _probabilities(self, products: Floats) -> list[Floats]:
        parts = zip(self.factors, self._places, strict=True)
        return [each.probability(products[..., place]) for each, place in parts]


@dataclass(frozen=True)
class AllOf(_Joined):
    def probability(self, products: Floats) -> Floats:
        return reduce(np.multiply, self._probabilities(products))

    def pointers(self, most: int) -> Floats:
        sums = np.zeros_like(self.factors[0].pointers(1))
        for each in reversed(self.factors):  # The object is last, and needs its pointers most.
            own = each.pointers(most // len(sums))
            sums = (sums[:, None] + own).reshape(-1, own.shape[1])
        return sums


@dataclass(frozen=True)
class SharedBy(AllOf):
    """Values of one exclusive group, such as two colours."""

    def probability(self, products: Floats) -> Floats:
        return shared(self._probabilities(products))

    def pointers(self, most: int) -> Floats:
        return super().pointers(most) / np.float32(len(self.factors))


@dataclass(frozen=True)
class _Raised(Factor):
    factor: Factor
    odds: float

    @property
    def readings(self) -> Floats:
        return self.factor.readings

    def probability(self, products: Floats) -> Floats:
        return _with_odds(self.factor.probability(products), self.odds)

    def pointers(self, most: int) -> Floats:
        return self.factor.pointers(most)


@dataclass(frozen=True)
class AnyOf(_Joined):
    """Of factors that are `exclusive`, or else independent.

    `summary` is the one pointer to use where there is no room for those of each factor.
    """

    exclusive: bool
    summary: Floats | None = None

    def probability(self, products: Floats) -> Floats:
        return union(self._probabilities(products), exclusive=self.exclusive)

    def pointers(self, most: int) -> Floats:
        if most >= len(self.factors):
            return np.concatenate([f.pointers(most // len(self.factors)) for f in self.factors])
        if self.summary is not None:
            return self.summary[None]
        mean: Floats = np.mean([each.pointers(1) for each in self.factors], axis=0)
        return mean


@dataclass(frozen=True)
class Not(Factor):
    factor: Factor
    pointer: Floats

    @property
    def readings(self) -> Floats:
        return self.factor.readings

    def probability(self, products: Floats) -> Floats:
        return np.maximum(1 - self.factor.probability(products), _LEAST)

    def pointers(self, most: int) -> Floats:
        return self.pointer[None]


def union(probabilities: Sequence[Floats], *, exclusive: bool) -> Floats:
    if exclusive:
        return np.minimum(reduce(np.add, probabilities), 1)
    either: Floats = reduce(lambda one, other: one + other * (1 - one), probabilities)
    return either


def shared(probabilities: Sequence[Floats]) -> Floats:
    """1 where the values share their group's probability evenly, and 0 where one has none."""
    count = len(probabilities)
    evenness = count * reduce(np.multiply, probabilities) ** np.float32(1 / count)
    return _with_odds(np.minimum(evenness, 1), _SHARED_ODDS)


def raised(factor: Factor, odds: float) -> Factor:
    """With its odds multiplied, which changes no order."""
    if isinstance(factor, Reading):
        return Reading(factor.vector, lambda products: _with_odds(factor.link(products), odds))
    return _Raised(factor, odds)


def _with_odds(probabilities: Floats, odds: float) -> Floats:
    scaled = np.float32(odds) * probabilities
    higher: Floats = scaled / (scaled + (1 - probabilities))
    return higher


def from_log(log_probabilities: Floats) -> Floats:
    return np.exp(np.minimum(log_probabilities, 0))


def all_of(factors: Sequence[Factor]) -> Factor:
    """Log-probabilities add up to one reading, so that most queries are one inner product."""
    logs = [each for each in factors if isinstance(each, Reading) and each.link is from_log]
    others = [each for each in factors if not any(each is own for own in logs)]
    if logs:
        others.insert(0, Reading(np.sum([each.vector for each in logs], axis=0), from_log))
    return others[0] if len(others) == 1 else AllOf(others)
