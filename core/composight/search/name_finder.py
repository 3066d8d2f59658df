"""Cuts a text into terms: vocabulary names however they are spelt, and the words between."""

import difflib
import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from composight.search.inflection import attribute_forms, object_forms
from composight.vocabulary import Vocabulary

# Scripts written without spaces (Thai, Lao, Burmese, Khmer, kana, Han): a token is a character.
_UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
# Letters are defined by what they are not, because \w leaves out vowel signs and emoji.
_PUNCTUATION = r"\x00-/:-@\[-`{-\xbf،؛؟।\u2000-\u206f\u2212\u3000-\u3004\u3008-\u303f\ufeff"
_LETTER = rf"[^\s\ud800-\udfff{_PUNCTUATION}{_UNSPACED}]"
_TOKEN = re.compile(
    r"\bw/(?:o\b)?"
    rf"|{_LETTER}+(?:'{_LETTER}+)*(?:[+#%]+(?!\w))?"
    rf"|[{_UNSPACED},;&]|(?<!\d)/"
    rf"|(?<![^\s,;(])[-–−](?=[\"'“]?\w)"
)
_SIGNS = {"&": "and", "/": "or", "w/": "with", "w/o": "without", ";": ",", "–": "-", "−": "-"}


@dataclass(frozen=True, slots=True)
class Term:
    """`text` is as typed. A term with neither name is a word of grammar or an unknown one."""

    text: str
    attribute: str | None = None
    object: str | None = None

    @property
    def name(self) -> str | None:
        return self.attribute or self.object


@dataclass(slots=True)
class _Meaning:
    words: frozenset[str]
    attribute: str | None = None
    object: str | None = None


def _words(text: str) -> list[str]:
    return [_SIGNS.get(token, token) for token in _TOKEN.findall(text)]


def _fold(word: str) -> str:
    """Without what people leave out when they type: apostrophes and accents."""
    return re.sub(r"[',\-\u0300-\u036f]", "", unicodedata.normalize("NFD", word.casefold()))


def _key(text: str) -> str:
    return "".join(map(_fold, _words(text)))


class TermFinder:
    """`grammar` holds the words that are part of a name only where the name has them too."""

    def __init__(self, vocabulary: Vocabulary, grammar: Collection[str]) -> None:
        self._grammar = grammar
        names = {name: name for name in (*vocabulary.attributes, *vocabulary.objects)}
        self._exact: dict[str, _Meaning] = {}
        for spelling, name in [*names.items(), *vocabulary.aliases.items()]:
            meaning = self._exact.setdefault(spelling, _Meaning(frozenset(_words(spelling))))
            if name in vocabulary.attribute_ids:
                meaning.attribute = meaning.attribute or name
            if name in vocabulary.object_ids:
                meaning.object = meaning.object or name

        self._loose: dict[str, _Meaning] = {}
        for spelling, meaning in self._exact.items():
            for form in object_forms(spelling) if meaning.object else ():
                found = self._loose.setdefault(_key(form), _Meaning(meaning.words))
                found.object = found.object or meaning.object
        for spelling, meaning in self._exact.items():
            # "Oranges" are only fruit, whereas "men" may be people or an audience.
            for form in attribute_forms(spelling) if meaning.attribute else ():
                if not meaning.object:
                    found = self._loose.setdefault(_key(form), _Meaning(meaning.words))
                    found.attribute = found.attribute or meaning.attribute
        # A real spelling beats a derived form, though "kids'" must not hide the plural "kids".
        for spelling, meaning in reversed(self._exact.items()):
            if "'" not in spelling or _key(spelling) not in self._loose:
                self._loose[_key(spelling)] = meaning
        self._loose.pop("", None)
        self._longest = max(map(len, self._loose), default=0)

    def find(self, text: str) -> list[Term]:
        """The terms of a normalised text. The longest name wins."""
        tokens = list(_TOKEN.finditer(text))
        words = [_SIGNS.get(token[0], token[0]) for token in tokens]
        folded = [_fold(word) for word in words]
        terms: list[Term] = []
        start, unknown_end = 0, None
        while start < len(tokens):
            term, after, key = Term(words[start]), start + 1, ""
            for end in range(start, min(len(tokens), start + self._longest)):
                if len(key := key + folded[end]) > self._longest:
                    break
                typed = text[tokens[start].start() : tokens[end].end()]
                if text.startswith("'", tokens[end].end()) and f"{typed}'" in self._exact:
                    typed += "'"
                meaning = self._exact.get(typed) or self._loose.get(key)
                if meaning and self._fits(words[start : end + 1], meaning):
                    term, after = Term(typed, meaning.attribute, meaning.object), end + 1
            unknown = not term.name and term.text not in self._grammar
            if unknown and unknown_end is not None:
                # The parts of "v-neck", "3/4" or an unspaced word stay one word.
                gap = text[unknown_end : tokens[start].start()]
                if gap in ("", "-", "/", "."):
                    term = Term(terms.pop().text + gap + term.text)
            terms.append(term)
            start, unknown_end = after, tokens[start].end() if unknown else None
        return terms

    def _fits(self, words: Iterable[str], meaning: _Meaning) -> bool:
        """So that "a corn" is not "acorn"."""
        return all(word in meaning.words or word not in self._grammar for word in words)

    def nearest(self, word: str, count: int) -> tuple[str, ...]:
        if known := self._exact.get(word) or self._loose.get(_key(word)):
            return tuple(dict.fromkeys(filter(None, (known.attribute, known.object))))
        forms = object_forms(word)
        longer = [s for s, meaning in self._exact.items() if not forms.isdisjoint(meaning.words)]
        alike = difflib.get_close_matches(word, self._exact, 2 * count, cutoff=0.72)
        meanings = (self._exact[spelling] for spelling in (*longer, *alike))
        names = (name for each in meanings for name in (each.attribute, each.object) if name)
        return tuple(dict.fromkeys(names))[:count]
