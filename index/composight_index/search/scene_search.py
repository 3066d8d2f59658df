"""A query to a page of photos, each with where it meets each phrase."""

import math

import numpy as np

from composight.search.query import Query
from composight_index.engines.image_index import ImageIndex
from composight_index.models.active_model import View
from composight_index.search.examples import Example
from composight_index.search.filters import Facets, Filter, to_clauses, to_facets
from composight_index.search.results import FACET_DEPTH, MAX_DEPTH, Hit, SearchResult, Window
from composight_index.search.scene_candidates import SceneRanking
from composight_index.storage.tables.feature_rows import to_scenes
from composight_index.storage.tables.image_table import ImageTable


def search_scenes(
    table: ImageTable,
    view: View,
    query: Query,
    example: Example | None,
    filter: Filter,
    window: Window,
    explain: bool,
    facets: bool,
) -> SearchResult:
    planner, indexer, model = view.recognizer.planner, view.indexer, view.model
    plan = planner.plan_scene(query, example.part if example else None)
    ranking = SceneRanking(indexer.rows, model, plan, to_clauses(planner, filter))
    end = window.offset + window.top_k
    depth = max(end + 1, FACET_DEPTH * facets) + (example is not None)
    lowest = -math.inf if window.min_score is None else window.min_score

    def rank(index: ImageIndex) -> tuple[list[Hit], bool, Facets | None]:
        while True:
            keys, scores = ranking.best(index, depth)
            kept = scores.astype(np.float64) >= lowest
            if example and example.id:
                kept &= keys != table.row(example.id).key
            keys, scores = keys[kept], scores[kept]
            page = keys[window.offset : end].tolist()
            records, rows = table.by_keys(page), indexer.rows.by_keys(page)
            if not (gone := ranking.gone + [key for key in page if key not in rows]):
                break
            # Removed or replaced since the index caught up. The database has the last word.
            index.remove(np.array(gone, dtype=np.int64))
            index = indexer.catch_up()
        hits = []
        if page:
            found = plan.match(to_scenes(model, [rows[key] for key in page]))
            for at, (key, score) in enumerate(zip(page, scores[window.offset :], strict=False)):
                parts = found.explain(at) if explain else ()
                hits.append(Hit(records[key], float(score), parts, found.of(at)))
        counts = to_facets(model, *index.count((), keys[:FACET_DEPTH])) if facets else None
        return hits, len(keys) > end and end < MAX_DEPTH, counts

    hits, more, counts = indexer.use(rank)
    origin, suggestions = plan.whole.origin, planner.suggestions(plan.query)
    return SearchResult(
        model.id, plan.query, origin, (), suggestions, tuple(hits), more, counts, plan.phrases
    )
