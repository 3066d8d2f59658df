"""Keeps the copies of one file in the order in which they were added.

The last bits of an image's vector depend on how many images were computed with it. So copies get
scores that differ by rounding, and differ otherwise once the index is rebuilt.
"""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from composight.arrays import Floats, Ints


def tie_copies(keys: Ints, products: Floats, hashes: Sequence[str]) -> tuple[Ints, Floats]:
    """Hits, best first, with each run of one hash in order of key and at its best score."""
    lengths = np.array([len(list(run)) for _, run in groupby(hashes)], dtype=np.int64)
    firsts = np.repeat(np.cumsum(lengths) - lengths, lengths)
    return keys[np.lexsort((keys, firsts))], products[firsts]


def is_one_file(hashes: Sequence[str]) -> bool:
    """Whether these are two or more copies, and nothing else."""
    return len(hashes) > 1 and len(set(hashes)) == 1
