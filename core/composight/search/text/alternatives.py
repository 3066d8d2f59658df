"""Spells out "or": "red or blue shirt" is a red shirt, or a blue shirt."""

import math
from collections.abc import Mapping
from itertools import product

from composight.errors import QueryError
from composight.search.query import MAX_ALTERNATIVES
from composight.search.text.grammar import ARTICLES, Term, grammar_at

Groups = Mapping[str, str]
"""Each attribute's group."""


def join_choices(terms: list[Term], groups: Groups) -> list[Term]:
    """With "or" for the commas of a list that it closes, and one term for "red or blue"."""
    joined: list[Term] = []
    for term in _lists_closed(terms):
        # Nothing is both "men's and women's".
        links = ("or", "and") if (term.attribute or "").endswith(("'s", "s'")) else ("or",)
        earlier = joined[-2] if len(joined) > 1 and joined[-1] in map(Term, links) else None
        group = groups.get(term.attribute or "")
        if earlier and earlier.attribute and term.attribute and group:
            both_things = earlier.object and term.object
            of_people = earlier.attribute.endswith(("'s", "s'"))
            if group == groups.get(earlier.attribute) and (
                not both_things if joined[-1].text == "or" else of_people
            ):
                choices = (*(earlier.choices or [earlier.attribute]), term.attribute)
                joined[-2:] = [Term(f"{earlier.text} or {term.text}", choices[0], None, choices)]
                continue
        joined.append(term)
    return joined


def _lists_closed(terms: list[Term]) -> list[Term]:
    """In "red, blue or green" the items are alike. In "shirt, red or blue" they are not."""
    closed: list[Term] = []  # Backwards.
    item: Term | None = None  # The last term of the item that follows, within a list.
    for i in reversed(range(len(terms))):
        term, word = terms[i], grammar_at(terms, i)
        last = terms[i - 1] if grammar_at(terms, i - 1) is None else None
        if word == "," and grammar_at(terms, i + 1) == "or":
            item = last
            continue
        if word == "," and item and last and _alike(item, last):
            term = Term("or")
        if term == Term("or"):
            item = last
        elif word is not None and word not in ARTICLES:
            item = None
        closed.append(term)
    return closed[::-1]


def _alike(one: Term, other: Term) -> bool:
    return bool(one.attribute and other.attribute) or not (one.attribute or other.attribute)


def spell_out(terms: list[Term], groups: Groups) -> list[list[Term]]:
    """The terms of each alternative, with the words that it shares with the others."""
    parts: list[list[Term]] = [[]]
    for term in terms:
        if term == Term("or"):
            parts.append([])
        else:
            parts[-1].append(term)
    parts = [part for part in parts if _content(part)] or [[]]
    _check(len(parts))
    choices = [
        [[Term(name, name) for name in term.choices] or [term] for term in _whole(parts, i, groups)]
        for i in range(len(parts))
    ]
    _check(sum(math.prod(map(len, each)) for each in choices))
    return [list(chosen) for each in choices for chosen in product(*each)]


def _check(count: int) -> None:
    if count > MAX_ALTERNATIVES:
        raise QueryError(f"The query has {count} alternatives; the limit is {MAX_ALTERNATIVES}.")


def _content(part: list[Term]) -> list[Term]:
    return [term for term in part if term.name or term.unknown]


def _thing(part: list[Term]) -> int | None:
    return next((i for i, term in enumerate(part) if term.only_object), None)


def _whole(parts: list[list[Term]], place: int, groups: Groups) -> list[Term]:
    own = parts[place]
    if len(parts) == 1:
        return own
    (first, *before), (*after, last) = (parts[: place + 1], parts[place:])
    shared = []
    thing = None if _thing(own) is not None else _borrowed_thing(parts, place)
    bare = len(_content(own)) == 1 and own[0].text not in ARTICLES
    if before and (thing or bare):  # "Black wallet or belt", "men's shirt, striped or leather"
        start = _thing(first)
        shared += _content(first)[:-1] if thing or start is None else _content(first[:start])
    if after:  # "Wallet or belt in black", "floral or striped silk dress"
        end = _thing(last)
        if thing:
            shared += _content(last)[1:]
        elif end is not None and _thing(own) in (None, len(own) - 1):
            shared += _content(last[end + 1 :])
    taken = {groups[term.attribute] for term in own if term.attribute}
    shared = [t for t in shared if not t.only_object and groups.get(t.attribute or "") not in taken]
    return [*shared, *own, *([thing] if thing else [])]


def _borrowed_thing(parts: list[list[Term]], place: int) -> Term | None:
    """The object that a part without one describes: not in "coat or poncho"."""
    describes = _content(parts[place])[-1]
    for other in [*parts[place + 1 :], *reversed(parts[:place])]:
        if (at := _thing(other)) is not None:
            later = any(other is part for part in parts[place + 1 :])
            beside = _content(other)[0 if later else -1]
            only_attribute = describes.attribute and not describes.object
            return other[at] if only_attribute or not beside.only_object else None
    return None
