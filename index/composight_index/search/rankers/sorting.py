"""Orders images by a metadata field, or by when they were added."""

import json

import numpy as np
from numpy.typing import NDArray

from composight.arrays import Bools, Ints
from composight.errors import InvalidInputError
from composight_index.engines.filtering.values import NESTED, NULL, encode, list_members
from composight_index.engines.ranking import best_places
from composight_index.search.scope import Scope

BY_AGE = ("newest", "oldest")
MAX_SORTED_TEXTS = 20_000


def sorted_field(sort: str | None) -> str | None:
    return None if sort is None or sort in BY_AGE else sort.removeprefix("-")


class Sorted:
    """These rows by a field: numbers and dates, then texts, then the images without a value.

    A list counts by the member that comes first in the order.
    """

    def __init__(self, scope: Scope, sort: str, rows: Ints) -> None:
        self._rows = rows
        if (name := sorted_field(sort)) is None:
            self._ranks = rows.astype(np.float64) * (1 if sort == "newest" else -1)
            return
        field, sign = scope.rows.field(name), 1 if sort.startswith("-") else -1
        owners, own = field.of(rows)
        ranks = sign * field.places[own]
        if len(others := np.flatnonzero(np.isnan(ranks))):
            lowest = np.nanmin(ranks, initial=0)
            texts = sign * _alphabetical(
                scope, name, field.codes[own[others]], rows[owners[others]]
            )
            ranks[others] = lowest + (texts - 2 * MAX_SORTED_TEXTS) * max(1, -lowest)
        self._ranks = np.full(len(rows), -np.inf)
        np.fmax.at(self._ranks, owners, ranks)

    def first(self, count: int, keep: Bools) -> Ints:
        places = np.flatnonzero(keep[self._rows])
        return self._rows[places[best_places(self._ranks[places], count)]]  # type: ignore[arg-type]


def values_of(scope: Scope, name: str, rows: Ints) -> dict[int, object]:
    """The values that these rows have in a field, by code. The index holds no text."""
    records = (r for i in range(0, len(rows), 5000) for r in scope.records(rows[i : i + 5000]))
    members = (each for record in records for each in list_members(record.metadata.get(name)))
    return {encode(each)[0]: each for each in members}


def as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _alphabetical(scope: Scope, name: str, codes: Ints, rows: Ints) -> NDArray[np.float64]:
    """Each value's place in the alphabet, and NaN for null."""
    distinct, firsts, places = np.unique(codes, return_index=True, return_inverse=True)
    if len(distinct) > MAX_SORTED_TEXTS:
        raise InvalidInputError(
            f"The matches have {len(distinct):,} different texts in {name!r}, and a sort takes "
            f"{MAX_SORTED_TEXTS:,}. Narrow the search, or sort by a number or a date."
        )
    values = values_of(scope, name, np.unique(rows[firsts]))
    texts = [as_text(values.get(code)).casefold() for code in distinct.tolist()]
    order = np.unique(np.array(texts, object), return_inverse=True)[1]
    return np.where(np.isin(distinct, (NULL, NESTED)), np.nan, order)[places]
