"""From an image to compositions."""

import asyncio
import hashlib
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from composight.recognition.recognizer import MAX_TOP_K
from composight_service.payloads.uploads import ONE_IMAGE, read_image
from composight_service.runtime.service import Running
from composight_service.schemas.recognition import Recognition

router = APIRouter(tags=["recognition"])


@router.post("/v1/recognize", response_model=Recognition, openapi_extra=ONE_IMAGE)
async def recognize(
    request: Request,
    service: Running,
    top_k: Annotated[int, Query(ge=1, le=MAX_TOP_K)] = 5,
    open_world: Annotated[
        bool, Query(description="Choose from every feasible combination of the vocabulary.")
    ] = False,
    min_feasibility: Annotated[
        float | None,
        Query(ge=-1, le=1, description="The model's threshold by default; -1 lifts the mask."),
    ] = None,
) -> Response:
    """The best compositions for the image in the form field `image`, or in the raw body."""
    image = (await read_image(request, service)).data
    recognizer, version = service.gallery.current()

    def work() -> bytes:
        encoder = recognizer.model.encoder
        with service.metrics.stage("decode"):
            pixels = encoder.prepare(image)
        features = service.batches.encode(encoder, pixels[None])[0]
        with service.metrics.stage("recognize"):
            found = recognizer.recognize_features(
                features, top_k=top_k, open_world=open_world, min_feasibility=min_feasibility
            )
            return Recognition.of(found, recognizer).model_dump_json().encode()

    key = answer = None
    if service.shared.caches:
        digest = (await asyncio.to_thread(hashlib.sha256, image)).hexdigest()
        key = f"{version}:{digest}:{top_k}:{open_world}:{min_feasibility}"
        answer = await service.shared.cached(key)
    if answer is None:
        with service.inference.places():
            answer = await service.inference.run(work, uses_gallery=False)
        if key:
            await service.shared.cache(key, answer)
    return Response(answer, media_type="application/json")
