"""Corrects misspelt names. A real word, or a brand, is left as it is."""

import re
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import OSA, JaroWinkler

from composight.search.query import Keep
from composight.search.text.english import is_common, is_english
from composight.search.text.grammar import Term
from composight.search.text.name_finder import TermFinder, fold, text_of
from composight.search.text.slips import is_misspelt, is_mistyped

MAX_CORRECTIONS = 12
_NEGATIONS = ("without", "except", "excluding")
_TWO_SLIPS_FROM = 7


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
        terms, corrections = self._respaced(terms, keep)
        for word in [*dict.fromkeys(t.text for t in terms if t.unknown)][:MAX_CORRECTIONS]:
            for meant in self._candidates(word, terms):
                texts = (meant if term.text == word else term.text for term in terms)
                mended = self._finder.find(text_of(texts))
                # One word of a longer name is a correction only where the others are there too.
                if _unknown(mended) < _unknown(terms) and not keep(word):
                    terms, corrections[word] = mended, meant
                    break
        return terms, corrections

    def nearest(self, word: str, *, among_names: bool = False) -> list[str]:
        """What a word may have been meant as. A real word must be one of the commonest slips."""
        close = self._close(word, among_names)
        return [e for e in close if is_misspelt(fold(word), fold(e)) or not is_english(word)]

    def _candidates(self, word: str, terms: list[Term]) -> list[str]:
        term = self._finder.term
        found = self.nearest(word, among_names=any(t.name for t in terms)) or self._split(word)
        things = [b.text for a, b in pairwise(terms) if a.text == word and b.object]
        # Before a thing stands a quality or a brand, and seldom another thing: "Salomon boots".
        fitting = [e for e in found for t in things if term(e).attribute or term(f"{e} {t}").name]
        if is_common(word):  # A "stripped shirt" is striped, but a "reed basket" is as it says.
            return fitting if len(word) >= 6 else []
        likely = (e for e in found if not things or not term(e).object or is_misspelt(word, e))
        return [*dict.fromkeys([*fitting, *likely])]

    def _respaced(self, terms: list[Term], keep: Keep) -> tuple[list[Term], dict[str, str]]:
        """With a space that came one letter early or late put right: "whit ecup"."""
        for i, (one, other) in enumerate(pairwise(terms)):
            if not (one.unknown or other.unknown):
                continue
            joined = one.text + other.text
            for cut in (len(one.text) - 1, len(one.text) + 1):
                names = [self._finder.term(text) for text in (joined[:cut], joined[cut:])]
                odd = (t.text for t in (one, other) if t.unknown and not is_english(t.text))
                if all(each.name for each in names) and any(not keep(text) for text in odd):
                    meant = text_of(each.text for each in names)
                    return [*terms[:i], *names, *terms[i + 2 :]], {
                        f"{one.text} {other.text}": meant
                    }
        return terms, {}

    def _close(self, word: str, among_names: bool) -> list[str]:
        typed = fold(word)
        if len(typed) < 3 - among_names or not (typed.isascii() and typed.isalpha()):
            return []
        slips = 1 + (len(typed) >= _TWO_SLIPS_FROM)
        found = process.extract(
            typed, self._keys, scorer=OSA.distance, score_cutoff=slips, limit=20
        )
        ranked = sorted(
            (
                (distance, not is_misspelt(typed, key), not is_mistyped(typed, key)),
                -JaroWinkler.similarity(typed, key),
                place,
            )
            for key, distance, place in found
            if _may_be_meant(typed, key, distance, among_names)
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


def _may_be_meant(typed: str, meant: str, distance: int, among_names: bool) -> bool:
    """People seldom miss the first letter, and a short word is close to too many others."""
    if is_misspelt(typed, meant):
        return True
    if among_names and is_mistyped(typed, meant):
        return len(meant) >= min(len(typed), 4)
    if typed[0] != meant[0]:
        return distance == 1 and len(meant) >= 6
    return len(meant) >= (4 if distance == 1 else _TWO_SLIPS_FROM)
