"""Holds a search of Milvus to the rows that a filter keeps. No text of a user's reaches Milvus."""

from collections.abc import Callable

import numpy as np

from composight.arrays import Bools, Floats, Ints
from composight_index.engines.filtering.filter_index import Rows

MAX_RESULTS = 16_384
_MOST_LISTED = 16_384

Search = Callable[[str, int], tuple[Ints, Floats]]
"""From an expression and a limit to keys and their scores."""


def search_kept(search: Search, k: int, rows: Rows, keep: Bools) -> tuple[Ints, Floats]:
    """The best `k` rows and their scores, and ties in order of row.

    Milvus is told the keys that are kept or else those that are not, if either are few. Otherwise
    it is asked for more than is needed and, if too few of those pass, for each part of the list.
    """
    k, kept, hidden = min(k, MAX_RESULTS), rows.keys[keep], rows.keys[rows.alive & ~keep]
    if not len(kept):
        return kept, np.empty(0, np.float32)

    def best(*answers: tuple[Ints, Floats]) -> tuple[Ints, Floats]:
        keys, scores = map(np.concatenate, zip(*answers, strict=True))
        found, held = rows.find(keys)
        found, scores = found[keep[found]], scores[held][keep[found]]
        order = np.lexsort((found, -scores))[:k]
        return found[order], scores[order]

    between = f"key >= {kept[0]} and key <= {kept[-1]}"
    hidden = hidden[(hidden > kept[0]) & (hidden < kept[-1])]
    if len(hidden) < min(len(kept), _MOST_LISTED):
        return best(search(between + f" and key not in {hidden.tolist()}" * bool(len(hidden)), k))
    ample = 4 * k * (len(kept) + len(hidden)) // len(kept)
    if len(kept) > _MOST_LISTED and ample <= MAX_RESULTS:
        answer = search(between, ample)
        if len((found := best(answer))[0]) == k or len(answer[0]) < ample:
            return found
    starts = range(0, len(kept), _MOST_LISTED)
    return best(*(search(f"key in {kept[i : i + _MOST_LISTED].tolist()}", k) for i in starts))
