"""A query in a vocabulary's own names, and how its words stand to each other."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations

from composight.errors import QueryError
from composight.search.query import MAX_ALTERNATIVES, Query
from composight.vocabulary import KINDS, Kind, Vocabulary, normalise


def resolve(vocabulary: Vocabulary, query: Query) -> Query:
    """One phrase, with a name or a parent for each alias."""
    if (count := len(query.alternatives)) > MAX_ALTERNATIVES:
        raise QueryError(f"The query has {count} alternatives; the limit is {MAX_ALTERNATIVES}.")
    if query.alternatives:
        return Query.any_of([resolve(vocabulary, each) for each in query.alternatives])
    return Query(
        vocabulary.ordered({vocabulary.lookup(word, "attribute") for word in query.attributes}),
        None if query.object is None else vocabulary.lookup(query.object, "object"),
        excluded_names(vocabulary, query),
        tuple(filter(None, map(normalise, query.other_words))),
    )


def excluded_names(vocabulary: Vocabulary, query: Query) -> tuple[str, ...]:
    words = filter(None, map(normalise, query.excluded))
    return tuple(dict.fromkeys(vocabulary.aliases.get(word, word) for word in words))


def kind_of(vocabulary: Vocabulary, word: str) -> Kind | None:
    """What an excluded word is: a name before a parent, and an attribute before an object."""
    named = (kind for kind in KINDS if word in vocabulary.ids(kind))
    return next(named, None) or next(iter(vocabulary.kinds(word)), None)


def common_part(query: Query) -> Query:
    """The known words and the exclusions that every alternative has."""
    if not query.alternatives:
        return query
    excluded = (n for n in query.excluded if all(n in each.excluded for each in query.alternatives))
    return Query(query.attributes, query.object, tuple(excluded))


def lacking(query: Query, excluded: Iterable[str]) -> Query:
    """The phrase with only these of its exclusions."""
    kept = set(excluded)
    if query.alternatives:
        return Query.any_of([lacking(each, kept) for each in query.alternatives])
    return replace(query, excluded=tuple(name for name in query.excluded if name in kept))


def exclusive_group(vocabulary: Vocabulary, attribute: str) -> tuple[str, ...]:
    """The values of the group that allows one of them only, if the word is within such a group."""
    first, *rest = vocabulary.members(attribute, "attribute")
    rivals = vocabulary.rivals(first)
    return rivals if set(rest) <= set(rivals) else ()


def changed_by(vocabulary: Vocabulary, query: Query) -> set[str]:
    """The names of an example photo that do not stay in "this, but" with this query."""
    changed: set[str] = set()
    for name in (name for each in query.alternatives or [query] for name in each.attributes):
        changed.update([name], exclusive_group(vocabulary, name))
    for name in query.excluded:
        if kind := kind_of(vocabulary, name):
            changed.update(vocabulary.members(name, kind))
    return changed


def by_rivalry(vocabulary: Vocabulary, attributes: Sequence[str]) -> list[list[str]]:
    """Each attribute alone, but together those of one exclusive group: "black and white"."""
    sets: dict[tuple[str, ...] | str, list[str]] = {}
    for name in attributes:
        sets.setdefault(exclusive_group(vocabulary, name) or name, []).append(name)
    return list(sets.values())


def are_exclusive(vocabulary: Vocabulary, alternatives: Sequence[Query]) -> bool:
    """Whether no thing can meet two of them."""

    def apart(one: str, other: str, kind: Kind) -> bool:
        return {*vocabulary.members(one, kind)}.isdisjoint(vocabulary.members(other, kind))

    def clash(one: Query, other: Query) -> bool:
        if one.object and other.object and apart(one.object, other.object, "object"):
            return True
        return any(
            len(by_rivalry(vocabulary, [a, b])) == 1 and apart(a, b, "attribute")
            for a in one.attributes
            for b in other.attributes
        )

    return all(clash(*pair) for pair in combinations(alternatives, 2))
