"""One hit for each value of a metadata field, such as a product's code."""

from collections.abc import Callable

import numpy as np

from composight.arrays import Bools, Floats, Ints
from composight_index.engines.filtering.filter_index import Rows
from composight_index.engines.filtering.values import NESTED, NULL
from composight_index.engines.ranking import doubled

_FIRST_FETCHED = 16
_MOST_FETCHED = 12_000  # With room for the copies of a file, within Milvus's limit.


def group_ids(rows: Rows, name: str, chosen: Ints) -> Ints:
    """Equal within a group. An image without a value is a group of its own."""
    codes = rows.field(name).first_codes(chosen)
    return np.where((codes == NULL) | (codes == NESTED), NESTED + 16 + chosen, codes)


def first_of_each(
    best: Callable[[int, Bools], tuple[Ints, Floats]],
    rows: Rows,
    name: str,
    count: int,
    keep: Bools,
) -> tuple[Ints, Floats]:
    """The first row of each of the first `count` groups in a ranking, with their scores."""
    found, scores = np.empty(0, np.int64), np.empty(0, np.float32)
    size = doubled(_FIRST_FETCHED, 2 * count)
    while True:
        more, own = best(size := min(size, _MOST_FETCHED), keep)
        firsts = np.sort(np.unique(group_ids(rows, name, more), return_index=True)[1])
        found, scores = np.append(found, more[firsts]), np.append(scores, own[firsts])
        if len(found) >= count or len(more) < size:
            return found[:count], scores[:count]
        left = np.flatnonzero(keep)
        seen = np.isin(group_ids(rows, name, left), group_ids(rows, name, more[firsts]))
        keep, size = rows.flags(left[~seen]), 2 * size
