"""The one place where an error becomes an HTTP answer: an RFC 9457 problem document."""

import json
import logging
import re
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from composight import errors
from composight_service.middleware.field_faults import in_plain_words
from composight_service.middleware.redaction import WITHHELD, redact, redact_refusal

MEDIA_TYPE = "application/problem+json"

_log = logging.getLogger(__name__)
_REQUEST_FAULTS = (errors.InvalidInputError, errors.NotFoundError, errors.ImageError)
_STATUSES: dict[type, int] = {
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.ImageTooLargeError: 413,
    errors.UnsupportedImageError: 415,
    errors.ImageError: 422,
    errors.InvalidInputError: 422,
    errors.ModelError: 409,
    errors.FormatVersionError: 409,
    errors.MissingExtraError: 409,
    errors.StorageFullError: 507,
    errors.ComposightError: 503,
}


class Problem(BaseModel):
    """Why a request, or one image of it, failed."""

    type: str = Field(
        description="`urn:composight:` and the kind of error; `about:blank` if `status` says it all"
    )
    title: str
    status: int
    detail: str = Field(description="The cause and the remedy, for a person")


def describe(error: errors.ComposightError | HTTPException) -> Problem:
    if isinstance(error, HTTPException):
        title = HTTPStatus(error.status_code).phrase
        return Problem(
            type="about:blank", title=title, status=error.status_code, detail=error.detail
        )
    words = re.findall("[A-Z][a-z]*", type(error).__name__.removesuffix("Error"))
    return Problem(
        type=f"urn:composight:{'-'.join(words).lower()}",
        title=" ".join(words).capitalize(),
        status=next(_STATUSES[kind] for kind in type(error).__mro__ if kind in _STATUSES),
        detail=(redact_refusal if isinstance(error, _REQUEST_FAULTS) else redact)(str(error)),
    )


def problem_response(error: errors.ComposightError | HTTPException) -> Response:
    problem = describe(error)
    if problem.detail == WITHHELD:
        _log.warning("cause withheld from a read key", extra={"cause": str(error)})
    headers = {"Retry-After": "1"} if problem.status == 503 else {}
    own: Mapping[str, str] = getattr(error, "headers", None) or {}
    # Escaping to ASCII keeps a lone surrogate, quoted from the request, from failing the answer.
    body = json.dumps(dict(problem))
    return Response(body, problem.status, {**headers, **own}, MEDIA_TYPE)


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(errors.ComposightError)
    @app.exception_handler(HTTPException)
    async def _known(_: Request, error: errors.ComposightError | HTTPException) -> Response:
        return problem_response(error)

    @app.exception_handler(RequestValidationError)
    async def _invalid(_: Request, error: RequestValidationError) -> Response:
        if isinstance(error.body, bytes):
            advice = "Send the body as JSON, with the header `Content-Type: application/json`."
            return problem_response(errors.InvalidInputError(advice))
        faults = map(in_plain_words, error.errors()[:10])
        return problem_response(errors.InvalidInputError(" ".join(faults)))
