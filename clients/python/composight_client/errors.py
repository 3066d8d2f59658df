"""What the client raises. A local file that cannot be read raises its own `OSError`."""

from composight_client.models import Problem


class ComposightError(Exception):
    """The root of the tree."""


class ConnectionFailedError(ComposightError):
    """No answer came. A write may have happened all the same."""


class UnexpectedAnswerError(ComposightError):
    """The answer is not one that the API describes, as when the URL names another service."""


class APIError(ComposightError):
    """The server refused. `problem.type` tells apart the causes that share a status."""

    def __init__(self, problem: Problem, retry_after: float | None = None) -> None:
        super().__init__(problem, retry_after)
        self.problem = problem
        self.status = problem.status
        self.retry_after = retry_after

    def __str__(self) -> str:
        return self.problem.detail


class AuthenticationError(APIError):
    """401: the key is missing or wrong."""


class ForbiddenError(APIError):
    """403: the key may only read, or the server does not answer to this host name."""


class NotFoundError(APIError):
    """404."""


class ConflictError(APIError):
    """409: the gallery's present state does not allow it."""


class TooLargeError(APIError):
    """413: an image or a request is past a limit."""


class UnsupportedImageError(APIError):
    """415: the bytes are not in an image format that the server reads."""


class InvalidInputError(APIError):
    """422: a damaged image, an unknown word or a bad parameter."""


class RateLimitedError(APIError):
    """429, still after the last retry."""


class UnavailableError(APIError):
    """503, still after the last retry."""


class StorageFullError(APIError):
    """507: the server's disk has no room."""
