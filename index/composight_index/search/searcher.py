"""A query to ranked images."""

import math
from dataclasses import dataclass

import numpy as np

from composight.arrays import Floats
from composight.errors import QueryError
from composight.model import Model
from composight.model.encoder import Encode
from composight.search.query import Query
from composight.search.ranking import Part, SearchPlan
from composight.vocabulary.composition import Origin
from composight_index.engines.image_index import ImageIndex
from composight_index.models.active_model import ActiveModel, View
from composight_index.records import MAX_PAGE, ImageRecord, check_range
from composight_index.search.copies import is_one_file, tie_copies
from composight_index.search.filters import Facets, Filter, to_clauses, to_facets
from composight_index.storage.store import Store
from composight_index.storage.tables.image_table import ImageTable, no_such_image, unpack

from collections.abc import Sequence
from composight.images.boxes import check_box
from composight_index.search.examples import find_example
from composight_index.search.results import SearchResult, Window
from composight_index.search.scene_search import search_scenes
from composight_index.search.whole_search import search_wholes


class Searcher:
    def __init__(self, store: Store, active: ActiveModel, encode: Encode) -> None:
        self._store = store
        self._active = active
        self._encode = encode

    def search(
        self,
        query: str | Query,
        like: str | bytes | None,
        filter: Filter,
        window: Window,
        *,
        explain: bool,
        facets: bool,
        box: Sequence[float] | None = None,
    ) -> SearchResult:
        if box is not None and like is None:
            raise QueryError("A box is a part of a photo: give that photo with `like`.")
        view, table = self._active.for_search(), self._store.images
        query = view.recognizer.planner.parse(query)
        part = None if box is None else check_box(box)
        example = None if like is None else find_example(table, view, self._encode, like, part)
        by_regions = example.part if example else view.model.regions
        search = search_scenes if by_regions else search_wholes
        return search(table, view, query, example, filter, window, explain, facets)

    def facets(self, filter: Filter) -> Facets:
        view = self._active.view
        clauses = to_clauses(view.recognizer.planner, filter)
        return to_facets(view.model, *view.indexer.use(lambda index: index.count(clauses)))

    def version(self) -> str:
        return f"{self._active.view.model.id}:{self._store.database.state().token:x}"

