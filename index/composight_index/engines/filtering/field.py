"""The values that one metadata field has, in order of row. A list gives its row several."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from composight.arrays import Bools, Ints
from composight_index.engines.column import Column
from composight_index.engines.filtering.values import NULL

PARTS = {"rows": np.int32, "codes": np.int64, "places": np.float64}


@dataclass(frozen=True)
class Field:
    """Among `size` rows. `codes` and `places` are as `values.encode` gives them."""

    size: int
    rows: NDArray[np.int32]
    codes: Ints
    places: NDArray[np.float64]

    def having(self, chosen: Bools) -> Bools:
        """The rows that have one of the chosen values."""
        if self._one_each:
            return chosen
        flags = np.zeros(self.size, bool)
        flags[self.rows[np.flatnonzero(chosen)]] = True
        return flags

    @cached_property
    def present(self) -> Bools:
        """The rows with a value other than null."""
        return self.having(self.codes != NULL)

    def of(self, rows: Ints) -> tuple[Ints, Ints]:
        """For each value of these rows: its row's place among them, and its own in the field."""
        if self._one_each:
            return np.arange(len(rows)), rows
        return _values_of(self.rows, rows)

    def first_codes(self, rows: Ints) -> Ints:
        """NULL for a row without a value."""
        if self._one_each:
            return self.codes[rows]
        if not len(self.rows):
            return np.full(len(rows), NULL)
        firsts = self.rows.searchsorted(rows.astype(np.int32)).clip(max=len(self.rows) - 1)
        return np.where(self.rows[firsts] == rows, self.codes[firsts], NULL)

    @cached_property
    def _one_each(self) -> bool:
        return len(self.rows) == self.size and bool((self.rows[1:] > self.rows[:-1]).all())


class FieldColumns:
    """A field as it changes. It leaves locking to its owner."""

    def __init__(self) -> None:
        self.columns = [Column(dtype) for dtype in PARTS.values()]

    def view(self, size: int) -> Field:
        end = self.columns[0].values.searchsorted(np.int32(size))
        return Field(size, *(column.values[:end] for column in self.columns))

    def replace(self, rows: Ints, new: list[NDArray[Any]]) -> None:
        """Give these rows, which are sorted, the `new` values in place of all that they had."""
        held = self.columns[0].values
        _, old = _values_of(held, rows)
        if np.array_equal(held[old], new[0]):  # As after a change of price.
            for column, values in zip(self.columns, new, strict=True):
                column.values[old] = values
        elif not len(old) and (not len(held) or held[-1] < new[0][0]):
            for column, values in zip(self.columns, new, strict=True):
                column.extend(values)
        else:
            places = np.delete(held, old).searchsorted(new[0])
            for column, values in zip(self.columns, new, strict=True):
                column.reset(np.insert(np.delete(column.values, old), places, values))


def _values_of(held: NDArray[np.int32], rows: Ints) -> tuple[Ints, Ints]:
    narrow = rows.astype(np.int32)  # Or NumPy would widen all of `held`.
    starts = held.searchsorted(narrow)
    counts = held.searchsorted(narrow, "right") - starts
    owners = np.repeat(np.arange(len(rows)), counts)
    return owners, (starts - np.cumsum(counts) + counts)[owners] + np.arange(len(owners))
