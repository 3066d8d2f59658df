"""Reads a search text as attributes, one object, exclusions and other words."""

from collections.abc import Iterable

from composight.errors import QueryError
from composight.search.name_finder import Term, TermFinder
from composight.search.phrases import split_phrases
from composight.search.query import Keep, Query
from composight.vocabulary import Kind, Vocabulary, normalise

MAX_QUERY_LENGTH = 500
MAX_SUGGESTED_WORDS = 12
_NEAREST = 3

_PREFIX_NEGATIONS = {"-", "non"}
_LACKS = {"without", "no"}
_NEGATIONS = {"not", "neither", "nor", "except", "excluding", "minus", "isn't", "aren't"}
_NEGATIONS |= _PREFIX_NEGATIONS | _LACKS
_PREPOSITIONS = {"with", "of", "in", "on", "at", "by", "near", "under", "over", "behind", "beside"}
_PREPOSITIONS |= {"inside", "from", "to", "wearing", "holding"}
_BREAKS = _PREPOSITIONS | {"and", "or", "but", ","}
_FILLERS = {"a", "an", "the", "this", "that", "these", "those", "some", "any", "all", "my", "me"}
_FILLERS |= {"i", "i'm", "it", "is", "are", "which", "has", "have", "for", "as", "like", "made"}
_FILLERS |= {"show", "find", "search", "want", "need", "looking", "please", "same", "instead"}
_FILLERS |= {
    "anything",
    "something",
    "everything",
    "only",
    "colour",
    "color",
    "coloured",
    "colored",
}
# Fillers before "of", even in a vocabulary that has them as objects.
_FRAMES = {"photo", "photos", "photograph", "photographs", "picture", "pictures", "pic", "pics"}
_FRAMES |= {"image", "images", "pair", "pairs"}
_GRAMMAR = _NEGATIONS | _BREAKS | _FILLERS


class QueryParser:
    """Immutable and thread-safe. The grammar is English; names may be in any script.

    With `phrases`, a text that names several things is read as a phrase for each.
    """

    def __init__(self, vocabulary: Vocabulary, *, phrases: bool = False) -> None:
        self._splits = phrases
        self._finder = TermFinder(vocabulary, _GRAMMAR)
        self._order = vocabulary.attribute_ids

    def parse(self, text: str, keep: Keep | None = None) -> Query:
        """The query is empty if the text has nothing but fillers and punctuation."""
        return self._parse(text, self._splits)

    def parse_one(self, text: str) -> Query:
        """The text as the words of one thing, such as a label."""
        return self._parse(text, False)

    def name_of(self, word: str, kind: Kind) -> str | None:
        """The name that a word is another spelling or number of."""
        first, *rest = self._finder.find(normalise(word)) or [Term("")]
        return None if rest else first.attribute if kind == "attribute" else first.object

    def _parse(self, text: str, splits: bool) -> Query:
        if len(text) > MAX_QUERY_LENGTH:
            raise QueryError(
                f"The query has {len(text):,} characters; the limit is {MAX_QUERY_LENGTH}."
            )
        terms, exclusions = _take_exclusions(_unframed(self._finder.find(normalise(text))))
        things = split_phrases(terms, _BREAKS, _GRAMMAR) if splits else []
        if len(things) < 2:
            return self._phrase(terms, [name for _, name in exclusions])
        excluded: list[list[str]] = [[] for _ in things]
        for place, name in exclusions:
            excluded[_owner(terms, things, place)].append(name)
        spans = (terms[places[0] : places[-1] + 1] for places in things)
        return Query.of_phrases(list(map(self._phrase, spans, excluded)))

    def thing(self, excluded: str) -> Query | None:
        """An exclusion as a phrase, if it names a known object."""
        if excluded in self._order:
            return None
        query = self._phrase(self._finder.find(excluded), [])
        return query if query.object else None

    def _phrase(self, terms: list[Term], excluded: list[str]) -> Query:
        phrases = _phrases(terms)
        head = _head(terms, phrases)
        object = None if head is None else terms[head].object
        attributes: set[str] = set()
        other_words: list[str] = []
        for phrase in phrases:
            # In "dog on a red sofa", it is not the dog that is red.
            aside = head not in phrase and any(_only_object(terms[i]) for i in phrase)
            for term in (terms[i] for i in phrase if i != head):
                if term.attribute and not aside:
                    attributes.add(term.attribute)
                elif aside or not term.object or term.object != object:
                    other_words.append(term.text)
        for name in excluded:
            if name in attributes or (name == object and name not in self._order):
                raise QueryError(f"The query both asks for {name!r} and excludes it.")
        return Query(
            tuple(sorted(attributes, key=self._order.__getitem__)),
            object,
            tuple(dict.fromkeys(excluded)),
            tuple(other_words),
        )

    def nearest(self, word: str) -> tuple[str, ...]:
        """Up to three known names that contain the word or are spelt like it."""
        return self._finder.nearest(normalise(word[:MAX_QUERY_LENGTH]), _NEAREST)

    def suggestions(self, words: Iterable[str]) -> dict[str, tuple[str, ...]]:
        """`nearest` for the first few words. Each takes milliseconds, so the rest get none."""
        return {
            word: self.nearest(word) if place < MAX_SUGGESTED_WORDS else ()
            for place, word in enumerate(dict.fromkeys(words))
        }


def _grammar(terms: list[Term], i: int) -> str | None:
    """The word of grammar at this place, "" beyond either end, and None for any other term."""
    if not 0 <= i < len(terms):
        return ""
    return terms[i].text if not terms[i].name and terms[i].text in _GRAMMAR else None


def _unknown(terms: list[Term], i: int) -> bool:
    return _grammar(terms, i) is None and not terms[i].name


def _only_object(term: Term) -> bool:
    return term.object is not None and term.attribute is None


def _unframed(terms: list[Term]) -> list[Term]:
    """Without "photo of", and with "anything but" as the exclusion that it is."""
    kept = []
    for i, term in enumerate(terms):
        if term.text == "but" and _grammar(terms, i - 1) in ("anything", "everything", "all"):
            kept.append(Term("except"))
        elif term.text in _FRAMES and _grammar(terms, i + 1) == "of":
            continue
        elif term.name or term.text not in _FRAMES or _grammar(terms, i + 1) is None:
            kept.append(term)
    return kept


def _take_exclusions(terms: list[Term]) -> tuple[list[Term], list[tuple[int, str]]]:
    """The other terms, and each excluded name with the place among those where it stood."""
    kept: list[Term] = []
    excluded: list[tuple[int, str]] = []
    i = 0
    while i < len(terms):
        negation = _grammar(terms, i)
        if negation is None or negation not in _NEGATIONS:
            kept.append(terms[i])
            i += 1
            continue
        whole = negation in _LACKS and any(term.object for term in kept)
        names, i = _negated(terms, i + 1, whole=whole, single=negation in _PREFIX_NEGATIONS)
        excluded += [(len(kept), name) for name in names]
        # A comma carries the negation on only in a list that is closed: "not red, blue or pink".
        listed: list[str] = []
        ahead = i
        while negation not in _PREFIX_NEGATIONS:
            if (link := _grammar(terms, ahead)) == "," and _grammar(terms, ahead + 1) == "or":
                link, ahead = "or", ahead + 1
            if link not in ("or", ",") and (link != "and" or negation == "not"):
                break
            names, ahead = _negated(terms, ahead + 1, whole=whole, single=False)
            if not names:
                break
            listed += names
            if link != ",":
                excluded += [(len(kept), name) for name in listed]
                listed, i = [], ahead
    return kept, excluded


def _owner(terms: list[Term], things: list[list[int]], place: int) -> int:
    """The phrase of an exclusion: the one before it, except as in "coat and non-black bag"."""
    leads = _grammar(terms, place - 1) is not None and _grammar(terms, place) is None
    begun = [number for number, places in enumerate(things) if places[0] < place + leads]
    return begun[-1] if begun else 0


def _negated(terms: list[Term], i: int, *, whole: bool, single: bool) -> tuple[list[str], int]:
    """What a negation just before `i` excludes, and the place where it ends."""
    while _grammar(terms, i) in _FILLERS or _grammar(terms, i) in ("in", "of", "on", "from"):
        i += 1
    if _grammar(terms, i) is not None:
        return [], i
    end = i + 1
    while not single and _grammar(terms, end) is None:
        if not (whole or (_unknown(terms, i) and _unknown(terms, end))):
            break
        end += 1
    run = terms[i:end]
    if len(run) == 1 or all(term.attribute for term in run):
        return [term.name or term.text for term in run], end
    return [" ".join(term.text for term in run)], end


def _phrases(terms: list[Term]) -> list[list[int]]:
    """The places of the terms that carry meaning, cut at prepositions and conjunctions."""
    phrases: list[list[int]] = [[]]
    for i in range(len(terms)):
        if (word := _grammar(terms, i)) is None:
            phrases[-1].append(i)
        elif word in _BREAKS:
            phrases.append([])
    return [phrase for phrase in phrases if phrase]


def _head(terms: list[Term], phrases: list[list[int]]) -> int | None:
    """The place of the object: the last in the first phrase that has one, as in "dog bed"."""
    for phrase in phrases:
        if objects := [i for i in phrase if _only_object(terms[i])]:
            return objects[-1]
        last = phrase[-1]
        if _could_lead(terms, last) and _grammar(terms, last + 1) in _PREPOSITIONS:
            return last
    return next((i for i in reversed(range(len(terms))) if _could_lead(terms, i)), None)


def _could_lead(terms: list[Term], i: int) -> bool:
    """Whether a name such as "orange" is an object here: not in "orange hoodie" or "but orange"."""
    around = {_grammar(terms, i - 1), _grammar(terms, i + 1)}
    joined = _grammar(terms, i - 1) in ("but", "in") or bool(around & {"and", "or"})
    # An unknown word after it is probably the thing meant, unless it is as in "kids playing".
    qualifies = joined or (_unknown(terms, i + 1) and not terms[i + 1].text.endswith("ing"))
    return terms[i].object is not None and not qualifies
