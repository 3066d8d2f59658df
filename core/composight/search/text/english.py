"""Tells English words, well-known brands among them, from misspellings and foreign words."""

from functools import cache

import numpy as np
from spellchecker import SpellChecker

from composight.arrays import Ints
from composight.memory import release_memory

# Of 1,600 million words. "Hose" and "robe" are more common than this; "chemise" and "Nike" less.
_COMMON = 1500


def _read_hashes() -> tuple[Ints, Ints]:
    counts = SpellChecker(language="en").word_frequency.dictionary
    hashes = np.fromiter(map(hash, counts), np.int64)
    return np.sort(hashes), np.sort(hashes[np.fromiter(counts.values(), np.int64) >= _COMMON])


@cache
def _hashes() -> tuple[Ints, Ints]:
    """Of all words, and of the common ones. The words themselves would take 30 MB."""
    hashes = _read_hashes()
    release_memory()
    return hashes


def _is_among(word: str, hashes: Ints) -> bool:
    parts = map(hash, word.replace("-", " ").split())
    return all(hashes[hashes.searchsorted(part) % len(hashes)] == part for part in parts)


def is_english(word: str) -> bool:
    return _is_among(word, _hashes()[0])


def is_common(word: str) -> bool:
    return _is_among(word, _hashes()[1])
