"""Recognition, search and facets."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic_core import to_json

from composight_client import models
from composight_client._calls import Call, pages, segment
from composight_client._operations.sender import Names, Sender, async_iterable, awaitable
from composight_client._uploads import ImageSource

Filter = Mapping[str, Any] | models.Filter


class Search(Sender):
    def recognize(
        self,
        image: ImageSource,
        *,
        top_k: int = 5,
        open_world: bool = False,
        min_feasibility: float | None = None,
        regions: bool = False,
    ) -> models.Recognition:
        """The best compositions for an image, which is not stored. `regions` adds each object."""
        query = {
            "top_k": top_k,
            "open_world": open_world,
            "min_feasibility": min_feasibility,
            "regions": regions,
        }
        return self._send(
            Call("POST", "/v1/recognize", models.Recognition, query, images={"image": image})
        )

    def get_regions(
        self, id: str, *, open_world: bool = False, min_feasibility: float | None = None
    ) -> models.Regions:
        """The objects of a gallery image, with their boxes."""
        query = {"open_world": open_world, "min_feasibility": min_feasibility}
        return self._send(Call("GET", f"/v1/regions/{segment(id)}", models.Regions, query))

    def search(
        self,
        q: str = "",
        *,
        top_k: int = 5,
        offset: int = 0,
        min_score: float | None = None,
        explain: bool = False,
        facets: bool = False,
        with_attribute: Names | None = None,
        with_object: Names | None = None,
        like: str | None = None,
        box: Sequence[float] | None = None,
        filter: Filter | None = None,
        sort: str | None = None,
        group_by: str | None = None,
        facet_by: Names | None = None,
    ) -> models.SearchResults:
        """The images that best match a text, such as `red wallet not striped`."""
        query = {
            "q": q,
            "top_k": top_k,
            "offset": offset,
            "min_score": min_score,
            "explain": explain,
            "facets": facets,
            "with_attribute": with_attribute,
            "with_object": with_object,
            "like": like,
            "box": _as_text(box),
            "filter": _as_json(filter),
            "sort": sort,
            "group_by": group_by,
            "facet_by": facet_by,
        }
        return self._send(Call("GET", "/v1/search", models.SearchResults, query))

    def iter_search(
        self,
        q: str = "",
        *,
        min_score: float | None = None,
        explain: bool = False,
        with_attribute: Names | None = None,
        with_object: Names | None = None,
        like: str | None = None,
        box: Sequence[float] | None = None,
        page_size: int = 100,
        filter: Filter | None = None,
        sort: str | None = None,
        group_by: str | None = None,
    ) -> Iterator[models.Hit]:
        """Every hit of `search`. Each page is fetched when it is reached."""
        query = {
            "q": q,
            "top_k": page_size,
            "min_score": min_score,
            "explain": explain,
            "with_attribute": with_attribute,
            "with_object": with_object,
            "like": like,
            "box": _as_text(box),
            "filter": _as_json(filter),
            "sort": sort,
            "group_by": group_by,
        }
        first = Call("GET", "/v1/search", models.SearchResults, query)
        return self._iterate(pages(first, "results"))

    def search_structured(
        self,
        q: str = "",
        *,
        top_k: int = 5,
        offset: int = 0,
        min_score: float | None = None,
        explain: bool = False,
        facets: bool = False,
        attributes: Names | None = None,
        object: str | None = None,
        excluded: Names | None = None,
        other_words: Names | None = None,
        like: str | None = None,
        filter: Filter | None = None,
        phrases: Sequence[models.Phrase] | None = None,
        box: Sequence[float] | None = None,
        sort: str | None = None,
        group_by: str | None = None,
        facet_by: Names | None = None,
    ) -> models.SearchResults:
        """A search whose words may be taken apart. Without words, it lists what is kept."""
        body = {
            "q": q,
            "top_k": top_k,
            "offset": offset,
            "min_score": min_score,
            "explain": explain,
            "facets": facets,
            "attributes": attributes,
            "object": object,
            "excluded": excluded,
            "other_words": other_words,
            "like": like,
            "filter": filter,
            "phrases": phrases,
            "box": box,
            "sort": sort,
            "group_by": group_by,
            "facet_by": facet_by,
        }
        return self._send(Call("POST", "/v1/search", models.SearchResults, body=body))

    def iter_search_structured(
        self,
        q: str = "",
        *,
        min_score: float | None = None,
        explain: bool = False,
        attributes: Names | None = None,
        object: str | None = None,
        excluded: Names | None = None,
        other_words: Names | None = None,
        like: str | None = None,
        filter: Filter | None = None,
        phrases: Sequence[models.Phrase] | None = None,
        box: Sequence[float] | None = None,
        sort: str | None = None,
        group_by: str | None = None,
        page_size: int = 100,
    ) -> Iterator[models.Hit]:
        """Every hit of `search_structured`. Each page is fetched when it is reached."""
        body = {
            "q": q,
            "top_k": page_size,
            "min_score": min_score,
            "explain": explain,
            "attributes": attributes,
            "object": object,
            "excluded": excluded,
            "other_words": other_words,
            "like": like,
            "filter": filter,
            "phrases": phrases,
            "box": box,
            "sort": sort,
            "group_by": group_by,
        }
        first = Call("POST", "/v1/search", models.SearchResults, body=body)
        return self._iterate(pages(first, "results"))

    def search_by_photo(
        self,
        image: ImageSource,
        q: str = "",
        *,
        top_k: int = 5,
        offset: int = 0,
        min_score: float | None = None,
        explain: bool = False,
        facets: bool = False,
        with_attribute: Names | None = None,
        with_object: Names | None = None,
        metadata: Mapping[str, Any] | None = None,
        box: Sequence[float] | None = None,
        filter: Filter | None = None,
        sort: str | None = None,
        group_by: str | None = None,
        facet_by: Names | None = None,
    ) -> models.SearchResults:
        """Images like an uploaded photo, changed as `q` says. The photo is not stored."""
        query = {
            "q": q,
            "top_k": top_k,
            "offset": offset,
            "min_score": min_score,
            "explain": explain,
            "facets": facets,
            "with_attribute": with_attribute,
            "with_object": with_object,
            "box": _as_text(box),
            "filter": _as_json(filter),
            "sort": sort,
            "group_by": group_by,
            "facet_by": facet_by,
        }
        body, images = {"metadata": metadata}, {"image": image}
        return self._send(
            Call("POST", "/v1/search/photo", models.SearchResults, query, body, images)
        )

    def get_facets(self, *, facet_by: Names | None = None) -> models.Facets:
        """The words and the metadata fields of the whole gallery, counted."""
        return self._send(Call("GET", "/v1/facets", models.Facets, {"facet_by": facet_by}))

    def filter_facets(
        self,
        *,
        attributes: list[str | list[str]] | Names | None = None,
        objects: Names | None = None,
        metadata: Mapping[str, Any] | None = None,
        name: str | None = None,
        labelled: bool | None = None,
        without: Mapping[str, Any] | models.Conditions | None = None,
        facet_by: Names | None = None,
    ) -> models.Facets:
        """The words and the metadata fields of the images that a filter keeps, counted."""
        body = {
            "attributes": attributes,
            "objects": objects,
            "metadata": metadata,
            "name": name,
            "labelled": labelled,
            "without": without,
        }
        return self._send(Call("POST", "/v1/facets", models.Facets, {"facet_by": facet_by}, body))


class AsyncSearch:
    recognize = awaitable(Search.recognize)
    get_regions = awaitable(Search.get_regions)
    search = awaitable(Search.search)
    iter_search = async_iterable(Search.iter_search)
    search_structured = awaitable(Search.search_structured)
    iter_search_structured = async_iterable(Search.iter_search_structured)
    search_by_photo = awaitable(Search.search_by_photo)
    get_facets = awaitable(Search.get_facets)
    filter_facets = awaitable(Search.filter_facets)


def _as_text(box: Sequence[float] | None) -> str | None:
    return None if box is None else ",".join(map(str, box))


def _as_json(filter: Filter | None) -> str | None:
    return None if filter is None else to_json(filter, exclude_none=True, fallback=dict).decode()
