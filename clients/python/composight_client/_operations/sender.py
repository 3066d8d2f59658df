"""What an operation needs of a client, and how `AsyncClient` reuses a blocking method.

A method ends by returning `self._send(...)` or `self._iterate(...)`, and does nothing with the
result. On an `AsyncClient` these give a coroutine and an async iterator, so the same body serves.
"""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from composight_client._calls import Call, Series

P = ParamSpec("P")
T = TypeVar("T")

# Not a Sequence, which a lone string would pass for.
Names = list[str] | tuple[str, ...]


class Sender(ABC):
    @abstractmethod
    def _send(self, call: Call[T]) -> T: ...

    @abstractmethod
    def _iterate(self, series: Series[T]) -> Iterator[T]: ...


def awaitable(
    method: Callable[Concatenate[Any, P], T],
) -> Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]:
    @wraps(method)
    async def awaited(client: Any, /, *arguments: P.args, **options: P.kwargs) -> T:
        return await cast(Coroutine[Any, Any, T], method(client, *arguments, **options))

    return awaited


def async_iterable(
    method: Callable[Concatenate[Any, P], Iterator[T]],
) -> Callable[Concatenate[Any, P], AsyncIterator[T]]:
    return cast(Callable[Concatenate[Any, P], AsyncIterator[T]], method)
