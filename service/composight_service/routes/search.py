"""From words, or from an image, to the gallery's images."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request

import composight.search.query
import composight_index as index
from composight_service.payloads.parameters import ignored_parameters
from composight_service.payloads.uploads import IMAGE_TO_MATCH, read_image
from composight_service.runtime.queues import WorkQueue
from composight_service.runtime.service import Running, Service, queued
from composight_service.schemas.filters import Facets, Filter
from composight_service.schemas.search import (
    FacetParameters,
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


@dataclass(frozen=True)
class _Search:
    query: str | composight.search.query.Query
    like: str | bytes | None
    kept: index.Filter
    options: PhotoSearchParameters | SearchRequest
    warnings: Sequence[str]

    def needs_text_tower(self, service: Service) -> bool:
        return service.gallery.needs_text_tower(self.query)

    def first_queue(self, service: Service) -> WorkQueue:
        options = self.options
        quick = options.offset + options.top_k <= _QUICK_DEPTH and len(options.q) <= _QUICK_LENGTH
        return service.queues.search if quick else service.queues.lists

    def run(self, service: Service) -> SearchResults:
        options = self.options
        with service.metrics.stage("search"):
            result = service.gallery.search(
                self.query or composight.search.query.Query(),
                top_k=options.top_k,
                offset=options.offset,
                min_score=options.min_score,
                like=self.like,
                filter=self.kept,
                explain=options.explain,
                facets=options.facets,
                box=options.part(),
                sort=options.sort,
                group_by=options.group_by,
                facet_by=options.facet_by,
            )
        return SearchResults.of(result, self.warnings)


@router.get("/v1/search")
async def search(
    request: Request, service: Running, given: Annotated[SearchParameters, Query()]
) -> SearchResults:
    """The images that best match a text, such as `red wallet not striped`."""
    warnings = ignored_parameters(request, SearchParameters.model_fields)
    if warnings:  # They say more than a refusal for want of words would.
        _list_all_unless_asked(given, given.q or given.like)
    return await _queue(service, _Search(given.q, given.like, given.kept(), given, warnings))


@router.post("/v1/search")
async def search_structured(
    request: Request, service: Running, body: SearchRequest
) -> SearchResults:
    """A search as JSON, whose words may be taken apart. Without words, it lists what is kept."""
    query, warnings = body.query(), ignored_parameters(request, ())
    _list_all_unless_asked(body, body.like or query != composight.search.query.Query())
    return await _queue(
        service, _Search(query, body.like, body.filter.for_gallery(), body, warnings)
    )


@router.post("/v1/search/photo", openapi_extra=IMAGE_TO_MATCH)
async def search_by_photo(
    request: Request, service: Running, given: Annotated[PhotoSearchParameters, Query()]
) -> SearchResults:
    """Images like an uploaded photo, changed as `q` says. The photo is not stored."""
    photo = await read_image(request, service)
    warnings = ignored_parameters(request, PhotoSearchParameters.model_fields)
    asked = _Search(given.q, photo.data, given.kept(photo.metadata), given, warnings)
    work, queues = partial(asked.run, service), service.queues
    if await asked.first_queue(service).run(partial(asked.needs_text_tower, service)):
        # It needs both towers, so it must hold the threads of neither while it waits for the other.
        with queues.text.place(), service.inference.places():
            return await queues.photo_text.run(work)
    with service.inference.places():
        return await service.inference.run(work)


@router.get("/v1/facets")
@queued(lambda queues: queues.lists)
def get_facets(service: Running, given: Annotated[FacetParameters, Query()]) -> Facets:
    """The words and the metadata fields of the whole gallery, counted."""
    return Facets.of(service.gallery.facets(facet_by=given.facet_by))


@router.post("/v1/facets")
@queued(lambda queues: queues.lists)
def filter_facets(
    service: Running, body: Filter, given: Annotated[FacetParameters, Query()]
) -> Facets:
    """The words and the metadata fields of the images that a filter keeps, counted."""
    return Facets.of(service.gallery.facets(body.for_gallery(), given.facet_by))


def _list_all_unless_asked(options: SearchOptions, asked: object) -> None:
    if not asked:
        options.sort = options.sort or "oldest"


async def _queue(service: Service, asked: _Search) -> SearchResults:
    """A search of known words is answered by the same thread that finds it to be one."""

    def answer_or_refer() -> SearchResults | WorkQueue:
        return service.queues.text if asked.needs_text_tower(service) else asked.run(service)

    outcome = await asked.first_queue(service).run(answer_or_refer)
    if isinstance(outcome, WorkQueue):
        return await outcome.run(partial(asked.run, service))
    return outcome
