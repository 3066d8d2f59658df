"""The mistakes that people make when they type a word. All words here are folded."""

import re

from rapidfuzz.distance import Levenshtein

_SOUNDS = (("ea", "e"), ("ph", "f"), ("ck", "k"), ("y", "i"), (r"(.)\1", r"\1"), ("e$", ""))
_KEYS = {
    letter: (row, place + row / 2)
    for row, letters in enumerate(("qwertyuiop", "asdfghjkl", "zxcvbnm"))
    for place, letter in enumerate(letters)
}


def is_misspelt(typed: str, meant: str) -> bool:
    """The commonest mistakes: a word spelt as it sounds, and two letters swapped."""
    return _sound(typed) == _sound(meant) or sorted(typed) == sorted(meant)


def is_mistyped(typed: str, meant: str) -> bool:
    """One key was missed, or the key beside it was hit instead or as well."""
    edits = list(Levenshtein.editops(meant, typed))
    if len(edits) != 1:
        return False
    edit, place = edits[0], edits[0].src_pos
    aimed = meant[place] if edit.tag == "replace" else meant[max(place - 1, 0) : place + 1]
    return edit.tag == "delete" or any(_are_neighbours(typed[edit.dest_pos], key) for key in aimed)


def _sound(word: str) -> str:
    for spelling, sound in _SOUNDS:
        word = re.sub(spelling, sound, word)
    return word


def _are_neighbours(one: str, other: str) -> bool:
    if one not in _KEYS or other not in _KEYS:
        return False
    return all(abs(a - b) <= 1 for a, b in zip(_KEYS[one], _KEYS[other], strict=True))
