"""From words, or from an image, to the gallery's images."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from starlette.concurrency import run_in_threadpool

import composight.query
import composight_index as index
from composight_service.schemas.search import (
    Facets,
    Filter,
    PhotoSearchParameters,
    SearchOptions,
    SearchParameters,
    SearchRequest,
    SearchResults,
)
from composight_service.service import Running, Service
from composight_service.uploads import IMAGE_TO_MATCH, read_image

router = APIRouter(tags=["search"])


# These are coroutines because FastAPI would send a plain function through its threads twice.
@router.get("/v1/search")
async def search(service: Running, given: Annotated[SearchParameters, Query()]) -> SearchResults:
    """The images that best match a text, such as `red wallet not striped`."""
    kept = index.Filter(tuple(given.with_attribute), tuple(given.with_object))
    return await run_in_threadpool(_search, service, given.q, given.like, kept, given)


@router.post("/v1/search")
async def search_structured(service: Running, body: SearchRequest) -> SearchResults:
    """A search with its words taken apart, or with a filter on metadata."""
    kept = body.filter.for_gallery()
    return await run_in_threadpool(_search, service, body.query(), body.like, kept, body)


@router.post("/v1/search/photo", openapi_extra=IMAGE_TO_MATCH)
async def search_by_photo(
    request: Request, service: Running, given: Annotated[PhotoSearchParameters, Query()]
) -> SearchResults:
    """Images like an uploaded photo, changed as `q` says. The photo is not stored."""
    photo = await read_image(request, service)
    kept = index.Filter(tuple(given.with_attribute), tuple(given.with_object), photo.metadata or {})
    with service.inference.places():
        return await service.inference.run(
            lambda: _search(service, given.q, photo.data, kept, given)
        )


@router.get("/v1/facets")
def get_facets(service: Running) -> Facets:
    """How often each word is predicted over the whole gallery."""
    return Facets.of(service.gallery.facets())


@router.post("/v1/facets")
def filter_facets(service: Running, body: Filter) -> Facets:
    """How often each word is predicted over the images that a filter keeps."""
    return Facets.of(service.gallery.facets(body.for_gallery()))


def _search(
    service: Service,
    query: str | composight.query.Query,
    like: str | bytes | None,
    kept: index.Filter,
    options: SearchOptions,
) -> SearchResults:
    with service.metrics.stage("search"):
        result = service.gallery.search(
            query or composight.query.Query(),
            top_k=options.top_k,
            offset=options.offset,
            min_score=options.min_score,
            like=like,
            filter=kept,
            explain=options.explain,
            facets=options.facets,
        )
    return SearchResults.of(result)
