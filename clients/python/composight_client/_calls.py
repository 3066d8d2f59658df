"""A call to the API as a value, and what its answer means. Nothing here touches the network."""

import json
import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, Generic, TypeVar, cast
from urllib.parse import quote

import httpx
from pydantic import BaseModel, ValidationError
from pydantic_core import to_jsonable_python

from composight_client import errors
from composight_client._uploads import ImageSource, encode_form
from composight_client.models import Problem

T = TypeVar("T")

NOTHING = type(None)

_LONGEST_WAIT = 120.0
_ERRORS = {
    401: errors.AuthenticationError,
    403: errors.ForbiddenError,
    404: errors.NotFoundError,
    409: errors.ConflictError,
    412: errors.ConflictError,
    413: errors.TooLargeError,
    415: errors.UnsupportedImageError,
    422: errors.InvalidInputError,
    429: errors.RateLimitedError,
    503: errors.UnavailableError,
    507: errors.StorageFullError,
}


@dataclass(frozen=True)
class Call(Generic[T]):
    """`answer` is a model, `bytes`, `str` or `NOTHING`. `pause` comes before sending.

    Values of `query`, `body` and `headers` that are None are left out.
    """

    method: str
    path: str
    answer: type[T]
    query: Mapping[str, Any] = field(default_factory=dict)
    body: Mapping[str, Any] | None = None
    images: Mapping[str, ImageSource] | None = None
    pause: float = 0
    headers: Mapping[str, Any] = field(default_factory=dict)

    def request(self, http: httpx.Client | httpx.AsyncClient) -> httpx.Request:
        """Reads each image once, so that a retry sends it whole."""
        content, headers = None, _given(self.headers)
        body = to_jsonable_python(_given(self.body or {}), exclude_none=True, fallback=dict)
        if self.images is not None:
            headers["Content-Type"], content = encode_form(self.images, body)
        elif self.body is not None:
            headers["Content-Type"], content = "application/json", json.dumps(body).encode()
        query = _given(self.query)
        return http.build_request(
            self.method, self.path, params=query, content=content, headers=headers
        )

    def result(self, response: httpx.Response) -> T:
        if not response.is_success:
            raise _refusal(response)
        try:
            return cast(T, _parse(self.answer, response.content))
        except ValidationError as error:
            message = f"{response.url} did not answer as this client's version of the API does."
            raise errors.UnexpectedAnswerError(message) from error


@dataclass(frozen=True)
class Series(Generic[T]):
    """Calls that follow from each other. `split` gives an answer's items and the next call."""

    first: Call[Any]
    split: Callable[[Call[Any], Any], tuple[Iterable[T], Call[Any] | None]]


def pages(first: Call[Any], items: str) -> Series[Any]:
    def split(call: Call[Any], page: Any) -> tuple[Sequence[Any], Call[Any] | None]:
        found, asked = getattr(page, items), call.body or call.query
        if hasattr(page, "next"):
            more, place = page.next is not None, {"after": page.next}
        else:
            more, place = page.more, {"offset": asked.get("offset", 0) + len(found)}
        following: dict[str, Any] = {"body" if call.body else "query": {**asked, **place}}
        return found, replace(call, **following) if more and found else None

    return Series(first, split)


def segment(text: str) -> str:
    """Dots are escaped too, or httpx would resolve an id such as `..` as a path."""
    return quote(text, safe="").replace(".", "%2E")


def retry_delay(response: httpx.Response, retried: int, retries: int) -> float | None:
    """Seconds to wait before the request is sent again, or None if this answer is final."""
    if response.status_code not in (429, 503) or retried >= retries:
        return None
    asked = _retry_after(response)
    seconds = min(2.0**retried, 30) if asked is None else asked
    # A little longer than asked, so that clients refused together do not return together.
    return seconds * random.uniform(1, 1.2) if seconds <= _LONGEST_WAIT else None


@contextmanager
def reaching(request: httpx.Request) -> Iterator[None]:
    try:
        yield
    except httpx.RequestError as error:
        message = f"No answer from {request.url.netloc.decode()}: {error!r}"
        raise errors.ConnectionFailedError(message) from error


def _parse(answer: type, content: bytes) -> object:
    if issubclass(answer, BaseModel):
        return answer.model_validate_json(content)
    if answer is str:
        return content.decode()
    return content if answer is bytes else None


def _given(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _retry_after(response: httpx.Response) -> float | None:
    header: str = response.headers.get("retry-after", "")
    if header.isdecimal():
        return float(header)
    try:
        return max((parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds(), 0)
    except (ValueError, TypeError):
        return None


def _refusal(response: httpx.Response) -> errors.APIError:
    status, title = response.status_code, response.reason_phrase
    try:
        problem = Problem.model_validate_json(response.content)
    except ValidationError:  # A proxy's own page.
        detail = f"{response.url} answered {status} {title}."
        problem = Problem(type="about:blank", title=title, status=status, detail=detail)
    return _ERRORS.get(status, errors.APIError)(problem, _retry_after(response))
