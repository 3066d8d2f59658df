"""A query to ranked images."""

import re
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import lru_cache, partial
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from composight.arrays import Bools
from composight.errors import QueryError
from composight.images.boxes import check_box
from composight.model.encoder import Encode
from composight.search.planner import QueryPlanner
from composight.search.query import Query
from composight.search.text.spelling import MAX_CORRECTIONS
from composight_index.engines.image_index import ImageIndex
from composight_index.models.active_model import ActiveModel, View
from composight_index.search.examples import Example, find_example
from composight_index.search.facets import Counter, Facets
from composight_index.search.filters import Filter, passing
from composight_index.search.gallery_text import brand_meant, has_word
from composight_index.search.listing import list_page
from composight_index.search.rankers.fusion import Fusion
from composight_index.search.rankers.ranker import InOrder, PictureRanker, Reading, Reasons
from composight_index.search.rankers.scenes import SceneRanker
from composight_index.search.rankers.sorting import sorted_field
from composight_index.search.rankers.wholes import WholeRanker
from composight_index.search.results import (
    LIKE_MATCH_SCORE,
    MATCH_SCORE,
    Hit,
    SearchResult,
    Window,
)
from composight_index.search.scope import Scope, StaleRowsError
from composight_index.search.tags import Tags
from composight_index.storage.database.transactions import Mark
from composight_index.storage.store import Store

PRICE_FIELD = "price"
_REMEMBERED_QUERIES = 64
_REMEMBERED_SCORES = 20_000

_Result = TypeVar("_Result")


class _Derived:
    """What searches share for as long as the index and the vocabulary stay the same."""

    def __init__(self, scope: Scope) -> None:
        self.tags = Tags(scope)
        # So that the next page of a search by regions, or a narrower one, scores few photos.
        self.scene_scores: Callable[[Query], dict[int, float]] = lru_cache(_REMEMBERED_QUERIES)(
            lambda _: {}
        )


class Searcher:
    def __init__(
        self, store: Store, active: ActiveModel, encode: Encode, price_field: str = PRICE_FIELD
    ) -> None:
        self._store = store
        self._active = active
        self._encode = encode
        self._price_field = price_field
        # Held weakly, so that a model that was switched out is freed.
        self._derived: WeakKeyDictionary[ImageIndex, WeakKeyDictionary[QueryPlanner, _Derived]]
        self._derived = WeakKeyDictionary()

    def search(
        self,
        query: str | Query,
        like: str | bytes | None,
        box: Sequence[float] | None,
        filter: Filter,
        window: Window,
    ) -> SearchResult:
        if box is not None and like is None:
            raise QueryError("A box is a part of a photo: give that photo with `like`.")
        state, table = self._store.database.state(), self._store.images
        view = self._active.for_search(state)
        typed, parsed = self._read(view, query)
        part = None if box is None else check_box(box)
        example = None if like is None else find_example(table, view, self._encode, like, part)
        asks_more = filter or parsed.price or window.needs_matches
        ranks = parsed.has_words or example or (typed.strip() and not parsed.price) or not asks_more
        thorough = window.needs_matches or bool(filter.attributes or filter.objects)

        def search(scope: Scope) -> SearchResult:
            keep, warnings = self._narrow(scope, parsed, filter, window)
            if example and example.id:
                keep[scope.rows.find(np.array([table.row(example.id).key]))[0]] = False
            fusion = None
            if ranks:
                by_picture = partial(self._by_picture, scope, example)
                fusion = Fusion(scope, parsed, typed, example is not None, by_picture)
            similar = example and not (example.part or parsed.has_words)
            least = window.min_score
            if least is None:
                phrases = max(len(fusion.reading.phrases), 1) if fusion else 1
                least = LIKE_MATCH_SCORE if similar else MATCH_SCORE / phrases
            result = self._answer(scope, fusion, keep, window, least)
            return replace(
                result,
                query=result.query.noted(parsed),
                price_field=self._price_field if parsed.price else None,
                warnings=warnings,
            )

        return self._in_scope(view, thorough, search, state.mark)

    def needs_text_tower(self, query: str | Query) -> bool:
        view = self._active.view
        return view.recognizer.planner.needs_text_tower(self._parse(view, query))

    def facets(self, filter: Filter, facet_by: Sequence[str]) -> Facets:
        def count(scope: Scope) -> Facets:
            tags = self._shared(scope).tags
            counter = Counter(scope, np.flatnonzero(passing(scope, tags, filter)))
            return replace(counter.facets(tags, facet_by), fields=counter.fields())

        return self._in_scope(self._active.for_search(), True, count)

    def version(self) -> str:
        return f"{self._active.view.model.id}:{self._store.database.state().token:x}"

    def _parse(self, view: View, query: str | Query) -> Query:
        return view.recognizer.planner.parse(query, partial(has_word, self._store.database))

    def _read(self, view: View, query: str | Query) -> tuple[str, Query]:
        """The text, with any misspelt brand put right, and what it asks for."""
        parsed = self._parse(view, query)
        if not isinstance(query, str):
            return "", parsed
        unknown = parsed.other_words[:MAX_CORRECTIONS]
        meant = {word: own for word in unknown if (own := brand_meant(self._store, word))}
        if not meant:
            return query, parsed
        text = re.sub(r"\w+", lambda word: meant.get(word[0].lower(), word[0]), query)
        parsed = self._parse(view, text)
        return text, replace(parsed, corrections={**parsed.corrections, **meant})

    def _in_scope(
        self, view: View, thorough: bool, read: Callable[[Scope], _Result], head: Mark | None = None
    ) -> _Result:
        def attempt(index: ImageIndex) -> _Result:
            while True:
                try:
                    return read(Scope(self._store, view, index, index.filters.rows(), thorough))
                except StaleRowsError as stale:  # The database has the last word.
                    index.filters.hide(np.array(stale.keys, np.int64))
                    index = view.indexer.catch_up()

        return view.indexer.use(attempt, head)

    def _shared(self, scope: Scope) -> _Derived:
        own = self._derived.setdefault(scope.index, WeakKeyDictionary())
        return own.get(scope.planner) or own.setdefault(scope.planner, _Derived(scope))

    def _narrow(
        self, scope: Scope, query: Query, filter: Filter, window: Window
    ) -> tuple[Bools, tuple[str, ...]]:
        """The rows that may be hits, and a warning for each field that no image has."""
        rows, tags = scope.rows, self._shared(scope).tags
        keep = passing(scope, tags, filter)
        uses = [("The filter", name) for name in filter.fields()]
        uses += [("sort", sorted_field(window.sort) or ""), ("group_by", window.group_by or "")]
        uses += [("facet_by", name) for name in window.facet_by]
        warnings = [
            f"{use} names the field {name[:80]!r}, which no image has."
            for use, name in uses
            if name and not len(rows.field(name).rows)
        ]
        if query.price and len(rows.field(self._price_field).rows):
            limits = {test: each for test, each in asdict(query.price).items() if each is not None}
            keep &= passing(scope, tags, Filter(metadata={self._price_field: limits}))
        elif query.price:
            warnings.append(f"The price was ignored: no image has the field {self._price_field!r}.")
        return keep, tuple(warnings)

    def _by_picture(self, scope: Scope, example: Example | None, query: Query) -> PictureRanker:
        if not (example.part if example else scope.model.regions):
            return WholeRanker(
                scope, scope.planner.plan(query, example.vector if example else None)
            )
        known = {} if example else self._shared(scope).scene_scores(query)
        plan = scope.planner.plan_scene(query, example.part if example else None)
        return SceneRanker(scope, plan, known if len(known) < _REMEMBERED_SCORES else dict(known))

    def _answer(
        self, scope: Scope, fusion: Fusion | None, keep: Bools, window: Window, least: float
    ) -> SearchResult:
        listing = list_page(scope, fusion.ranker if fusion else InOrder(), keep, window, least)
        rows, picture = listing.rows, fusion.picture if fusion else None
        reasons = [Reasons()] * len(rows)
        if picture and len(rows):
            reasons = picture.reasons(rows, window.explain)
        hits = zip(scope.records(rows), listing.scores.tolist(), reasons, strict=True)
        counter, facets = Counter(scope, listing.matches.rows, window.group_by), None
        if window.facets or window.facet_by:
            tags = self._shared(scope).tags if window.facets else None
            facets = counter.facets(tags, window.facet_by)
        reading = fusion.reading if fusion else Reading()
        found = tuple(fusion.text_words) if fusion else ()
        suggestions = scope.planner.suggestions(reading.query.without_words(found))
        return SearchResult(
            scope.model.id,
            reading.query,
            reading.origin,
            tuple(word for word in reading.ignored if word not in found),
            {word: near for word, near in suggestions.items() if word not in found},
            tuple(Hit(record, score, *own) for record, score, own in hits),
            listing.more,
            facets,
            reading.phrases,
            total=counter.total + listing.matches.unlisted,
            total_exact=listing.matches.exact,
            match_score=least,
            text_words=found,
        )
