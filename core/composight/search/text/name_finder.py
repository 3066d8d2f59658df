"""Cuts a text into terms: vocabulary names however they are spelt, and the words between."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from composight.search.text.grammar import GRAMMAR, Term
from composight.search.text.inflection import attribute_forms, object_forms
from composight.vocabulary import KINDS, Vocabulary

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


@dataclass(slots=True)
class _Meaning:
    words: frozenset[str]
    attribute: str | None = None
    object: str | None = None


def _words(text: str) -> list[str]:
    return [_SIGNS.get(token, token) for token in _TOKEN.findall(text)]


def fold(word: str) -> str:
    """Without what people leave out when they type: apostrophes and accents."""
    if word.isascii() and word.isalnum():
        return word.lower()
    return re.sub(r"[',\-\u0300-\u036f]", "", unicodedata.normalize("NFD", word.casefold()))


def text_of(words: Iterable[str]) -> str:
    """A text in which the finder finds these words again."""
    return "".join(word if word == "-" else f"{word} " for word in words if word).strip()


def _key(text: str) -> str:
    return "".join(map(fold, _words(text)))


class TermFinder:
    """Finds names, aliases and parents."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        names = {name: name for name in (*vocabulary.attributes, *vocabulary.objects)}
        self._exact: dict[str, _Meaning] = {}
        spelt = [*names.items(), *vocabulary.aliases.items()]
        # The group "bags" must not hide the plural of "bag", nor "colour" the filler.
        taken = GRAMMAR.union(*(object_forms(spelling) for spelling, _ in spelt))
        parents = [p for kind in KINDS for p in vocabulary.children(kind) if p not in taken]
        for spelling, name in [*spelt, *zip(parents, parents, strict=True)]:
            meaning = self._exact.setdefault(spelling, _Meaning(frozenset(_words(spelling))))
            # A name is only of its own kind, even if a group of the other is called the same.
            kinds = [k for k in KINDS if name in vocabulary.ids(k)] or vocabulary.kinds(name)
            if "attribute" in kinds:
                meaning.attribute = meaning.attribute or name
            if "object" in kinds:
                meaning.object = meaning.object or name
        self.spellings = list(self._exact)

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
        for group in vocabulary.attribute_groups.keys() & parents:  # "Patterned"
            self._loose.setdefault(_key(f"{group.removesuffix('e')}ed"), self._exact[group])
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
        folded = [fold(word) for word in words]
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
            unknown = not term.name and term.text not in GRAMMAR
            if unknown and unknown_end is not None:
                # The parts of "v-neck", "3/4" or an unspaced word stay one word.
                gap = text[unknown_end : tokens[start].start()]
                if gap in ("", "-", "/", "."):
                    term = Term(terms.pop().text + gap + term.text)
            terms.append(term)
            start, unknown_end = after, tokens[start].end() if unknown else None
        return terms

    def _fits(self, words: Iterable[str], meaning: _Meaning) -> bool:
        """A word of grammar is in a name only if the name has it: "a corn" is no "acorn"."""
        return all(word in meaning.words or word not in GRAMMAR for word in words)

    def term(self, text: str) -> Term:
        """A normalised text as one term."""
        meaning = self._exact.get(text) or self._loose.get(_key(text))
        if meaning and self._fits(_words(text), meaning):
            return Term(text, meaning.attribute, meaning.object)
        return Term(text)

    def ending_in(self, words: Iterable[str]) -> list[Term]:
        """The names of several words whose last is one of these."""
        ends = tuple(f" {form}" for word in words for form in object_forms(word))
        return [self.term(spelling) for spelling in self._exact if spelling.endswith(ends)]
