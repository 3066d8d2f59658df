"""A photo's or a text's vector, for use outside Composight."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request

from composight.errors import InvalidInputError
from composight.model.embedding import MAX_TEXT_LENGTH, embed_image, embed_text
from composight_service.payloads.uploads import IMAGE_OR_TEXT, read_image_or_text
from composight_service.runtime.service import Running
from composight_service.schemas.recognition import Embedding

router = APIRouter(tags=["recognition"])


@router.post("/v1/embed", openapi_extra=IMAGE_OR_TEXT)
async def embed(
    request: Request,
    service: Running,
    text: Annotated[
        str | None, Query(max_length=MAX_TEXT_LENGTH, description="In place of a body.")
    ] = None,
) -> Embedding:
    """The backbone's unit vector for an image, sent as for recognition, or for a text."""
    given = [*await read_image_or_text(request, service), *([] if text is None else [text])]
    if len(given) != 1:
        raise InvalidInputError('Send either an image or a text, as in {"text": "a red bag"}.')
    model = service.gallery.recognizer.model
    if isinstance(source := given[0], str):
        vector = await service.queues.text.run(partial(embed_text, model, source))
    else:
        work = partial(embed_image, model, source, service.batches.encode)
        with service.inference.places():
            vector = await service.inference.run(work, uses_gallery=False)
    return Embedding(vector=vector.tolist(), fingerprint=model.fingerprint)
