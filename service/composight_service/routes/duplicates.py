"""The copies among the gallery's images."""

from typing import Annotated

from fastapi import APIRouter, Query

from composight_index import MAX_PAGE
from composight_service.runtime.service import Running, queued
from composight_service.schemas.images import IMAGES_OF_A_GROUP, DuplicateGroup, Duplicates, Image

router = APIRouter(tags=["images"])


@router.get("/v1/duplicates")
@queued(lambda queues: queues.duplicates)
def get_duplicates(
    service: Running,
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = MAX_PAGE,
    offset: Annotated[int, Query(ge=0)] = 0,
) -> Duplicates:
    """Groups of images that are one photo: equal, resized, recompressed or with a badge."""
    duplicates = service.gallery.duplicates
    every = duplicates.groups()
    page = [group.ids for group in every[offset : offset + limit]]
    records = duplicates.records([id for ids in page for id in ids[:IMAGES_OF_A_GROUP]])
    groups = [
        DuplicateGroup(ids=list(ids), images=[Image.of(records[id]) for id in ids if id in records])
        for ids in page
    ]
    return Duplicates(groups=groups, total=len(every), more=offset + limit < len(every))
