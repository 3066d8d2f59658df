"""A query to ranked images."""

import math
from dataclasses import dataclass

import numpy as np

from composight.arrays import Floats
from composight.composition import Origin
from composight.errors import InvalidInputError
from composight.query import Query
from composight.ranking import Part, SearchPlan
from composight.recognizer import Recognizer
from composight_index.image_index import ImageIndex
from composight_index.image_table import ImageTable, unpack
from composight_index.indexer import Indexer
from composight_index.records import MAX_PAGE, ImageRecord, check_range
from composight_index.terms import Facets, Filter, to_clauses, to_facets

MAX_DEPTH = 10_000
FACET_DEPTH = 100


@dataclass(frozen=True, slots=True)
class Hit:
    image: ImageRecord
    score: float
    parts: tuple[Part, ...] = ()


@dataclass(frozen=True, slots=True)
class SearchResult:
    """`suggestions` gives the nearest known words for each word that is not in the vocabulary.

    `ignored` are those of them that had no effect. `more` says whether a next page has hits.
    `facets` count the best FACET_DEPTH matches, whichever page this is.
    """

    model: str
    query: Query
    origin: Origin | None
    ignored: tuple[str, ...]
    suggestions: dict[str, tuple[str, ...]]
    hits: tuple[Hit, ...]
    more: bool
    facets: Facets | None


@dataclass(frozen=True, slots=True)
class Window:
    """The part of a ranking that is asked for."""

    top_k: int
    offset: int
    min_score: float | None

    def __post_init__(self) -> None:
        check_range("top_k", self.top_k, 1, MAX_PAGE)
        check_range("offset", self.offset, 0, MAX_DEPTH - self.top_k)
        if self.min_score is not None and math.isnan(self.min_score):
            raise InvalidInputError("min_score must be a number.")


@dataclass(frozen=True, slots=True)
class Example:
    """The image that a search starts from. `id` is None for one outside the gallery."""

    vector: Floats
    id: str | None = None


def search(
    table: ImageTable,
    indexer: Indexer,
    recognizer: Recognizer,
    query: Query,
    example: Example | None,
    filter: Filter,
    window: Window,
    explain: bool,
    facets: bool,
) -> SearchResult:
    plan = recognizer.plan(query, example.vector if example else None)
    clauses = to_clauses(recognizer, filter)
    end = window.offset + window.top_k
    lowest = -math.inf if window.min_score is None else window.min_score

    def rank(index: ImageIndex) -> tuple[list[Hit], bool, Facets | None]:
        while True:
            depth = max(end + 1, FACET_DEPTH * facets) + (example is not None)
            keys, products = index.search(plan.vector, depth, clauses)
            scores = plan.probability(products).astype(np.float64)
            wanted = scores >= lowest
            if example and example.id:  # Its key is read now, since it changes with its metadata.
                wanted &= keys != table.row(example.id).key
            keys, scores = keys[wanted], scores[wanted]
            page = keys[window.offset : end].tolist()
            records = table.by_keys(page)
            if len(records) == len(page):
                break
            # Removed or replaced since the index caught up. The database has the last word.
            index.remove(np.array([key for key in page if key not in records], dtype=np.int64))
            index = indexer.catch_up()
        own = scores[window.offset : end].tolist()
        hits = [Hit(records[key], score) for key, score in zip(page, own, strict=True)]
        counts = to_facets(indexer.model, *index.count((), keys[:FACET_DEPTH])) if facets else None
        return hits, len(keys) > end and end < MAX_DEPTH, counts

    hits, more, counts = indexer.use(rank)
    return SearchResult(
        recognizer.model.id,
        plan.query,
        plan.origin,
        plan.ignored,
        _suggestions(recognizer, plan.query),
        tuple(_explained(table, recognizer, plan, hits) if explain else hits),
        more,
        counts,
    )


def _suggestions(recognizer: Recognizer, query: Query) -> dict[str, tuple[str, ...]]:
    vocabulary = recognizer.vocabulary
    unknown = (
        word
        for word in (*query.other_words, *query.excluded)
        if word not in vocabulary.attribute_ids and word not in vocabulary.object_ids
    )
    return recognizer.parser.suggestions(unknown)


def _explained(
    table: ImageTable, recognizer: Recognizer, plan: SearchPlan, hits: list[Hit]
) -> list[Hit]:
    model = recognizer.model
    stored = table.features(model.fingerprint, {hit.image.sha256 for hit in hits})
    vectors = model.image_vectors(unpack(list(stored.values()))) if stored else ()
    parts = {sha256: plan.explain(vector) for sha256, vector in zip(stored, vectors, strict=True)}
    return [Hit(hit.image, hit.score, parts.get(hit.image.sha256, ())) for hit in hits]
