"""Decorators that make one description of a call into a blocking method and an awaitable one.

The client that a method is read from does the sending, and so decides which it is.
"""

from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, TypeVar, overload

from composight_client._calls import Call, Series

if TYPE_CHECKING:
    from composight_client._clients import AsyncClient, Client

P = ParamSpec("P")
T = TypeVar("T")

if TYPE_CHECKING:

    class _Operation(Generic[P, T]):
        @overload
        def __get__(self, client: Client, owner: Any) -> Callable[P, T]: ...
        @overload
        def __get__(
            self, client: AsyncClient, owner: Any
        ) -> Callable[P, Coroutine[Any, Any, T]]: ...
        def __get__(self, client: Any, owner: Any) -> Any: ...

    class _Iteration(Generic[P, T]):
        @overload
        def __get__(self, client: Client, owner: Any) -> Callable[P, Iterator[T]]: ...
        @overload
        def __get__(self, client: AsyncClient, owner: Any) -> Callable[P, AsyncIterator[T]]: ...
        def __get__(self, client: Any, owner: Any) -> Any: ...


def operation(describe: Callable[Concatenate[Any, P], Call[T]]) -> "_Operation[P, T]":
    return _through("_send", describe)  # type: ignore[no-any-return]


def iteration(describe: Callable[Concatenate[Any, P], Series[T]]) -> "_Iteration[P, T]":
    return _through("_iterate", describe)  # type: ignore[no-any-return]


def _through(sender: str, describe: Callable[..., object]) -> Any:
    @wraps(describe)
    def method(client: Any, *arguments: Any, **options: Any) -> Any:
        return getattr(client, sender)(describe(client, *arguments, **options))

    return method
