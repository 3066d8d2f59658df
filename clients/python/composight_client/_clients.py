"""The two clients. They differ only in how they wait."""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Generic, Self, TypeVar

import httpx

from composight_client._calls import Call, Series, reaching, retry_delay
from composight_client._operations import AsyncOperations, Operations
from composight_client._uploads import FolderReport, FolderUpload, Progress

T = TypeVar("T")
Http = TypeVar("Http", httpx.Client, httpx.AsyncClient)


class _Base(Generic[Http]):
    _http_type: type[Http]

    def __init__(
        self,
        url: str = "http://127.0.0.1:8000",
        *,
        key: str | None = None,
        timeout: float = 120,
        retries: int = 5,
        **httpx_options: Any,
    ) -> None:
        """`retries` bounds how often one request is sent again after a 429 or a 503."""
        self._http: Http = self._http_type(base_url=url, timeout=timeout, **httpx_options)
        if key:
            self._http.headers["Authorization"] = f"Bearer {key}"
        self._retries = retries


class Client(_Base[httpx.Client], Operations):
    """Blocks. Threads may share one."""

    _http_type = httpx.Client

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def upload_folder(
        self,
        folder: str | os.PathLike[str],
        *,
        prefix: str = "",
        metadata: Mapping[str, Any] | None = None,
        concurrency: int = 4,
        on_progress: Progress | None = None,
    ) -> FolderReport:
        """Put every image under a folder, as `prefix` + its path there. Reports (done, total)."""
        upload = FolderUpload(folder, prefix, on_progress)

        def sender(_: int) -> None:
            for id, path in iter(upload.take, None):
                with upload.sending(id):
                    self.put_image(id, path, metadata=metadata)

        with ThreadPoolExecutor(concurrency) as pool:
            try:
                list(pool.map(sender, range(concurrency)))
            finally:
                upload.stop()  # Or Ctrl-C would wait for the rest of the folder.
        return upload.report

    def _send(self, call: Call[T]) -> T:
        request = call.request(self._http)
        pause: float | None = call.pause
        retried = 0
        while pause is not None:
            time.sleep(pause)
            with reaching(request):
                response = self._http.send(request)
            pause, retried = retry_delay(response, retried, self._retries), retried + 1
        return call.result(response)

    def _iterate(self, series: Series[T]) -> Iterator[T]:
        call: Call[Any] | None = series.first
        while call:
            items, call = series.split(call, self._send(call))
            yield from items


class AsyncClient(_Base[httpx.AsyncClient], AsyncOperations):
    """`Client` for asyncio: await its methods, and use `async for` with its iterators."""

    _http_type = httpx.AsyncClient

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._http.aclose()

    async def upload_folder(
        self,
        folder: str | os.PathLike[str],
        *,
        prefix: str = "",
        metadata: Mapping[str, Any] | None = None,
        concurrency: int = 4,
        on_progress: Progress | None = None,
    ) -> FolderReport:
        """Put every image under a folder, as `prefix` + its path there. Reports (done, total)."""
        if concurrency < 1:
            raise ValueError("concurrency must be at least 1")
        upload = await asyncio.to_thread(FolderUpload, folder, prefix, on_progress)

        async def sender() -> None:
            for id, path in iter(upload.take, None):
                with upload.sending(id):
                    await self.put_image(id, path, metadata=metadata)

        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(concurrency):
                    group.create_task(sender())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        return upload.report

    async def _send(self, call: Call[T]) -> T:
        request = await asyncio.to_thread(call.request, self._http)  # It may read files.
        pause: float | None = call.pause
        retried = 0
        while pause is not None:
            await asyncio.sleep(pause)
            with reaching(request):
                response = await self._http.send(request)
            pause, retried = retry_delay(response, retried, self._retries), retried + 1
        return call.result(response)

    async def _iterate(self, series: Series[T]) -> AsyncIterator[T]:
        call: Call[Any] | None = series.first
        while call:
            items, call = series.split(call, await self._send(call))
            for item in items:
                yield item
