"""From an image to compositions."""

import asyncio
import hashlib
from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from composight.recognition.recognizer import MAX_TOP_K
from composight_service.payloads.image_ids import ImageId
from composight_service.payloads.uploads import ONE_IMAGE, read_image
from composight_service.runtime.service import Running, queued
from composight_service.schemas.recognition import Recognition, Region, Regions

router = APIRouter(tags=["recognition"])

_OpenWorld = Annotated[
    bool, Query(description="Choose from every feasible combination of the vocabulary.")
]
_MinFeasibility = Annotated[
    float | None,
    Query(ge=-1, le=1, description="The model's threshold by default; -1 lifts the mask."),
]


@router.post("/v1/recognize", response_model=Recognition, openapi_extra=ONE_IMAGE)
async def recognize(
    request: Request,
    service: Running,
    top_k: Annotated[int, Query(ge=1, le=MAX_TOP_K)] = 5,
    open_world: _OpenWorld = False,
    min_feasibility: _MinFeasibility = None,
    regions: Annotated[bool, Query(description="Also name each object, with its box.")] = False,
) -> Response:
    """The best compositions for the image in the form field `image`, or in the raw body."""
    image = (await read_image(request, service)).data
    recognizer, version = service.gallery.current()

    def work() -> bytes:
        model = recognizer.model
        with service.metrics.stage("decode"):
            pixels = model.encoder.prepare(image)
        [features], parts = model.extract(pixels[None], service.batches.encode, regions=regions)
        with service.metrics.stage("recognize"):
            found = recognizer.recognize_features(
                features, top_k=top_k, open_world=open_world, min_feasibility=min_feasibility
            )
            if regions:
                objects = recognizer.find_objects(
                    features, parts, open_world=open_world, min_feasibility=min_feasibility
                )
                found = replace(found, regions=objects)
            return Recognition.of(found, recognizer).model_dump_json().encode()

    key = answer = None
    if service.shared.caches:
        digest = (await asyncio.to_thread(hashlib.sha256, image)).hexdigest()
        key = f"{version}:{digest}:{top_k}:{open_world}:{min_feasibility}:{regions}"
        answer = await service.shared.cached(key)
    if answer is None:
        with service.inference.places():
            answer = await service.inference.run(work, uses_gallery=False)
        if key:
            await service.shared.cache(key, answer)
    return Response(answer, media_type="application/json")


@router.get("/v1/regions/{id:image_id}")
@queued(lambda queues: queues.lists)
def get_regions(
    service: Running,
    id: ImageId,
    open_world: _OpenWorld = False,
    min_feasibility: _MinFeasibility = None,
) -> Regions:
    """The objects of a gallery image, with their boxes. No photo is decoded."""
    found = service.gallery.images.objects(
        id, open_world=open_world, min_feasibility=min_feasibility
    )
    return Regions(regions=list(map(Region.of, found)))
