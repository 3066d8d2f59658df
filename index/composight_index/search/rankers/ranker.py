"""What the searcher needs of any order of the images."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, Protocol

import numpy as np

from composight.arrays import Bools, Floats, Ints
from composight.search.query import Query
from composight.search.ranking import Part
from composight.search.scene_ranking import Match
from composight.vocabulary.composition import Origin
from composight_index.engines.ranking import Matching

_STEPS = np.linspace(0, 1, 257)

Link = Callable[[Floats], Floats]
"""Maps values to scores, and never changes their order."""


class Ranker(Protocol):
    def best(self, count: int, keep: Bools) -> tuple[Ints, Floats]:
        """Rows and scores, best first. A longer list begins with a shorter one."""

    def matching(self, least: float, keep: Bools) -> Matching: ...

    def scores(self, rows: Ints) -> Floats: ...


class Reasons(NamedTuple):
    parts: tuple[Part, ...] = ()
    matches: tuple[Match, ...] = ()


@dataclass(frozen=True)
class Reading:
    """How a query was understood: see `SearchResult`."""

    query: Query = field(default_factory=Query)
    origin: Origin | None = None
    ignored: tuple[str, ...] = ()
    phrases: tuple[Query, ...] = ()


class PictureRanker(Ranker, Protocol):
    reading: Reading

    def reasons(self, rows: Ints, explain: bool) -> list[Reasons]: ...


class InOrder:
    """Every image scores 1, and they come in the order in which they were added."""

    def best(self, count: int, keep: Bools) -> tuple[Ints, Floats]:
        rows = np.flatnonzero(keep)[:count]
        return rows, self.scores(rows)

    def matching(self, least: float, keep: Bools) -> Matching:
        return Matching(np.flatnonzero(keep & (least <= 1)))

    def scores(self, rows: Ints) -> Floats:
        return np.ones(len(rows), np.float32)


@lru_cache(16)  # Most searches ask the same.
def least_value(link: Link, least: float, lowest: float, highest: float) -> float:
    """The least value whose score reaches `least`, which is infinite if all or none do."""
    values = _between(lowest, highest)
    reached = link(values) >= np.float64(least)
    if reached[0] or not reached[-1]:
        return -np.inf if reached[0] else np.inf
    for _ in range(4):
        first = reached.argmax()
        values = _between(float(values[first - 1]), float(values[first]))
        reached = link(values) >= np.float64(least)
    return float(values[reached.argmax()])


def _between(lowest: float, highest: float) -> Floats:
    return (lowest * (1 - _STEPS) + highest * _STEPS).astype(np.float32)
