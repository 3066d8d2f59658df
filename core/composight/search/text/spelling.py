"""Corrects misspelt names. A real word, or a brand, is left as it is."""

import re
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import OSA, JaroWinkler

from composight.search.query import Keep
from composight.search.text.english import is_common, is_english
from composight.search.text.grammar import Term
from composight.search.text.name_finder import TermFinder, fold, text_of

MAX_CORRECTIONS = 12
_NEGATIONS = ("without", "except", "excluding")
_TWO_SLIPS_FROM = 7
_SOUNDS = (("ea", "e"), ("ph", "f"), ("ck", "k"), ("y", "i"), (r"(.)\1", r"\1"), ("e$", ""))


class Speller:
    def __init__(self, finder: TermFinder) -> None:
        self._finder = finder
        words = [word for each in finder.spellings for word in (each, *re.split("[ -]", each))]
        self._words: dict[str, str] = {}
        forms = [(word, word) for word in (*words, *_NEGATIONS)]
        # Of longer words only: each form is one more thing for a brand to resemble.
        forms += [(_other_number(word), word) for word in words if len(word) > 3]
        for form, word in forms:
            self._words.setdefault(fold(form).replace(" ", ""), word)
        self._keys = list(self._words)

    def correct(self, terms: list[Term], keep: Keep) -> tuple[list[Term], dict[str, str]]:
        """The terms with their misspellings mended, and what each of those was read as."""
        corrections: dict[str, str] = {}
        for word in [*dict.fromkeys(t.text for t in terms if t.unknown)][:MAX_CORRECTIONS]:
            for meant in self._candidates(word, terms):
                texts = (meant if term.text == word else term.text for term in terms)
                mended = self._finder.find(text_of(texts))
                # One word of a longer name is a correction only where the others are there too.
                if _unknown(mended) < _unknown(terms) and not keep(word):
                    terms, corrections[word] = mended, meant
                    break
        return terms, corrections

    def nearest(self, word: str) -> list[str]:
        """What a word may have been meant as. A real word must be one of the commonest slips."""
        close = self._close(word)
        return [each for each in close if _is_slip(fold(word), fold(each)) or not is_english(word)]

    def _candidates(self, word: str, terms: list[Term]) -> list[str]:
        found = self.nearest(word) or self._split(word)
        if not found or not is_common(word):
            return found
        # A "stripped shirt" is striped, but "desert boots" and a "reed basket" are as they say.
        after = [b for a, b in pairwise(terms) if a.text == word]
        if len(word) < 6 or not any(term.object for term in after):
            return []
        term = self._finder.term
        return [e for e in found if term(e).attribute or term(f"{e} {after[0].text}").name]

    def _close(self, word: str) -> list[str]:
        typed = fold(word)
        if len(typed) < 3 or not (typed.isascii() and typed.isalpha()):
            return []
        slips = 1 + (len(typed) >= _TWO_SLIPS_FROM)
        found = process.extract(
            typed, self._keys, scorer=OSA.distance, score_cutoff=slips, limit=20
        )
        ranked = sorted(
            (distance, not _is_slip(typed, key), -JaroWinkler.similarity(typed, key), place)
            for key, distance, place in found
            if _may_be_meant(typed, key, distance)
        )
        return [*dict.fromkeys(self._words[self._keys[place]] for *_, place in ranked)]

    def _split(self, word: str) -> list[str]:
        """Two names without their space: "blackdress"."""
        cuts = ((word[:cut], word[cut:]) for cut in range(3, min(len(word) - 2, 30)))
        term = self._finder.term
        pairs = [f"{a} {b}" for a, b in cuts if term(a).attribute and term(b).name]
        return [] if pairs and is_english(word) else pairs


def _other_number(word: str) -> str:
    if word.endswith(("'s", "ed")):
        return word
    if word.endswith(("ss", "ch", "sh", "x")):
        return f"{word}es"
    return word[:-1] if word.endswith("s") else f"{word}s"


def _unknown(terms: list[Term]) -> int:
    return sum(term.unknown for term in terms)


def _sound(word: str) -> str:
    word = fold(word)
    for spelling, sound in _SOUNDS:
        word = re.sub(spelling, sound, word)
    return word


def _is_slip(typed: str, meant: str) -> bool:
    """The commonest mistakes: a word spelt as it sounds, and two letters swapped."""
    return _sound(typed) == _sound(meant) or sorted(typed) == sorted(meant)


def _may_be_meant(typed: str, meant: str, distance: int) -> bool:
    """People seldom miss the first letter, and a short word is close to too many others."""
    if _is_slip(typed, meant):
        return True
    if typed[0] != meant[0]:
        return distance == 1 and len(meant) >= 6
    return len(meant) >= (4 if distance == 1 else _TWO_SLIPS_FROM)
