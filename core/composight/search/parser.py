"""Reads a search text as attributes, objects, alternatives, exclusions, a price and other words."""

from collections.abc import Iterable
from dataclasses import replace

from composight.errors import QueryError
from composight.search.query import Keep, Query
from composight.search.rewording import Matcher, Rewording
from composight.search.text.alternatives import join_choices, spell_out
from composight.search.text.english import is_common, is_english
from composight.search.text.exclusions import take_exclusions
from composight.search.text.grammar import (
    BREAKS,
    PREPOSITIONS,
    Term,
    grammar_at,
    plain_terms,
    unknown_at,
)
from composight.search.text.name_finder import TermFinder
from composight.search.text.phrases import split_phrases
from composight.search.text.prices import take_price
from composight.vocabulary import Kind, Vocabulary, normalise

MAX_QUERY_LENGTH = 500
MAX_SUGGESTED_WORDS = 12
_NEAREST = 3


class QueryParser:
    """Immutable and thread-safe. Names may be in any script.

    With `phrases`, a text that names several things is read as a phrase for each.
    """

    def __init__(self, vocabulary: Vocabulary, *, phrases: bool = False) -> None:
        self._splits = phrases
        self._vocabulary = vocabulary
        self._finder = TermFinder(vocabulary)
        self._rewording = Rewording(self._finder)
        groups = vocabulary.attribute_groups
        homes = {name: group for group, own in groups.items() for name in own.values}
        self._groups = {
            name: homes[vocabulary.members(name, "attribute")[0]]
            for name in (*homes, *vocabulary.children("attribute"))
        }

    def parse(self, text: str, keep: Keep | None = None, match: Matcher | None = None) -> Query:
        """The query is empty if the text has nothing but fillers and punctuation.

        `match` is asked about foreign words that the dictionary lacks.
        """
        return self._parse(text, self._splits, keep, match)

    def parse_one(self, text: str) -> Query:
        """The text as the words of one thing, such as a label."""
        return self._parse(text, False, None, None)

    def name_of(self, word: str, kind: Kind) -> str | None:
        """The name that a word is another spelling or number of."""
        term = self._finder.term(normalise(word))
        return term.attribute if kind == "attribute" else term.object

    def thing(self, excluded: str) -> Query | None:
        """An exclusion as a phrase, if it names a known object."""
        if excluded in self._groups:
            return None
        query = self._alternative(self._finder.find(excluded), [])
        return query if query.object else None

    def nearest(self, word: str) -> tuple[str, ...]:
        """Up to three known names that end in the word, or that it may be a misspelling of."""
        word = normalise(word[:MAX_QUERY_LENGTH])
        terms = [self._finder.term(word)]
        close = [] if terms[0].name or is_common(word) else self._rewording.speller.nearest(word)
        close += [] if is_english(word) else [word[:-1]]  # Too doubtful to correct a short name.
        terms += map(self._finder.term, close)
        terms += self._finder.ending_in([word, *close])
        names = (name for term in terms for name in (term.attribute, term.object) if name)
        return tuple(dict.fromkeys(names))[:_NEAREST]

    def suggestions(self, words: Iterable[str]) -> dict[str, tuple[str, ...]]:
        """`nearest` for the first few words. Each takes milliseconds, so the rest get none."""
        return {
            word: tuple(name for name in self.nearest(word) if name != word)
            if place < MAX_SUGGESTED_WORDS
            else ()
            for place, word in enumerate(dict.fromkeys(words))
        }

    def _parse(self, text: str, splits: bool, keep: Keep | None, match: Matcher | None) -> Query:
        if len(text) > MAX_QUERY_LENGTH:
            raise QueryError(
                f"The query has {len(text):,} characters; the limit is {MAX_QUERY_LENGTH}."
            )
        price, text = take_price(normalise(text))
        terms, corrections = self._rewording.reword(
            plain_terms(self._finder.find(text)), keep, match
        )
        terms = plain_terms(terms)
        terms, exclusions = take_exclusions([self._in_place(terms, i) for i in range(len(terms))])
        # Choices are joined between exclusions, so that the places of those still hold.
        joined: list[Term] = []
        start, placed = 0, []
        for place, name in exclusions:
            joined += join_choices(terms[start : (start := place)], self._groups)
            placed.append((len(joined), name))
        joined += join_choices(terms[start:], self._groups)
        return replace(self._query(joined, placed, splits), price=price, corrections=corrections)

    def _in_place(self, terms: list[Term], i: int) -> Term:
        """A group's name is a parent in "with a pattern", but not in "size 10" or "slim cut"."""
        term, vocabulary = terms[i], self._vocabulary
        group = vocabulary.attribute_groups.get(term.attribute or "")
        if not group or term.attribute in vocabulary.attribute_ids or term.text.endswith("ed"):
            return term
        before = terms[i - 1] if grammar_at(terms, i - 1) is None else None
        if before and self._groups.get(before.attribute or "") == term.attribute:
            return Term("the")  # It adds nothing to "striped pattern".
        if before or unknown_at(terms, i + 1):
            return Term(term.text, None, term.object)
        # Everything has one of such a group.
        return Term("the") if group.pick == "one" else term

    def _query(self, terms: list[Term], exclusions: list[tuple[int, str]], splits: bool) -> Query:
        things = split_phrases(terms) if splits else []
        if len(things) < 2:
            return self._phrase(terms, [name for _, name in exclusions])
        excluded: list[list[str]] = [[] for _ in things]
        for place, name in exclusions:
            excluded[_owner(terms, things, place)].append(name)
        spans = (terms[places[0] : places[-1] + 1] for places in things)
        return Query.of_phrases(list(map(self._phrase, spans, excluded)))

    def _phrase(self, terms: list[Term], excluded: list[str]) -> Query:
        alternatives = spell_out(terms, self._groups)
        return Query.any_of([self._alternative(each, excluded) for each in alternatives])

    def _alternative(self, terms: list[Term], excluded: list[str]) -> Query:
        runs = _runs(terms)
        head = _head(terms, runs)
        object = None if head is None else terms[head].object
        attributes: set[str] = set()
        other_words: list[str] = []
        for run in runs:
            # In "dog on a red sofa", it is not the dog that is red.
            aside = head not in run and any(terms[i].only_object for i in run)
            for term in (terms[i] for i in run if i != head):
                if term.attribute and not aside:
                    attributes.add(term.attribute)
                elif aside or not (term.object and object):
                    other_words.append(term.text)
                elif object in self._vocabulary.parents(term.object, "object"):
                    object = term.object  # "Sneaker shoes" are sneakers.
                elif term.object not in (object, *self._vocabulary.parents(object, "object")):
                    other_words.append(term.text)
        for name in excluded:
            if name in attributes or (name == object and name not in self._groups):
                raise QueryError(f"The query both asks for {name!r} and excludes it.")
        return Query(
            self._vocabulary.ordered(attributes),
            object,
            tuple(dict.fromkeys(excluded)),
            tuple(other_words),
        )


def _owner(terms: list[Term], things: list[list[int]], place: int) -> int:
    """The phrase of an exclusion: the one before it, except as in "coat and non-black bag"."""
    leads = grammar_at(terms, place - 1) is not None and grammar_at(terms, place) is None
    begun = [number for number, places in enumerate(things) if places[0] < place + leads]
    return begun[-1] if begun else 0


def _runs(terms: list[Term]) -> list[list[int]]:
    """The places of the terms that carry meaning, cut at prepositions and conjunctions."""
    runs: list[list[int]] = [[]]
    for i in range(len(terms)):
        if (word := grammar_at(terms, i)) is None:
            runs[-1].append(i)
        elif word in BREAKS:
            runs.append([])
    return [run for run in runs if run]


def _head(terms: list[Term], runs: list[list[int]]) -> int | None:
    """The place of the object: the last in the first run that has one, as in "dog bed"."""
    for run in runs:
        if objects := [i for i in run if terms[i].only_object]:
            return objects[-1]
        last = run[-1]
        if _could_lead(terms, last) and grammar_at(terms, last + 1) in PREPOSITIONS:
            return last
    return next((i for i in reversed(range(len(terms))) if _could_lead(terms, i)), None)


def _could_lead(terms: list[Term], i: int) -> bool:
    """Whether a name such as "orange" is an object here: not in "orange hoodie" or "but orange"."""
    around = {grammar_at(terms, i - 1), grammar_at(terms, i + 1)}
    joined = grammar_at(terms, i - 1) in ("but", "in") or "and" in around
    # An unknown word after it is probably the thing meant, unless it is as in "kids playing".
    qualifies = joined or (unknown_at(terms, i + 1) and not terms[i + 1].text.endswith("ing"))
    return terms[i].object is not None and not qualifies
