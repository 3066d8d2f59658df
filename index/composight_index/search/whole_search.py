"""Ranks a gallery by one vector for each image."""

import math

import numpy as np

from composight.model import Model
from composight.search.query import Query
from composight.search.ranking import SearchPlan
from composight_index.engines.image_index import ImageIndex
from composight_index.models.active_model import View
from composight_index.search.copies import is_one_file, tie_copies
from composight_index.search.examples import Example
from composight_index.search.filters import Facets, Filter, to_clauses, to_facets
from composight_index.search.results import FACET_DEPTH, MAX_DEPTH, Hit, SearchResult, Window
from composight_index.storage.tables.image_table import ImageTable, unpack

# How far past each end of a page a run of copies is followed. Milvus has room for this many more.
_WIDEST_MARGIN = 4096


def search_wholes(
    table: ImageTable,
    view: View,
    query: Query,
    example: Example | None,
    filter: Filter,
    window: Window,
    explain: bool,
    facets: bool,
) -> SearchResult:
    planner, indexer = view.recognizer.planner, view.indexer
    plan = planner.plan(query, example.vector if example else None)
    clauses = to_clauses(planner, filter)
    end = window.offset + window.top_k
    lowest = -math.inf if window.min_score is None else window.min_score

    def rank(index: ImageIndex) -> tuple[list[Hit], bool, Facets | None]:
        margin = 1
        while True:
            depth = max(end + margin, FACET_DEPTH * facets) + (example is not None)
            keys, products = index.search(plan.vector, depth, clauses)
            if example and example.id:  # Its key is read now, since it changes with its metadata.
                others = keys != table.row(example.id).key
                keys, products = keys[others], products[others]
            near = slice(max(window.offset - margin, 0), end + margin)
            records = table.by_keys(nearby := keys[near].tolist())
            if gone := [key for key in nearby if key not in records]:
                # Removed or replaced since the index caught up. The database has the last word.
                index.remove(np.array(gone, dtype=np.int64))
                index = indexer.catch_up()
                continue
            hashes = [records[key].sha256 for key in nearby]
            # A run of copies that reaches from the page through a margin may go on beyond it.
            cut_before = near.start > 0 and is_one_file(hashes[: margin + 1])
            cut_after = len(keys) >= near.stop and is_one_file(hashes[-margin - 1 :])
            if margin == _WIDEST_MARGIN or not (cut_before or cut_after):
                break
            margin *= 16
        keys[near], products[near] = tie_copies(keys[near], products[near], hashes)
        scores = plan.probability(products).astype(np.float64)
        keys, scores = keys[scores >= lowest], scores[scores >= lowest]
        page = zip(
            keys[window.offset : end].tolist(), scores[window.offset : end].tolist(), strict=True
        )
        hits = [Hit(records[key], score) for key, score in page]
        counts = to_facets(indexer.model, *index.count((), keys[:FACET_DEPTH])) if facets else None
        return hits, len(keys) > end and end < MAX_DEPTH, counts

    hits, more, counts = indexer.use(rank)
    return SearchResult(
        view.model.id,
        plan.query,
        plan.origin,
        plan.ignored,
        planner.suggestions(plan.query),
        tuple(_explained(table, view.model, plan, hits) if explain else hits),
        more,
        counts,
    )


def _explained(table: ImageTable, model: Model, plan: SearchPlan, hits: list[Hit]) -> list[Hit]:
    stored = table.features(model.fingerprint, {hit.image.sha256 for hit in hits})
    vectors = model.image_vectors(unpack(list(stored.values()))) if stored else ()
    parts = {sha256: plan.explain(vector) for sha256, vector in zip(stored, vectors, strict=True)}
    return [Hit(hit.image, hit.score, parts.get(hit.image.sha256, ())) for hit in hits]
