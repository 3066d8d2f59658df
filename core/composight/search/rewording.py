"""Brings a query's unknown words into the vocabulary: by translation, or by mending a slip."""

from collections.abc import Callable
from functools import cache, cached_property

from composight.search.query import Keep
from composight.search.text.english import is_english
from composight.search.text.grammar import Term
from composight.search.text.name_finder import TermFinder, text_of
from composight.search.text.spelling import Speller
from composight.search.translation.dictionary import builtin_dictionary
from composight.search.translation.languages import Language
from composight.search.translation.translator import Translator

Matcher = Callable[[str], str | None]
"""The name that a foreign word means, if any."""

MAX_MATCHED = 4
"""Each costs up to two runs of the text tower."""


class Rewording:
    """Nothing is loaded until a query has an unknown word."""

    def __init__(self, finder: TermFinder) -> None:
        self._finder = finder

    @cached_property
    def speller(self) -> Speller:
        return Speller(self._finder)

    def reword(
        self, terms: list[Term], keep: Keep | None, match: Matcher | None
    ) -> tuple[list[Term], dict[str, str]]:
        """The new terms, and what each word that changed was read as."""
        if not any(term.unknown for term in terms):
            return terms, {}
        kept = cache(keep or (lambda _: False))
        if mended := self._lone_slip(terms, kept):
            return mended
        found = Translator(self._finder, builtin_dictionary()).translate(terms, kept)
        translated = {word for each in found.corrections.values() for word in each.split()}
        terms, spelt = self.speller.correct(found.terms, lambda w: w in translated or kept(w))
        matched: dict[str, str] = {}
        if match:
            texts = _linked(terms, found.language)
            foreign = (
                text
                for text in dict.fromkeys(texts)
                if self._is_foreign(text) and text not in translated
            )
            for _, text in zip(range(MAX_MATCHED), foreign, strict=False):
                if not kept(text) and (name := match(text)):
                    matched[text] = name
            if matched:
                terms = self._finder.find(text_of(matched.get(text, text) for text in texts))
        return terms, {**found.corrections, **spelt, **matched}

    def _lone_slip(self, terms: list[Term], keep: Keep) -> tuple[list[Term], dict[str, str]] | None:
        """A "bule jacket" is blue, though the word is Portuguese too."""
        if sum(term.unknown for term in terms) > 1 or not any(term.name for term in terms):
            return None
        mended, corrections = self.speller.correct(terms, keep)
        swapped = any(sorted(typed) == sorted(meant) for typed, meant in corrections.items())
        return (mended, corrections) if swapped else None

    def _is_foreign(self, text: str) -> bool:
        if not self._finder.term(text).unknown or len(text) < 3 or any(map(str.isdigit, text)):
            return False
        return not is_english(text)


def _linked(terms: list[Term], language: Language) -> list[str]:
    """The terms' texts, with "máquina de coser" as one."""
    texts: list[str] = []
    for i, term in enumerate(terms):
        near = (each.text for each in terms[max(i - 1, 0) : i + 1])
        if texts and any(text in language.links for text in near):
            texts[-1] += f" {term.text}"
        else:
            texts.append(term.text)
    return texts
