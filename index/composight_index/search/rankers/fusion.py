"""One ranking from what the picture shows, what its text says and what a person confirmed.

The images fall into tiers, each with its own way to a score. docs/reference/search.md lists them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from composight.arrays import Bools, Floats, Ints
from composight.errors import QueryError
from composight.search.query import Query
from composight_index.engines.ranking import Matching
from composight_index.search.brands import is_within, without_brand
from composight_index.search.gallery_text import GalleryText
from composight_index.search.rankers.label_verdicts import judge_rows
from composight_index.search.rankers.ranker import (
    InOrder,
    PictureRanker,
    Ranker,
    Reading,
    least_value,
)
from composight_index.search.scope import Scope

_MOST_TEXT_WORDS = 12


@dataclass(frozen=True)
class _Lift:
    """Multiplies a probability's odds, and then spreads it from `floor` to `ceiling`."""

    odds: float = 1
    floor: float = 0
    ceiling: float = 1

    def __call__(self, scores: Floats) -> Floats:
        if self.odds != 1:
            scores = self.odds * scores / (1 + (self.odds - 1) * scores)
        return self.floor + (self.ceiling - self.floor) * scores


_AS_SEEN, _RULED_OUT = _Lift(), _Lift(ceiling=0)
_MENTIONED = _Lift(odds=20)  # A title may say "watch" of a strap, so the picture has a veto.
_STATED = _Lift(odds=20, floor=0.5, ceiling=0.999)
_ONLY_STATED = _Lift(floor=0.9, ceiling=0.999)
_OTHER_NAME = _Lift(ceiling=0.25)  # Below the score of a match.


@dataclass(frozen=True)
class _Tier:
    rows: Bools
    ranker: Ranker
    lift: _Lift = _AS_SEEN


class FusedRanker:
    """Its tiers share no row. Where scores tie, the earlier tier goes first."""

    def __init__(self, tiers: Sequence[_Tier]) -> None:
        self._tiers = tiers

    def best(self, count: int, keep: Bools) -> tuple[Ints, Floats]:
        rows, scores = np.empty(0, np.int64), np.empty(0, np.float32)
        for tier, own in self._within(keep):
            if len(rows) < count or scores[-1] < tier.lift.ceiling:
                found, raw = tier.ranker.best(count, own)
                rows, scores = np.append(rows, found), np.append(scores, tier.lift(raw))
                order = np.argsort(-scores, kind="stable")[:count]
                rows, scores = rows[order], scores[order]
        return rows, scores

    def matching(self, least: float, keep: Bools) -> Matching:
        found = [Matching(np.empty(0, np.int64))]
        for tier, own in self._within(keep):
            raw = least if tier.lift == _AS_SEEN else least_value(tier.lift, least, 0, 1)
            if raw <= 1:
                found.append(tier.ranker.matching(raw, own))
        rows, exact, unlisted = zip(*found, strict=True)
        return Matching(np.sort(np.concatenate(rows), kind="stable"), all(exact), sum(unlisted))

    def scores(self, rows: Ints) -> Floats:
        scores = np.zeros(len(rows), np.float32)
        for tier in self._tiers:
            if (own := tier.rows[rows]).any():
                scores[own] = tier.lift(tier.ranker.scores(rows[own]))
        return scores

    def _within(self, keep: Bools) -> list[tuple[_Tier, Bools]]:
        return [(tier, own) for tier in self._tiers if (own := keep & tier.rows).any()]


class Fusion:
    """Sorts the rows into tiers. `picture` ranks by the whole query, if the model can read it.

    `typed` is the query's text, and `by_picture` gives the ranker for any part of the query.
    With an `example` photo, a label can rule an image out, but not make it the best.
    """

    def __init__(
        self,
        scope: Scope,
        query: Query,
        typed: str,
        example: bool,
        by_picture: Callable[[Query], PictureRanker],
    ) -> None:
        self._scope, self._typed, self._example = scope, typed, example
        self._by_picture, self._text = cache(by_picture), GalleryText(scope, typed)
        self._tiers: list[_Tier] = []
        self._left = scope.rows.alive.copy()
        self.text_words: dict[str, None] = {}
        self.picture: PictureRanker | None = None
        refusal = None
        try:
            self.picture = self._by_picture(query)
            query = self.picture.reading.query if not example else query
        except QueryError as error:
            refusal = error
        self.reading = self.picture.reading if self.picture else Reading(query)
        query = self._leave_out_names(query)
        named = self._add_exact(query, typed)
        named |= all([self._add_text(each) for each in query.alternatives or [query]])  # noqa: C419
        if refusal and not self.text_words:
            raise refusal
        if self.picture:
            self._add(self._left, query, self.picture, _OTHER_NAME if named else _AS_SEEN)
        self.ranker = FusedRanker(self._tiers)

    def _leave_out_names(self, query: Query) -> Query:
        """As in "watch not Fossil". Gives the rest of the query, if a brand ran past its "not"."""
        for word in query.excluded[:_MOST_TEXT_WORDS]:
            if not self._scope.planner.vocabulary.kinds(word):
                found = self._text.with_words([word])
                if self._text.is_name([word], found):
                    self._take(found, InOrder(), _RULED_OUT)
                    self.text_words[word] = None
        if not (query.excluded and query.other_words) or query.phrases or query.alternatives:
            return query
        words, found = self._found_together(query.other_words[:_MOST_TEXT_WORDS])
        brand = self._text.brand(words, found) if words else []
        if not (brand and brand[0] in query.excluded and is_within(brand, self._typed)):
            return query
        self._take(found, InOrder(), _RULED_OUT)
        self.text_words |= dict.fromkeys(words)
        excluded = tuple(word for word in query.excluded if word != brand[0])
        rest = replace(query.without_words(brand), excluded=excluded)
        if rest.has_words:
            self.picture = self._by_picture(rest)
        return rest

    def _add_exact(self, query: Query, typed: str) -> bool:
        """A SKU, a file name or a title, typed whole. Says whether it names all that matches."""
        is_code = len(typed.split()) == 1 and not typed.strip().isalpha()
        in_words = query.label.casefold() == typed.strip().casefold()
        if not (query.other_words or not query.has_words or (is_code and not in_words)):
            return False
        if not (found := self._text.with_value(typed)).any():
            return False
        self._take(found, InOrder(), _AS_SEEN)
        self.text_words |= dict.fromkeys(query.other_words or [typed.strip()])
        return self._text.is_name([typed], found)

    def _add_text(self, query: Query) -> bool:
        """Says whether the query names something, such as a brand, that the other images lack."""
        words, found = self._found_together(query.other_words[:_MOST_TEXT_WORDS])
        rest = query.without_words(words)
        if words and (brand := self._text.brand(words, found)):
            rest = without_brand(rest, brand, self._typed)
        phrases = rest.phrases or [rest]
        asked = [w for p in phrases for w in (*p.attributes, *p.other_words, p.object) if w]
        # The text says nothing of what is excluded, or of likeness to an example.
        plain = asked and not (rest.excluded or self._example)
        stated = self._text.with_words([*words, *asked]) if plain else np.zeros_like(found)
        if not words:
            if self.picture and stated.any():
                own = self.picture if query == self.reading.query else self._by_picture(query)
                self._add(stated & self._text.with_value(rest.label), query, own, _STATED)
                self._add(stated, query, own, _MENTIONED)
            return False
        self.text_words |= dict.fromkeys(words)
        try:
            ranker = self._by_picture(rest)
        except QueryError:  # Nothing is left that the model can read.
            self._take(found, self.picture or InOrder(), _ONLY_STATED)
        else:
            self._add(stated, rest, ranker, _STATED)
            self._add(found, rest, ranker, _AS_SEEN)
        return self._text.is_name(words, found)

    def _found_together(self, words: Sequence[str]) -> tuple[list[str], Bools]:
        """The rarest of the words that some text has, with as many others as go with it."""
        having = {word: own for word in words if (own := self._text.with_words([word])).any()}
        kept: list[str] = []
        found = self._scope.rows.alive
        for word in sorted(having, key=lambda word: np.count_nonzero(having[word])):
            if (both := found & having[word]).any():
                kept, found = [*kept, word], both
        return [word for word in having if word in kept], found

    def _add(self, rows: Bools, query: Query, ranker: Ranker, lift: _Lift) -> None:
        """A confirmed label takes the picture's place."""
        scope = self._scope
        if len(scope.rows.labelled) and query.has_words and (rows & self._left).any():
            met, failed = judge_rows(scope.rows, scope.planner.vocabulary, query)
            if not self._example:
                self._take(rows & met, InOrder(), _Lift(ceiling=1 if lift.floor else lift.ceiling))
            self._take(rows & failed, InOrder(), _RULED_OUT)
        self._take(rows, ranker, lift)

    def _take(self, rows: Bools, ranker: Ranker, lift: _Lift) -> None:
        if (own := rows & self._left).any():
            self._tiers.append(_Tier(own, ranker, lift))
            self._left = self._left & ~own
