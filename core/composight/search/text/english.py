"""Tells English words, well-known brands among them, from misspellings and foreign words."""

from collections.abc import Mapping
from functools import cache

from spellchecker import SpellChecker

# Of 1,600 million words. "Hose" and "robe" are more common than this; "chemise" and "Nike" less.
_COMMON = 1500


@cache
def _counts() -> Mapping[str, int]:
    counts: Mapping[str, int] = SpellChecker(language="en").word_frequency.dictionary
    return counts


def is_english(word: str) -> bool:
    return all(part in _counts() for part in word.replace("-", " ").split())


def is_common(word: str) -> bool:
    return all(_counts().get(part, 0) >= _COMMON for part in word.replace("-", " ").split())
