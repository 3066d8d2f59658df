"""Brands, which people type in part, misspell, and make of ordinary words: "Red Tape"."""

import re
from collections.abc import Iterator
from dataclasses import replace
from string import ascii_lowercase

from composight.search.query import Query
from composight.search.text.english import is_english
from composight_index.records import Metadata
from composight_index.storage.database.text_tokens import tokens

_FIELD = re.compile(r"brand|make|maker|manufacturer|vendor|designer|marca|marke|marque")
_CORRECTED_LENGTHS = range(5, 21)  # A shorter word is one slip from too many others.


def brands_of(metadata: Metadata) -> Iterator[list[str]]:
    """The tokens of each."""
    for name, value in metadata.items():
        if isinstance(value, str) and any(map(_FIELD.fullmatch, tokens(name))):
            yield tokens(value)


def one_slip_from(word: str) -> list[str]:
    """What a word may have been meant as. A real word is meant as it is."""
    if len(word) not in _CORRECTED_LENGTHS or not re.fullmatch("[a-z]+", word) or is_english(word):
        return []
    found: set[str] = set()
    for start, end in ((word[:cut], word[cut:]) for cut in range(1, len(word) + 1)):
        found |= {start + end[1:], start + end[1::-1] + end[2:]}
        found |= {start + new + rest for new in ascii_lowercase for rest in (end, end[1:])}
    return sorted(found - {word})


def is_within(brand: list[str], typed: str) -> bool:
    return f" {' '.join(brand)} " in f" {' '.join(tokens(typed))} "


def without_brand(query: Query, brand: list[str], typed: str) -> Query:
    """Without the attributes that were typed only as a part of this brand."""
    if not is_within(brand, typed):
        return query
    if query.phrases:
        return Query.of_phrases([without_brand(each, brand, typed) for each in query.phrases])
    own = {word for word in brand if tokens(typed).count(word) == brand.count(word)}
    return replace(query, attributes=tuple(name for name in query.attributes if name not in own))
