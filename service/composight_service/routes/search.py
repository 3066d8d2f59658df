"""From words, or from an image, to the gallery's images."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request

import composight.search.query
import composight_index as index
from composight_service.payloads.uploads import IMAGE_TO_MATCH, read_image
from composight_service.runtime.queues import WorkQueue
from composight_service.runtime.service import Running, Service, queued
from composight_service.schemas.search import (
    Facets,
    Filter,
    PhotoSearchParameters,
    SearchOptions,
    SearchParameters,
    SearchRequest,
    SearchResults,
)

router = APIRouter(tags=["search"])

# A search that reaches deeper, or has more characters to parse, waits with the long lists.
_QUICK_DEPTH = 200
_QUICK_LENGTH = 100


@router.get("/v1/search")
async def search(service: Running, given: Annotated[SearchParameters, Query()]) -> SearchResults:
    """The images that best match a text, such as `red wallet not striped`."""
    kept = index.Filter(tuple(given.with_attribute), tuple(given.with_object))
    return await _queue_search(service, given.q, given.like, kept, given)


@router.post("/v1/search")
async def search_structured(service: Running, body: SearchRequest) -> SearchResults:
    """A search with its words taken apart, or with a filter on metadata."""
    kept = body.filter.for_gallery()
    return await _queue_search(service, body.query(), body.like, kept, body)


@router.post("/v1/search/photo", openapi_extra=IMAGE_TO_MATCH)
async def search_by_photo(
    request: Request, service: Running, given: Annotated[PhotoSearchParameters, Query()]
) -> SearchResults:
    """Images like an uploaded photo, changed as `q` says. The photo is not stored."""
    photo = await read_image(request, service)
    kept = index.Filter(tuple(given.with_attribute), tuple(given.with_object), photo.metadata or {})
    work, queues = partial(_search, service, given.q, photo.data, kept, given), service.queues
    unknown = await _first_queue(service, given).run(partial(_has_unknown_words, service, given.q))
    if unknown:
        # It needs both towers, so it must hold the threads of neither while it waits for the other.
        with queues.text.place(), service.inference.places():
            return await queues.photo_text.run(work)
    with service.inference.places():
        return await service.inference.run(work)


@router.get("/v1/facets")
@queued(lambda queues: queues.lists)
def get_facets(service: Running) -> Facets:
    """How often each word is predicted over the whole gallery."""
    return Facets.of(service.gallery.facets())


@router.post("/v1/facets")
@queued(lambda queues: queues.lists)
def filter_facets(service: Running, body: Filter) -> Facets:
    """How often each word is predicted over the images that a filter keeps."""
    return Facets.of(service.gallery.facets(body.for_gallery()))


async def _queue_search(
    service: Service,
    query: str | composight.search.query.Query,
    like: str | None,
    kept: index.Filter,
    options: PhotoSearchParameters | SearchRequest,
) -> SearchResults:
    """A search of known words is answered by the same thread that finds it to be one."""
    work, queues = partial(_search, service, query, like, kept, options), service.queues

    def answer_or_refer() -> SearchResults | WorkQueue:
        return queues.text if _has_unknown_words(service, query) else work()

    outcome = await _first_queue(service, options).run(answer_or_refer)
    return await outcome.run(work) if isinstance(outcome, WorkQueue) else outcome


def _first_queue(service: Service, options: SearchOptions) -> WorkQueue:
    quick = options.offset + options.top_k <= _QUICK_DEPTH and len(options.q) <= _QUICK_LENGTH
    return service.queues.search if quick else service.queues.lists


def _has_unknown_words(service: Service, query: str | composight.search.query.Query) -> bool:
    return service.gallery.recognizer.planner.needs_text_tower(query)


def _search(
    service: Service,
    query: str | composight.search.query.Query,
    like: str | bytes | None,
    kept: index.Filter,
    options: PhotoSearchParameters | SearchRequest,
) -> SearchResults:
    with service.metrics.stage("search"):
        result = service.gallery.search(
            query or composight.search.query.Query(),
            top_k=options.top_k,
            offset=options.offset,
            min_score=options.min_score,
            like=like,
            filter=kept,
            explain=options.explain,
            facets=options.facets,
            box=options.part(),
        )
    return SearchResults.of(result)
