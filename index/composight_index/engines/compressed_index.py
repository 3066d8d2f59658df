"""Search in a large gallery: estimate every score from a few bytes, then score the best exactly.

A query of known words reads a few columns of log-probabilities, whose best values crowd just
below zero. Quantising whole vectors, as FAISS's compressed indexes do, blurs exactly those. So
each such column is kept on its own, with a floating point, and only the two dense blocks are
sketched. Texts and rare images lie far from the gallery's main directions, so the embedding needs a
long sketch. It is read in parts, coarsest first, each for the rows that still stand a chance.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, fields
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from composight.arrays import Bools, Floats, Ints
from composight.model import Model
from composight.search.planner import likely_queries
from composight_index.engines.column import Column
from composight_index.engines.row_file import RowFile
from composight_index.engines.sketch import Sketch

_JOINT_RANK = 128
_EMBEDDING_RANK = 768
_COARSE = 1  # The place of the embedding's first part among the sketches.
_REFINED_SHARE = 16  # Its later parts are read for at most one row in so many.
_SAMPLE_QUERIES = 768
_PROBE = 2048
_FIRST_RESCORED = 64
_MOST_RESCORED = 1024
# Values at a time, so that what is unpacked stays in the cache.
_COLUMN_CHUNK = 1 << 15
_CODE_CHUNK = 1 << 18


class CompressedIndex:
    """Has `FlatIndex`'s `add` and `search`, but leaves locking to its owner."""

    device = "cpu"

    def __init__(self, path: Path, width: int, sketches: Sequence[Sketch], fitted_to: int) -> None:
        self.fitted_to = fitted_to
        self._rows = RowFile(path, width)
        self._keys = Column(np.int64)
        self._sketches = [(each, Column(np.int8, each.encoder.shape[1])) for each in sketches]
        self._plain = np.setdiff1d(np.arange(width), np.concatenate([s.columns for s in sketches]))
        self._columns = [Column(np.uint16) for _ in self._plain]

    @classmethod
    def fit(cls, path: Path, model: Model, sample: Floats, size: int) -> Self:
        joint, queries = model.layout.joint_columns(), likely_queries(model, _SAMPLE_QUERIES)
        embedding = Sketch.fit(model.layout.embedding_columns(), sample, None, _EMBEDDING_RANK)
        coarse, rest = embedding.split(embedding.encoder.shape[1] // 6)
        sketches = [
            # A model may rank by its words alone, and then no query reads this block.
            Sketch.fit(joint, sample, queries, _JOINT_RANK if queries[:, joint].any() else 1),
            coarse,
            *rest.split(rest.encoder.shape[1] * 2 // 5),
        ]
        index = cls(path, model.width, sketches, size)
        for column in (*index._columns, *(codes for _, codes in index._sketches)):
            column.reserve(size)
        return index

    @classmethod
    def restore(cls, path: Path, model: Model, arrays: Mapping[str, NDArray[Any]]) -> Self:
        sketches = [
            Sketch(*(arrays[f"sketch{i}.{field.name}"] for field in fields(Sketch)))
            for i in range(4)
        ]
        index = cls(path, model.width, sketches, int(arrays["fitted_to"]))
        index._keys.extend(arrays["keys"])
        for i, (_, codes) in enumerate(index._sketches):
            codes.extend(arrays[f"codes{i}"])
        for i, column in enumerate(index._columns):
            column.extend(arrays[f"column{i}"])
        # Each row is checked when it is read; this finds a lost or cut file before a search does.
        keys = index._keys.values[arrays["alive"]]
        index._rows.read(keys[:: -max(len(keys) // 64, 1)])
        return index

    def arrays(self) -> dict[str, NDArray[Any]]:
        arrays = {"fitted_to": np.array(self.fitted_to)}
        for i, (sketch, codes) in enumerate(self._sketches):
            arrays |= {f"sketch{i}.{name}": array for name, array in asdict(sketch).items()}
            arrays[f"codes{i}"] = codes.values
        return arrays | {f"column{i}": column.values for i, column in enumerate(self._columns)}

    def add(self, ids: Ints, vectors: Floats) -> None:
        self._rows.write(ids, vectors)
        self._keys.extend(ids)
        for sketch, codes in self._sketches:
            codes.extend(sketch.encode(vectors))
        # bfloat16: the upper half of a float32, which a shift brings back.
        halves = (np.take(vectors, self._plain, axis=1).view(np.uint32) + 0x8000) >> 16
        for column, values in zip(self._columns, halves.T, strict=True):
            column.extend(values)

    def search(self, vector: Floats, k: int, keep: Bools | None = None) -> tuple[Ints, Floats]:
        rows, estimates = self._estimate(vector, k, keep)
        best = best_places(estimates, 2 * k + _MOST_RESCORED)
        keys, estimates = self._keys.values[best if rows is None else rows[best]], estimates[best]
        scores = np.empty(0, dtype=np.float32)
        while (done := len(scores)) < len(keys):
            if done:
                # Stop where an error larger than any so far could not lift the next one in.
                error = 1.25 * np.abs(scores - estimates[:done]).max()
                if estimates[done] + error <= np.partition(scores, -k)[-k]:
                    break
            more = keys[done : max(2 * done, k + _FIRST_RESCORED)]
            # Not BLAS, whose rounding depends on a row's place: equal images must tie.
            scores = np.append(scores, np.einsum("ij,j->i", self._rows.read(more), vector))
        order = np.lexsort((keys[: len(scores)], -scores))[:k]
        return keys[order], scores[order]

    def _estimate(self, vector: Floats, k: int, keep: Bools | None) -> tuple[Ints | None, Floats]:
        """The rows that could be among the best (None for all), and their estimated scores."""
        estimates = self._plain_scores(vector)
        rows = None if keep is None else np.flatnonzero(keep)
        if rows is not None:
            estimates = estimates[rows]
        needed = [i for i, (sketch, _) in enumerate(self._sketches) if vector[sketch.columns].any()]
        for stage, number in enumerate(needed):
            unread = [self._sketches[i] for i in needed[stage:]]
            if len(estimates) > (few := 8 * _PROBE + k) and np.ptp(estimates) > 0:
                candidates = _within_reach(
                    estimates, k, partial(_dense_scores, unread, vector), rows
                )
                most = max(len(self._keys) // _REFINED_SHARE, few)
                if number > _COARSE and len(candidates) > most:
                    candidates = np.sort(_highest(estimates, most))
                rows, estimates = (
                    candidates if rows is None else rows[candidates],
                    estimates[candidates],
                )
            estimates += _dense_scores(unread[:1], vector, rows)
        return rows, estimates

    def _plain_scores(self, vector: Floats) -> Floats:
        scores = np.zeros(len(self._keys), dtype=np.float32)
        weights = vector[self._plain]
        used = [(self._columns[i].values, weights[i]) for i in np.flatnonzero(weights)]
        for start in range(0, len(scores), _COLUMN_CHUNK):
            chunk = slice(start, start + _COLUMN_CHUNK)
            for column, weight in used:
                scores[chunk] += weight * (column[chunk].astype(np.uint32) << 16).view(np.float32)
        return scores


def _within_reach(
    estimates: Floats, k: int, unread: Callable[[Ints], Floats], rows: Ints | None
) -> Ints:
    """The places of the estimates that what is still `unread` could lift among the best."""
    spread = np.arange(0, len(estimates), len(estimates) // _PROBE)
    probe = np.union1d(_highest(estimates, k + _PROBE), spread)
    gains = unread(probe if rows is None else rows[probe])
    bar = np.partition(estimates[probe] + gains, -k - _FIRST_RESCORED)[-k - _FIRST_RESCORED]
    ceiling = 2 * gains.max() - np.quantile(gains, 0.99)
    return np.flatnonzero(estimates >= bar - ceiling)


def _dense_scores(
    sketches: Sequence[tuple[Sketch, Column]], vector: Floats, rows: Ints | None
) -> Floats:
    """What these sketches add to the rows' estimates."""
    size = len(sketches[0][1])
    if rows is not None and len(rows) > 0.5 * size:  # Picking rows out costs more than it saves.
        return _dense_scores(sketches, vector, None)[rows]
    scores = np.zeros(size if rows is None else len(rows), dtype=np.float32)
    for sketch, codes in sketches:
        query = vector[sketch.columns]
        scores += query @ sketch.baseline
        weights = query @ sketch.decoder
        step = _CODE_CHUNK // max(len(weights), 1)
        for start in range(0, len(scores), step):
            chunk = slice(start, start + step)
            own = codes.values[chunk] if rows is None else codes.values.take(rows[chunk], 0)
            scores[chunk] += own.astype(np.float32) @ weights
    return scores


def best_places(scores: Floats, count: int) -> Ints:
    """The places of the highest scores, best first, and ties in order of place."""
    places = np.arange(len(scores)) if len(scores) <= count else _highest(scores, count)
    return places[np.argsort(-scores[places], kind="stable")[:count]]


def _highest(scores: Floats, count: int) -> Ints:
    bar = np.partition(scores, -count)[-count]
    places = np.flatnonzero(scores >= bar)
    tied = scores[places] == bar
    return np.concatenate([places[~tied], places[tied][:count]])
