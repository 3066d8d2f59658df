"""Puts a query into English word by word, in the vocabulary's own names where it has them."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from composight.search.query import Keep
from composight.search.text.english import is_common, is_english
from composight.search.text.grammar import GRAMMAR, NEGATIONS, Term
from composight.search.text.name_finder import TermFinder, fold, text_of
from composight.search.translation.dictionary import LONGEST_ENTRY, Dictionary, Meaning
from composight.search.translation.languages import ENGLISH, FOREIGN, GERMAN, SPANISH, Language

# The language is the one that explains most of the words. A name or a word of grammar counts 1.
# So a "rock t-shirt" is English, and "Hose rot" is German.
_COMMON_WORD, _RARE_WORD, _LOAN_WORD, _STRAY_GRAMMAR = 0.8, 0.5, 0.6, 0.3
_ENGLISH_START = 0.3
_ELISION = re.compile(r"([ldnj]')(.+)")

_Part = Literal["noun", "adjective", "grammar", "unknown"]


@dataclass(frozen=True, slots=True)
class _Word:
    typed: str
    english: str
    part: _Part
    own: bool = False  # Of the language, rather than a name or a word that it may have borrowed.


@dataclass(frozen=True, slots=True)
class Translation:
    terms: list[Term]
    corrections: dict[str, str]
    language: Language


class Translator:
    def __init__(self, finder: TermFinder, dictionary: Dictionary) -> None:
        self._finder, self._dictionary = finder, dictionary

    def translate(self, terms: list[Term], keep: Keep) -> Translation:
        typed = [term.text for term in terms]
        readings = [(each, self._read(each, typed)) for each in FOREIGN]
        language, words = max(readings, key=lambda reading: _lead(reading[1], keep))
        if _lead(words, keep) <= _ENGLISH_START:
            language, words = ENGLISH, [self._synonym(term, keep) for term in terms]
        elif language.adjectives_follow:
            words = _adjectives_first(words)
        corrections = {
            word.typed: word.english
            for word in words
            if word.typed != word.english and (word.part != "grammar" or word.english in NEGATIONS)
        }
        if language is not ENGLISH or corrections:
            terms = self._finder.find(text_of(word.english for word in words))
        return Translation(terms, corrections, language)

    def _synonym(self, term: Term, keep: Keep) -> _Word:
        """The vocabulary's "trousers" for "pants"."""
        meanings = self._dictionary.look_up(ENGLISH, term.text) if term.unknown else []
        name = next(filter(None, map(self._name, meanings)), None)
        return _Word(term.text, name if name and not keep(term.text) else term.text, "unknown")

    def _read(self, language: Language, typed: list[str]) -> list[_Word]:
        texts = [part for text in typed for part in _unelided(language, text)]
        words: list[_Word] = []
        start = 0
        while start < len(texts):
            for end in range(min(len(texts), start + LONGEST_ENTRY), start, -1):
                text = " ".join(texts[start:end])
                meanings = self._dictionary.look_up(language, text)
                if meanings and not _is_article(language, text):
                    words.append(self._choose(language, text, meanings, words, texts[end:]))
                    break
            else:
                words += self._other(language, text)
            start = end
        return [_in_context(language, words, i) for i in range(len(words))]

    def _choose(
        self,
        language: Language,
        text: str,
        meanings: list[Meaning],
        before: list[_Word],
        after: list[str],
    ) -> _Word:
        """A name of the vocabulary's if any. "Rosa" is pink beside a noun, and else a rose."""
        if language.adjectives_follow:
            recent = [word for word in before if word.english != "of"][-2:]
            describes = any(word.part == "noun" for word in recent) and (
                recent[-1].part != "grammar" or recent[-1].english in (*NEGATIONS, "for")
            )
            describes |= [word.part for word in recent] == ["adjective", "grammar"]
        else:
            describes = bool(after) and fold(after[0]) not in language.grammar
        meaning = min(meanings, key=lambda m: (not self._name(m), m.adjective != describes))
        english = self._name(meaning) or meaning.english[0]
        return _Word(text, english, "adjective" if meaning.adjective else "noun", own=True)

    def _name(self, meaning: Meaning) -> str | None:
        """The vocabulary may be in another language, but its "boot" is no German boat."""
        for word in (*meaning.english, *meaning.foreign):
            term = self._finder.term(word)
            name = term.attribute if meaning.adjective else term.object
            if name and (word in meaning.english or not is_common(name)):
                return name
        return None

    def _other(self, language: Language, text: str) -> list[_Word]:
        """A word that the dictionary lacks."""
        if (english := language.grammar.get(fold(text))) is not None:
            return [_Word(text, english, "grammar", own=True)]
        if text in GRAMMAR:
            return [_Word(text, text, "grammar")]
        if (term := self._finder.term(text)).name:
            return [_Word(text, text, "adjective" if term.attribute else "noun")]
        for base in (*language.singulars(fold(text)), *language.masculines(fold(text))):
            # In a vocabulary of that language, "rayadas" is "rayado".
            if (term := self._finder.term(base)).name and not is_english(term.name):
                return [_Word(text, term.name, "adjective" if term.attribute else "noun", True)]
        compound = self._compound(text) if language is GERMAN else None
        return [compound or _Word(text, text, "unknown")]

    def _compound(self, text: str) -> _Word | None:
        """ "Damenlederjacke", "dunkelgrün" and "Herren-Sneaker"."""
        if len(text) >= 40 or is_english(text):
            return None
        if not (parts := self._parts(text.replace("-", ""), 3)):
            return None
        return _Word(text, " ".join(part.english for part in parts), parts[-1].part, own=True)

    def _parts(self, text: str, most: int) -> list[_Word]:
        if whole := self._part(text, []):
            return [whole]
        for cut in range(3, len(text) - 2) if most > 1 else ():
            first = self._part(text[:cut], [text[cut:]])
            if first and first.own and (rest := self._parts(text[cut:], most - 1)):
                return [first, *rest]
        return []

    def _part(self, text: str, after: list[str]) -> _Word | None:
        if meanings := self._dictionary.look_up(GERMAN, text):
            return self._choose(GERMAN, text, meanings, [], after)
        return _Word(text, text, "noun") if self._finder.term(text).object else None


def _unelided(language: Language, text: str) -> tuple[str, ...]:
    found = _ELISION.fullmatch(text) if "l'" in language.words.get("", "") else None
    return found.groups() if found else (text,)


def _is_article(language: Language, text: str) -> bool:
    """Or any word of grammar: "sous" is no plural, and "the" is tea only with its accent."""
    return fold(text) in language.grammar or text == "the"


def _in_context(language: Language, words: list[_Word], i: int) -> _Word:
    word, after = words[i], words[i + 1].part if i + 1 < len(words) else None
    if language is SPANISH and word.typed == "no" and after in ("noun", "unknown"):
        return replace(word, english="on")  # It may be Portuguese: "gato no sofá".
    if word.typed in language.links and i and words[i - 1].part == after == "unknown":
        return replace(word, english=word.typed, part="unknown")  # For the text tower to read.
    return word


def _lead(words: list[_Word], keep: Keep) -> float:
    """How much better a language explains the words than English does."""
    if not any(word.own for word in words):
        return 0
    lead, evident = 0.0, False
    for place, word in enumerate(words):
        if not word.own:
            stray = word.part == "grammar" and word.typed not in (",", "-")
            lead -= (1 - _STRAY_GRAMMAR) * stray
            lead -= (_COMMON_WORD - _LOAN_WORD) * (word.part == "unknown" and is_common(word.typed))
            evident |= word.part != "grammar" and not is_english(word.typed)
        elif word.part == "grammar":
            english = word.typed in GRAMMAR or (not place and is_common(word.typed))
            lead += 0 if english else 1 - _STRAY_GRAMMAR * is_english(word.typed)
            evident |= not english and word.english in NEGATIONS
        elif word.typed != word.english:
            lead += sum(1 - _as_english(each, keep) for each in word.typed.split())
            evident = True
    return lead if evident else 0


def _as_english(word: str, keep: Keep) -> float:
    if word in GRAMMAR:
        return 1
    return _COMMON_WORD if is_common(word) or keep(word) else _RARE_WORD * is_english(word)


def _adjectives_first(words: list[_Word]) -> list[_Word]:
    """ "Sac en cuir noir" as "black leather bag", so that a negation meets the same words."""
    ordered: list[_Word] = []
    i = 0
    while i < len(words):
        end = i + 1
        while words[i].part == "noun" and end < len(words):
            links = ("of", "with", "for") if end == i + 1 else ("of", "with", "for", "and", "or")
            step = 1 + (words[end].part == "grammar" and words[end].english in (*links, ""))
            if end + step > len(words) or words[end + step - 1].part != "adjective":
                break
            end += step
        moved = [w for w in words[i + 1 : end] if w.part != "grammar" or w.english in ("and", "or")]
        ordered += [*reversed(moved), words[i]]
        i = end
    return ordered
