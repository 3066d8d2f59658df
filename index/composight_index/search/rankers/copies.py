"""Keeps the copies of one file in the order in which they were added.

The last bits of an image's vector depend on how many images were computed with it. So copies get
scores that differ by rounding, and differ otherwise once the index is rebuilt.
"""

from collections.abc import Callable

import numpy as np

from composight.arrays import Floats, Ints

# How far past the end of a list a run of copies is followed. Milvus has room for this many more.
_WIDEST_MARGIN = 4096


def with_copies_tied(
    best: Callable[[int], tuple[Ints, Floats]], count: int, contents: Ints
) -> tuple[Ints, Floats]:
    """`best(count)`, with each run of one content in order of row and at its best score."""
    margin = 1
    while True:
        rows, scores = best(count + margin)
        own = contents[rows]
        if len(set(own.tolist())) == len(own):
            return rows[:count], scores[:count]
        cut = len(rows) == count + margin and (own[count - 1 :] == own[-1]).all()
        if margin == _WIDEST_MARGIN or not cut:
            break
        margin *= 16
    begins = np.diff(own, prepend=-1) != 0
    firsts = np.maximum.accumulate(np.arange(len(rows)) * begins)
    return rows[np.lexsort((rows, firsts))][:count], scores[firsts][:count]
