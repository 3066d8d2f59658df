"""Each indexed image's predicted words, confirmed label and metadata, as columns in memory.

A change of metadata or label touches these alone, and never a vector. They have a mark of their
own, since each replica keeps them for itself while Milvus holds the vectors for all.
"""

import json
import threading
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from composight.arrays import Bools, Ints
from composight.vocabulary.composition import Composition
from composight_index.engines.column import Column
from composight_index.engines.filtering.field import PARTS, Field, FieldColumns
from composight_index.engines.filtering.values import encode, list_members
from composight_index.storage.database.transactions import Mark

Compositions = tuple[Composition, ...]
Bits = NDArray[np.uint64]


class Entered(NamedTuple):
    """What the database has of an image. `label` is empty unless it is confirmed."""

    key: int
    sha256: str
    metadata: str
    label: Compositions


@dataclass(frozen=True)
class Rows:
    """The images as one search sees them. A row's place is the same in a local vector index.

    Bit `i % 64` of `words[i // 64]` is the model's i-th word, attributes first. `contents` are
    equal for copies of a file. `label_ids` are places in `labels`, whose first entry is empty.
    `in_text` is for searches to note which words the text of some image has, and which none.
    """

    keys: Ints
    alive: Bools
    contents: Ints
    words: Sequence[Bits]
    label_ids: NDArray[np.int32]
    labels: Sequence[Compositions]
    field_names: Callable[[], list[str]]
    _view: Callable[[str, int], Field]
    _fields: dict[str, Field] = field(default_factory=dict)
    in_text: dict[tuple[str, ...], bool] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def labelled(self) -> Ints:
        return np.flatnonzero(self.label_ids != 0)

    def field(self, name: str) -> Field:
        found = self._fields.get(name) or self._view(name, len(self))
        if len(found.rows):  # Names that no image has come from users, and have no end.
            self._fields[name] = found
        return found

    def find(self, keys: Ints) -> tuple[Ints, Bools]:
        return _find(self.keys, keys)

    def flags(self, rows: Ints) -> Bools:
        flags = np.zeros(len(self), bool)
        flags[rows] = True
        return flags


class FilterIndex:
    """Thread-safe. Rows are in order of key and are never moved: a removed one is only hidden."""

    def __init__(self, word_count: int) -> None:
        self.mark = Mark()
        self.updater = threading.Lock()
        self._lock = threading.Lock()
        self._keys, self._alive = Column(np.int64), Column(np.bool_)
        self._contents, self._label_ids = Column(np.int64), Column(np.int32)
        self._words = [Column(np.uint64) for _ in range(0, word_count, 64)]
        self._labels: list[Compositions] = [()]
        self._label_places = {self._labels[0]: 0}
        self._fields: dict[str, FieldColumns] = {}
        self._rows: Rows | None = None

    def rows(self) -> Rows:
        with self._lock:
            if self._rows is None:
                self._rows = Rows(
                    self._keys.values,
                    self._alive.values.copy(),
                    self._contents.values,
                    [column.values for column in self._words],
                    self._label_ids.values.copy(),
                    self._labels,
                    lambda: list(self._fields),
                    self._view,
                )
            return self._rows

    def last_key(self) -> int:
        keys = self._keys.values
        return int(keys[-1]) if len(keys) else 0

    def append(self, keys: Ints, words: Bools) -> None:
        """Rows that stay hidden until they are `entered`."""
        with self._lock:
            self._keys.extend(keys)
            for column in (self._alive, self._contents, self._label_ids):
                column.extend(np.zeros(len(keys), bool))
            for column, bits in zip(self._words, pack_words(words), strict=True):
                column.extend(bits)
            self._rows = None

    def enter(self, images: Sequence[Entered]) -> None:
        """New images or revised ones, in order of key. Those without a row are passed over."""
        rows, held = _find(self._keys.values, np.array([each.key for each in images], np.int64))
        images = [each for each, own in zip(images, held.tolist(), strict=True) if own]
        values: dict[str, list[tuple[int, int, float]]] = defaultdict(list)
        for row, image in zip(rows.tolist(), images, strict=True):
            for name, value in json.loads(image.metadata).items():
                values[name] += [(row, *encode(member)) for member in list_members(value)]
        with self._lock:
            for name in values:
                self._fields.setdefault(name, FieldColumns())
            # A revised image may have lost any field.
            for name in self._fields if self._contents.values[rows].any() else values:
                new = np.array(values.get(name, []), list(PARTS.items()))
                self._fields[name].replace(rows, [new[part] for part in PARTS])
            self._contents.values[rows] = [int(each.sha256[:15], 16) + 1 for each in images]
            self._label_ids.values[rows] = [self._label_id(each.label) for each in images]
            self._alive.values[rows] = True
            self._rows = None

    def hide(self, keys: Ints) -> None:
        if len(keys):
            with self._lock:
                self._alive.values[_find(self._keys.values, keys)[0]] = False
                self._rows = None

    def arrays(self) -> dict[str, NDArray[Any]]:
        """For saving. What may change in place is copied."""
        with self._lock:
            labels = [[(c.attributes, c.object) for c in each] for each in self._labels]
            names = json.dumps([[*self.mark], list(self._fields), labels]).encode()
            arrays = {name: column.values.copy() for name, column in self._columns().items()}
        return arrays | {"names": np.frombuffer(names, np.uint8)}

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        mark, fields, labels = json.loads(arrays["names"].tobytes())
        self.mark, self._fields = Mark(*mark), {name: FieldColumns() for name in fields}
        for label in labels:
            self._label_id(tuple(Composition(tuple(names), object) for names, object in label))
        for name, column in self._columns().items():
            column.reset(arrays[name])
        self._rows = None

    def _columns(self) -> dict[str, Column]:
        columns = {"keys": self._keys, "alive": self._alive, "contents": self._contents}
        columns |= {f"words{i}": column for i, column in enumerate(self._words)}
        for i, own in enumerate(self._fields.values()):
            columns |= {f"field{i}.{n}": c for n, c in zip(PARTS, own.columns, strict=True)}
        return columns | {"label_ids": self._label_ids}

    def _view(self, name: str, size: int) -> Field:
        with self._lock:
            return (self._fields.get(name) or FieldColumns()).view(size)

    def _label_id(self, label: Compositions) -> int:
        if label not in self._label_places:
            self._label_places[label] = len(self._labels)
            self._labels.append(label)
        return self._label_places[label]


def pack_words(words: Bools) -> Bits:
    """[N, W] flags to columns of bits, [ceil(W / 64), N]."""
    padded = np.pad(words, ((0, 0), (0, -words.shape[1] % 64)))
    return np.ascontiguousarray(np.packbits(padded, axis=1, bitorder="little")).view("<u8").T


def _find(held: Ints, keys: Ints) -> tuple[Ints, Bools]:
    """The rows of those keys that have one, and which those are."""
    rows = held.searchsorted(keys)
    found = rows < len(held)
    found[found] = held[rows[found]] == keys[found]
    return rows[found], found
