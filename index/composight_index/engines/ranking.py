"""What a search asks of a vector index, and how one that can only give its best few answers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from composight.arrays import Bools, Floats, Ints

POOL = 256
_STRIDE = 31
_SORTED_WHOLE = 256


@dataclass(frozen=True)
class Scoring:
    """An image's value is `combine` of its inner products [N, M] with the `readings` [M, width].

    The value only rises, or only falls, with each product. The best images by it are among the
    best for one of the `vectors`. Without `combine` there is one reading, and that is the value.
    """

    readings: Floats
    vectors: Floats
    combine: Callable[[Floats], Floats] | None = None

    @classmethod
    def of(cls, vector: Floats) -> "Scoring":
        return cls(vector[None], vector[None])

    def values(self, products: Floats) -> Floats:
        return products[:, 0] if self.combine is None else self.combine(products)


class Matching(NamedTuple):
    """The rows that reach a value, in order. An estimate may count `unlisted` ones besides."""

    rows: Ints
    exact: bool = True
    unlisted: int = 0


class Ranking(Protocol):
    """One search's use of an index. `keep` has a flag for each row that the search knows of."""

    def best(self, k: int, keep: Bools) -> tuple[Ints, Floats]:
        """Rows and values, best first, and ties in order of row."""

    def matching(self, least: float, keep: Bools, thorough: bool) -> Matching:
        """`thorough` is for a caller that needs the rows themselves, and will wait for them."""

    def values(self, rows: Ints) -> Floats: ...


@dataclass(frozen=True)
class PooledRanking:
    """`search` gives at most `most` of the best rows for a vector, and `read` their vectors."""

    scoring: Scoring
    search: Callable[[Floats, int, Bools], tuple[Ints, Floats]]
    read: Callable[[Ints], Floats]
    most: int

    def best(self, k: int, keep: Bools) -> tuple[Ints, Floats]:
        if self.scoring.combine is None:
            return self.search(self.scoring.readings[0], k, keep)
        size = doubled(POOL, k)
        found = [self.search(vector, size, keep)[0] for vector in self.scoring.vectors]
        rows = np.unique(np.concatenate(found))
        places = best_places(values := self.values(rows), k)
        return rows[places], values[places]

    def matching(self, least: float, keep: Bools, thorough: bool) -> Matching:
        k, most = POOL, self.most if thorough else min(self.most, 8 * POOL)
        while True:
            rows, values = self.best(k, keep)
            # A pool ranks by `vectors`, and so may end before the last match unless it has room.
            room = k if self.scoring.combine is None else k // 2
            if len(rows) < k or values[room - 1] < least:
                return Matching(np.sort(rows[values >= least]))
            if k == most:
                break
            k = min(8 * k, most)
        if not thorough:
            return Matching(np.sort(rows[values >= least]), exact=False)
        kept = np.flatnonzero(keep)
        first = keep & (np.arange(len(keep)) < kept[len(kept) // 2])
        halves = [self.matching(least, half, thorough).rows for half in (first, keep & ~first)]
        return Matching(np.concatenate(halves))

    def values(self, rows: Ints) -> Floats:
        # Not BLAS, whose rounding depends on a row's place: equal images must tie.
        return self.scoring.values(np.einsum("ij,mj->im", self.read(rows), self.scoring.readings))


def doubled(count: int, needed: int) -> int:
    """In a few large steps, so that the pages of one search are cut from the same ranking."""
    while count < needed:
        count *= 2
    return min(count, 16_384)


def best_places(scores: Floats, count: int) -> Ints:
    """The places of the highest scores, best first, and ties in order of place."""
    if len(scores) <= _SORTED_WHOLE:
        return np.argsort(-scores, kind="stable")[:count]
    places = highest(scores, count)
    return places[np.argsort(-scores[places], kind="stable")]


def highest(scores: Floats, count: int) -> Ints:
    """The places of the highest scores, in order of place."""
    if len(scores) <= count:
        return np.arange(len(scores))
    if len(scores) > 8 * _STRIDE * count:  # What a sample's best reach, enough others do too.
        places = np.flatnonzero(scores >= kth_highest(scores[::_STRIDE], count))
        bar = kth_highest(scores[places], count)
        places = places[scores[places] >= bar]
    else:
        bar = kth_highest(scores, count)
        places = np.flatnonzero(scores >= bar)
    tied = np.flatnonzero(scores[places] == bar)
    return np.delete(places, tied[len(tied) - (len(places) - count) :])


def kth_highest(values: Floats, k: int) -> float:
    return float(np.partition(values, -k)[-k]) if len(values) >= k else -np.inf
