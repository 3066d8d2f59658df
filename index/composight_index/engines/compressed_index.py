"""A large gallery's vectors in few bytes: enough in memory to estimate any score, the rest on disk.

A query of known words reads a few columns of log-probabilities, whose best values crowd just
below zero. Quantising whole vectors, as FAISS's compressed indexes do, blurs exactly those. So
each such *plain* column is kept on its own, with a floating point, and only the two dense blocks
are sketched. Texts and rare images lie far from the gallery's main directions, so the embedding
needs a long sketch. It is kept in parts, coarsest first.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from composight.arrays import Floats, Ints
from composight.model import Model
from composight.search.planner import likely_queries
from composight_index.engines.column import Column
from composight_index.engines.row_file import RowFile
from composight_index.engines.shortlist import LEAST_SAMPLE, Shortlist
from composight_index.engines.sketch import Codes, Sketch

_JOINT_RANK = 128
_EMBEDDING_RANK = 768
_SAMPLE_QUERIES = 768
_SKETCHES = 4
_SHORTLISTED = slice(1, -1)  # The embedding's parts, but for the finest.
_ROWS_AT_ONCE = 256  # What is unpacked then stays in the cache.


class Packed(NamedTuple):
    plain: Floats
    halves: NDArray[Any]
    rows: NDArray[np.void]
    codes: list[Codes]


class CompressedIndex:
    """Rows are only ever added, so one thread may add while others read the rows before.

    A plain column is in memory as bfloat16, the upper half of a float32. The row file has its
    next eight bits, and each dense block as 16-bit multiples of one step.
    """

    device = "cpu"

    def __init__(self, path: Path, width: int, sketches: Sequence[Sketch], fitted_to: int) -> None:
        self.fitted_to = fitted_to
        self.shortlist: Shortlist | None = None
        self.sketches = [(each, Column(np.int8, each.encoder.shape[1])) for each in sketches]
        self._blocks = [each.columns for each in sketches[:2]]
        self.plain = np.setdiff1d(np.arange(width), np.concatenate(self._blocks))
        self.columns = [Column(np.uint16) for _ in self.plain]
        self.extremes = np.tile(np.array([[np.inf], [-np.inf]], np.float32), len(self.plain))
        self._keys = Column(np.int64)
        dense = [(f"block{i}", "<i2", (len(each),)) for i, each in enumerate(self._blocks)]
        self._row = np.dtype([("steps", "<f4", (2,)), *dense, ("low", "i1", self.plain.shape)])
        self._rows = RowFile(path, self._row)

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
        for column in (*index.columns, *(own for _, own in index.sketches)):
            column.reserve(size)
        if len(sample) >= LEAST_SAMPLE:
            codes = np.hstack([each.encode(sample) for each in sketches[_SHORTLISTED]])
            index.shortlist = Shortlist.fit(codes, _sizes(sketches))
        return index

    @classmethod
    def restore(cls, path: Path, model: Model, arrays: Mapping[str, NDArray[Any]]) -> Self:
        sketches = [
            Sketch(*(arrays[f"sketch{i}.{field.name}"] for field in fields(Sketch)))
            for i in range(_SKETCHES)
        ]
        index = cls(path, model.width, sketches, int(arrays["fitted_to"]))
        index._keys.extend(arrays["keys"])
        index.extremes = arrays["extremes"]
        if "shortlist" in arrays:
            index.shortlist = Shortlist.restore(arrays["shortlist"], _sizes(sketches))
        for i, (_, codes) in enumerate(index.sketches):
            codes.extend(arrays[f"codes{i}"])
        for i, column in enumerate(index.columns):
            column.extend(arrays[f"column{i}"])
        # Each row is checked when it is read; this finds a lost or cut file before a search does.
        keys = index._keys.values[arrays["alive"]]
        index._rows.read(keys[:: -max(len(keys) // 64, 1)])
        return index

    def arrays(self) -> dict[str, NDArray[Any]]:
        arrays = {"fitted_to": np.array(self.fitted_to), "extremes": self.extremes}
        if self.shortlist:
            arrays["shortlist"] = self.shortlist.saved()
        for i, (sketch, codes) in enumerate(self.sketches):
            arrays |= {f"sketch{i}.{name}": array for name, array in asdict(sketch).items()}
            arrays[f"codes{i}"] = codes.values
        return arrays | {f"column{i}": column.values for i, column in enumerate(self.columns)}

    def add(self, keys: Ints, vectors: Floats) -> None:
        self.append(keys, self.pack(vectors))

    def pack(self, vectors: Floats) -> Packed:
        """The part of adding that any thread may do ahead."""
        plain, rows = np.take(vectors, self.plain, axis=1), np.empty(len(vectors), self._row)
        bits = (plain.view(np.uint32) + 0x80) >> 8
        halves = (bits + 0x80) >> 8
        rows["low"] = bits - (halves << 8)
        for i, columns in enumerate(self._blocks):
            block = np.take(vectors, columns, axis=1)
            rows["steps"][:, i] = steps = np.abs(block).max(axis=1, initial=1e-20) / 32_767
            rows[f"block{i}"] = np.rint(block / steps[:, None])
        return Packed(plain, halves, rows, [sketch.encode(vectors) for sketch, _ in self.sketches])

    def append(self, keys: Ints, packed: Packed) -> None:
        plain, halves, rows, new = packed
        self._rows.write(keys, rows)
        self._keys.extend(keys)
        for (_, codes), own in zip(self.sketches, new, strict=True):
            codes.extend(own)
        if self.shortlist:
            self.shortlist.add(np.hstack(new[_SHORTLISTED]))
        for column, values in zip(self.columns, halves.T, strict=True):
            column.extend(values)
        lowest, highest = np.vstack([plain, self.extremes[0]]), np.vstack([plain, self.extremes[1]])
        self.extremes = np.stack([lowest.min(axis=0), highest.max(axis=0)])

    def products(self, readings: Floats, rows: Ints) -> Floats:
        """[rows, readings], to about five digits."""
        products = np.zeros((len(rows), len(readings)), np.float32)
        weights = readings[:, self.plain]
        used = np.flatnonzero(weights.any(axis=0))
        blocks = [(i, readings[:, own]) for i, own in enumerate(self._blocks)]
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            chunk = rows[start : start + _ROWS_AT_ONCE]
            stored, own = self._rows.read(self._keys.values[chunk]), products[start:][: len(chunk)]
            for j in used:
                bits = (self.columns[j].values[chunk].astype(np.int32) << 8) + stored["low"][:, j]
                own += (bits << 8).view(np.float32)[:, None] * weights[:, j]
            for i, block in blocks:
                if block.any():
                    # Not BLAS, whose rounding depends on a row's place: equal images must tie.
                    multiples = stored[f"block{i}"].astype(np.float32)
                    own += np.einsum("ij,mj->im", multiples, block) * stored["steps"][:, i, None]
        return products


def _sizes(sketches: Sequence[Sketch]) -> Floats:
    decoders = np.hstack([each.decoder for each in sketches[_SHORTLISTED]])
    sizes: Floats = np.maximum(np.linalg.norm(decoders, axis=0), np.float32(1e-12))
    return sizes


def unpack_halves(halves: NDArray[np.uint16]) -> Floats:
    bits: NDArray[np.uint32] = np.left_shift(halves, 16, dtype=np.uint32)
    return bits.view(np.float32)
