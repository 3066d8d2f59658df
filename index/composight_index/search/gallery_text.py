"""Finds words in the images' names and metadata, with the database's full-text search."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from composight.arrays import Bools, Ints
from composight.search.text.english import is_common
from composight_index.records import ImageRecord
from composight_index.search.brands import brands_of, is_within, one_slip_from
from composight_index.search.scope import Scope
from composight_index.storage.database.text_tokens import tokens, whole_token, without_suffix
from composight_index.storage.database.transactions import Database
from composight_index.storage.store import Store

_EVERY = 2**62
_WITNESSES = 8
_REMEMBERED_WORDS = 4096


def has_word(database: Database, word: str) -> bool:
    return bool(len(_keys(database, [[token] for token in tokens(word)], 1)))


def brand_meant(store: Store, word: str) -> str | None:
    """The word of a brand that this one misspells, if no image has it as it is."""
    if not (near := one_slip_from(word)) or has_word(store.database, word):
        return None
    records = store.images.by_keys(_keys(store.database, [near], _WITNESSES).tolist())
    brands = (brand for record in records.values() for brand in brands_of(record.metadata))
    return min((token for brand in brands for token in brand if token in near), default=None)


class GalleryText:
    """For one search, of the text `typed`."""

    def __init__(self, scope: Scope, typed: str) -> None:
        self._scope, self._typed = scope, typed

    def with_words(self, words: Iterable[str]) -> Bools:
        """The rows that have all of these, in the singular or the plural."""
        return self._flags([clause for word in words for clause in _clauses(word)])

    def with_value(self, text: str) -> Bools:
        """The rows that have this as their name or as a whole value, whatever its punctuation."""
        forms = {whole_token(own) for each in (text, without_suffix(text)) if (own := tokens(each))}
        return self._flags([sorted(forms)] if forms else [])

    def brand(self, words: Sequence[str], found: Bools) -> list[str]:
        """The tokens of a brand that one of these words is part of. `found` are rows with them."""
        typed = {token for word in words for token in tokens(word)}
        brands = (own for each in self._witnesses(found) for own in brands_of(each.metadata))
        # In "sports shoes", the word is not meant as a part of "Acme Sports".
        distinct = {word for word in typed if not is_common(word)}
        return next((own for own in brands if distinct & {*own} or self._is_typed(own, typed)), [])

    def _is_typed(self, brand: list[str], words: set[str]) -> bool:
        return not words.isdisjoint(brand) and is_within(brand, self._typed)

    def is_name(self, words: Sequence[str], found: Bools) -> bool:
        """Whether these words name a brand, or a value of a field that most images have.

        An image without the words is then known to be something else. `found` are rows with them.
        """
        rows, typed = self._scope.rows, [token for word in words for token in tokens(word)]
        half = np.count_nonzero(rows.alive) / 2
        for record in self._witnesses(found):
            for name, value in record.metadata.items():
                own = tokens(str(value)) if isinstance(value, str | int) else []
                named = own and ({*own} <= {*typed} or "".join(own) == "".join(typed))
                if named and np.count_nonzero(rows.field(name).present & rows.alive) > half:
                    return True
        return bool(self.brand(words, found))

    def _witnesses(self, found: Bools) -> list[ImageRecord]:
        rows = np.flatnonzero(found)
        return self._scope.records(rows[:: len(rows) // _WITNESSES + 1])

    def _flags(self, clauses: list[list[str]]) -> Bools:
        rows = self._scope.rows
        if not all(map(self._occurs, clauses)):
            return np.zeros(len(rows), bool)
        return rows.flags(rows.find(_keys(self._scope.store.database, clauses))[0]) & rows.alive

    def _occurs(self, forms: list[str]) -> bool:
        """Remembered until the next write, as most searches' words are in no image's text."""
        known = self._scope.rows.in_text
        if (occurs := known.get(word := tuple(forms))) is None:
            if len(known) >= _REMEMBERED_WORDS:
                known.clear()
            occurs = known[word] = bool(len(_keys(self._scope.store.database, [forms], 1)))
        return occurs


@lru_cache(1024)
def _clauses(word: str) -> list[list[str]]:
    parts = tokens(word)
    joined = _forms("".join(parts))  # "t-shirt" may be written "tshirt".
    return [sorted({*_forms(part), *joined}) for part in parts]


def _forms(token: str) -> list[str]:
    if not token.isalpha() or len(token) < 3:
        return [token]
    singulars = (token.removesuffix(end) for end in ("s", "es"))
    return [*(each for each in singulars if len(each) > 2), token, f"{token}s", f"{token}es"]


def _keys(database: Database, clauses: list[list[str]], limit: int = _EVERY) -> Ints:
    listed = database.text_search(clauses, limit) if clauses else None
    return np.fromstring(listed, np.int64, sep=",") if listed else np.empty(0, np.int64)
