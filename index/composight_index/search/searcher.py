"""A query to ranked images."""

from collections.abc import Sequence

from composight.errors import QueryError
from composight.images.boxes import check_box
from composight.model.encoder import Encode
from composight.search.query import Query
from composight_index.models.active_model import ActiveModel
from composight_index.search.examples import find_example
from composight_index.search.filters import Facets, Filter, to_clauses, to_facets
from composight_index.search.results import SearchResult, Window
from composight_index.search.scene_search import search_scenes
from composight_index.search.whole_search import search_wholes
from composight_index.storage.store import Store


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
