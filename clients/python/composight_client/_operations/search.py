"""Recognition, search and facets."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from composight_client import models
from composight_client._calls import Call, pages, segment
from composight_client._operations.sender import Names, Sender, async_iterable, awaitable
from composight_client._uploads import ImageSource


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
        filter: models.Filter | None = None,
        phrases: Sequence[models.Phrase] | None = None,
        box: Sequence[float] | None = None,
    ) -> models.SearchResults:
        """A search with its words taken apart, or with a filter on metadata."""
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
        }
        return self._send(Call("POST", "/v1/search", models.SearchResults, body=body))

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
        }
        body, images = {"metadata": metadata}, {"image": image}
        return self._send(
            Call("POST", "/v1/search/photo", models.SearchResults, query, body, images)
        )

    def get_facets(self) -> models.Facets:
        """How often each word is predicted over the whole gallery."""
        return self._send(Call("GET", "/v1/facets", models.Facets))

    def filter_facets(
        self,
        *,
        attributes: Names | None = None,
        objects: Names | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> models.Facets:
        """How often each word is predicted over the images that a filter keeps."""
        body = {"attributes": attributes, "objects": objects, "metadata": metadata}
        return self._send(Call("POST", "/v1/facets", models.Facets, body=body))


class AsyncSearch:
    recognize = awaitable(Search.recognize)
    get_regions = awaitable(Search.get_regions)
    search = awaitable(Search.search)
    iter_search = async_iterable(Search.iter_search)
    search_structured = awaitable(Search.search_structured)
    search_by_photo = awaitable(Search.search_by_photo)
    get_facets = awaitable(Search.get_facets)
    filter_facets = awaitable(Search.filter_facets)


def _as_text(box: Sequence[float] | None) -> str | None:
    return None if box is None else ",".join(map(str, box))
