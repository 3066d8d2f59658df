"""Searches a compressed index in stages, each for the rows that still stand a chance.

First go the rows whose plain columns rule them out, then those that miss the embedding's shortlist,
then those that the sketches yet unread could not lift far enough. The best of the rest are scored
exactly.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from composight.arrays import Bools, Floats, Ints
from composight_index.engines.column import Column
from composight_index.engines.compressed_index import CompressedIndex, unpack_halves
from composight_index.engines.ranking import Matching, Scoring, best_places, highest, kth_highest

_PROBE = 1024
_FEW = 4  # probes: so many rows are read whole, since choosing among them would cost as much
_COUNTED = 64  # probes: among more rows than that, a search that is not thorough estimates
_COARSE = 1  # The place of the embedding's first part among the sketches.
_REFINED_SHARE = 16  # Its later parts are read for at most one row in so many.
_SHORTLISTED_SHARE = 64
_UNSEEN = 0.25  # How much may vary, against the rest, in what the shortlist cannot see.
_LEVELS = -np.geomspace(1e-6, 20, 128, dtype=np.float32)  # Of log-probability.
_FIRST_RESCORED = 64
_MOST_RESCORED = 1024
_DOUBTED_AT_ONCE, _MOST_DOUBTED = 32, 256
_DOUBT = 3  # An estimate is trusted from so many times the largest error that was seen.
_CODES_AT_ONCE = 1 << 17  # What is unpacked then stays in the cache.


@dataclass(frozen=True)
class _Stage:
    """A sketch, and the `weights` [rank, D] of its codes in the D `readings` that meet it."""

    codes: Column
    readings: Ints
    weights: Floats
    number: int

    def add_to(self, products: Floats, rows: Ints | None) -> None:
        """`products` is [M, rows]. No `rows` means all."""
        count, step = products.shape[1], _CODES_AT_ONCE // max(len(self.weights), 1)
        for start in range(0, count, step):
            chunk = slice(start, min(start + step, count))
            codes = self.codes.values
            own = codes[chunk] if rows is None else codes.take(rows[chunk], 0)
            products[self.readings, chunk] += (own.astype(np.float32) @ self.weights).T


class CompressedRanking:
    def __init__(self, index: CompressedIndex, scoring: Scoring) -> None:
        self._index, self._scoring = index, scoring
        readings = scoring.readings
        weights, (lowest, top) = readings[:, index.plain], index.extremes
        constant = lowest == top
        self._base = weights[:, constant] @ top[constant]
        self._used = np.flatnonzero(weights.any(axis=0) & ~constant)
        self._weights = weights[:, self._used]
        self._stages = []
        for number, (sketch, codes) in enumerate(index.sketches):
            own = readings.take(sketch.columns, axis=1)
            if len(meeting := np.flatnonzero(own.any(axis=1))):
                self._base += own @ sketch.baseline
                decoded = (own[meeting] @ sketch.decoder).T
                self._stages.append(_Stage(codes, meeting, decoded, number))
        self._narrowed: tuple[Bools, Ints, Floats] | None = None

    def best(self, k: int, keep: Bools) -> tuple[Ints, Floats]:
        rows, estimates = self._narrow(keep, k, -np.inf)
        self._narrowed = keep, rows, estimates
        places = best_places(estimates, k + k // 4 + _MOST_RESCORED)
        rows, estimates = rows[places], estimates[places]
        values = np.empty(0, dtype=np.float32)
        # Without a sketch, an estimate is off by its rounding alone.
        first = k + (_FIRST_RESCORED if self._stages else _FIRST_RESCORED // 4)
        while (done := len(values)) < len(rows):
            if done:
                # Stop where an error larger than any so far could not lift the next one in.
                error = 1.25 * np.abs(values - estimates[:done]).max()
                if estimates[done] + error <= np.partition(values, -k)[-k]:
                    break
            more = rows[done : max(2 * done - k, first)]
            values = np.append(values, self.values(more))
        order = np.lexsort((rows[: len(values)], -values))[:k]
        return rows[order], values[order]

    def matching(self, least: float, keep: Bools, thorough: bool) -> Matching:
        count = np.count_nonzero(keep)
        earlier = self._narrowed and np.array_equal(self._narrowed[0], keep) and self._narrowed[1:]
        if earlier and not thorough and count > _COUNTED * _PROBE:
            rows, estimates = earlier
            sample = _sample(keep, 2 * _PROBE)
            found = sample[self._value(self._estimate(sample)) >= least]
            unlisted = np.count_nonzero(rows.searchsorted(found) == rows.searchsorted(found + 1))
            return Matching(rows[estimates >= least], False, round(unlisted * count / len(sample)))
        whole = earlier and len(earlier[0]) == count and earlier
        rows, estimates = whole or self._narrow(keep, 0, least)
        gaps, matched = np.abs(estimates - least), estimates >= least
        doubtful, error = best_places(-gaps, _MOST_DOUBTED), 0.0
        for start in range(0, len(doubtful), _DOUBTED_AT_ONCE):
            some = doubtful[start : start + _DOUBTED_AT_ONCE]
            values = self.values(rows[some])
            matched[some] = values >= least
            error = max(error, np.abs(values - estimates[some]).max())
            if _DOUBT * error < gaps[some[-1]]:
                break
        exact = len(doubtful) == len(rows) or bool(error < gaps[doubtful[-1]])
        return Matching(rows[matched], exact)

    def values(self, rows: Ints) -> Floats:
        return self._scoring.values(self._index.products(self._scoring.readings, rows))

    def _narrow(self, keep: Bools, k: int, least: float) -> tuple[Ints, Floats]:
        """The rows that may be among the best `k` or, for 0, reach `least`, with estimates."""
        few = _FEW * _PROBE + 2 * k
        if len(self._used) and np.count_nonzero(keep) > few:
            keep = self._within_columns(keep, k, least)
        if k:
            keep = self._shortlisted(keep, k)
        rows = None if keep.all() else np.flatnonzero(keep)
        products = self._plain(rows, len(keep))
        for number, stage in enumerate(self._stages):
            if products.shape[1] > few and (number or len(self._used)):
                most = max(len(keep) // _REFINED_SHARE, 4 * few)
                most = most if k and stage.number > _COARSE else len(keep)
                places = self._within_reach(products, rows, number, k, least, most)
                rows, products = places if rows is None else rows[places], products[:, places]
            stage.add_to(products, rows)
        return np.arange(len(keep)) if rows is None else rows, self._value(products)

    def _within_reach(
        self, products: Floats, rows: Ints | None, read: int, k: int, least: float, most: int
    ) -> Ints:
        """The places that the stages from `read` on could lift far enough, `most` at the most."""
        values, count = self._value(products), products.shape[1]
        probe = _probe(values, k + _PROBE, count // _PROBE)
        gains = self._gains(probe if rows is None else rows[probe], read)
        whole = products[:, probe] + gains
        if k:
            least = kth_highest(self._value(whole), k + _FIRST_RESCORED // 4)
        hope = _hope(gains, self._directions(whole))
        hopeful = self._value(products + hope[:, None]) >= least - _slack(least)
        return (
            highest(values, most) if np.count_nonzero(hopeful) > most else np.flatnonzero(hopeful)
        )

    def _within_columns(self, keep: Bools, k: int, least: float) -> Bools:
        """The rows that no plain column rules out, however good the rest of them may be."""
        sample = _sample(keep, min(len(keep) // 32, 16 * _PROBE) + 4 * k)
        products = self._plain(sample, len(sample))
        if self._stages:
            probe = _probe(self._value(products), k + _PROBE // 4, 64)
            gains = self._gains(sample[probe], 0)
            products = products[:, probe] + gains
        directions = self._directions(products)
        hope = self._base + (_hope(gains, directions) if self._stages else 0)
        if k:
            least = kth_highest(self._value(products), k)
        for places, level in self._floors(hope, directions, least - _slack(least)):
            # Negative floats rise as their bits fall, and others have lower bits than any.
            bits = np.uint16((np.float32(min(level, _LEVELS[0])).view(np.uint32) >> 16) + 1)
            columns = (self._index.columns[j].values[: len(keep)] for j in self._used[places])
            keep = keep & reduce(np.logical_or, (column <= bits for column in columns))
        return keep

    def _floors(
        self, hope: Floats, directions: Floats, least: float
    ) -> Iterator[tuple[list[int], float]]:
        """Sets of used columns, each with the level that one of them must reach for `least`.

        `hope` is the best that all else in a row may give each reading.
        """
        lowest, top = self._index.extremes[:, self._used]
        effects = directions[:, None] * self._weights
        best = self._weights * np.where(effects > 0, top, lowest)  # [M, used]
        hope, rising = hope + best.sum(axis=1), np.flatnonzero((effects >= 0).all(axis=0)).tolist()
        if self._scoring.combine is None:
            yield from (([j], top[j] + (least - hope[0]) / self._weights[0, j]) for j in rising)
            return

        def failing(places: list[int], levels: Floats) -> Bools:
            """With these columns at each level, and all else at its best."""
            own = self._weights[:, places].sum(axis=1, keepdims=True) * levels
            return self._value((hope - best[:, places].sum(axis=1))[:, None] + own) < least

        for places in _needed_sets(rising, lambda places: bool(failing(places, _LEVELS[-1:])[0])):
            yield places, _LEVELS[failing(places, _LEVELS).argmax()]

    def _shortlisted(self, keep: Bools, k: int) -> Bools:
        """Of many rows, the best by the embedding, if a sample shows that to decide."""
        count = max(len(keep) // _SHORTLISTED_SHARE, _FEW * _PROBE) + 4 * k
        stages = [each for each in self._stages if each.number >= _COARSE]
        if not (self._index.shortlist and stages and len(stages[0].readings) == 1):
            return keep
        if (kept := np.count_nonzero(keep)) <= 3 * count:
            return keep
        sample, [reading] = _sample(keep, _PROBE // 2), stages[0].readings
        estimates = self._estimate(sample)
        sign = self._directions(estimates)[reading]
        *listed, rest = (sign * each.codes.values[sample] @ each.weights[:, 0] for each in stages)
        seen = np.sum(listed, axis=0)
        best = seen[highest(self._value(estimates), 3)]
        if rest.var() > _UNSEEN * seen.var() or best.min() < np.quantile(seen, 0.9 - count / kept):
            return keep
        weights = sign * np.concatenate([each.weights[:, 0] for each in stages[:-1]])
        chosen = np.zeros(len(keep), bool)
        chosen[self._index.shortlist.best(weights, count, keep)] = True
        return chosen

    def _directions(self, products: Floats) -> Floats:
        """For each reading, 1 if the value rises with it near these products, or else -1."""
        if self._scoring.combine is None:
            return np.ones(1, np.float32)
        some = products[:, highest(self._value(products), 32)]
        falls = [
            self._value(some - step).sum(dtype=float) > self._value(some + step).sum(dtype=float)
            for step in np.eye(len(some), dtype=np.float32)[..., None]
        ]
        return np.where(falls, np.float32(-1), np.float32(1))

    def _value(self, products: Floats) -> Floats:
        return self._scoring.values(products.T)

    def _estimate(self, rows: Ints) -> Floats:
        products = self._plain(rows, len(rows))
        for stage in self._stages:
            stage.add_to(products, rows)
        return products

    def _gains(self, rows: Ints, read: int) -> Floats:
        gains = np.zeros((len(self._base), len(rows)), np.float32)
        for stage in self._stages[read:]:
            stage.add_to(gains, rows)
        return gains

    def _plain(self, rows: Ints | None, size: int) -> Floats:
        """[M, rows], or for the first `size` rows."""
        products = np.repeat(self._base[:, None], size if rows is None else len(rows), axis=1)
        for j, weights in zip(self._used, self._weights.T, strict=True):
            column = self._index.columns[j].values
            own = unpack_halves(column[:size] if rows is None else column.take(rows))
            for reading in np.flatnonzero(weights):
                products[reading] += own if weights[reading] == 1 else weights[reading] * own
        return products


def _needed_sets(places: list[int], fails: Callable[[list[int]], bool]) -> Iterator[list[int]]:
    """Small sets that share no place, and without each of which a row `fails`.

    For "blue shirt" they are the columns of the blues, and those of the shirts.
    """
    while places and fails(places):
        needed = places
        for place in places:
            if (fewer := [each for each in needed if each != place]) and fails(fewer):
                needed = fewer
        yield needed
        places = [each for each in places if each not in needed]


def _probe(values: Floats, best: int, step: int) -> Ints:
    """The places of the `best` values, and of every `step`-th, in order."""
    chosen = np.zeros(len(values), bool)
    chosen[highest(values, best)] = chosen[::step] = True
    return np.flatnonzero(chosen)


def _sample(keep: Bools, count: int) -> Ints:
    """About so many of the kept rows, spread evenly."""
    kept = int(np.count_nonzero(keep))
    step = max(kept // count, 1) | 1
    rows = step * np.flatnonzero(keep[::step])
    # A filter may keep every hundredth row, and none of these.
    return rows if 2 * len(rows) >= min(count, kept) else np.flatnonzero(keep)[::step]


def _hope(gains: Floats, directions: Floats) -> Floats:
    """For each reading, more than any row is likely to gain from what is unread."""
    helpful = directions[:, None] * gains
    decile = helpful.shape[1] * 9 // 10
    ceiling = 2 * helpful.max(axis=1) - np.partition(helpful, decile, axis=1)[:, decile]
    hope: Floats = (directions * ceiling).astype(np.float32)
    return hope


def _slack(value: float) -> float:
    """For the rounding of plain columns."""
    return 0.02 * abs(value)
