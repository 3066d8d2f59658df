"""An upload to S3 that ends when it stops moving.

The client's read timeout starts only once the body has been sent. It covers neither the wait for
100-continue nor a server that stops reading.
"""

import asyncio
import io
import time
from concurrent.futures import wait
from typing import Any, BinaryIO


class _Body(io.RawIOBase):
    """The client reads on only as the server takes what it has read before."""

    def __init__(self, source: BinaryIO) -> None:
        self._source = source
        self.last_read = time.monotonic()

    def read(self, size: int | None = -1) -> bytes:
        self.last_read = time.monotonic()
        return self._source.read(-1 if size is None else size)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._source.seek(offset, whence)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True


def upload(system: Any, path: str, source: BinaryIO, patience: float) -> None:
    """In one request, so that a failure leaves no parts behind. Raises TimeoutError."""
    bucket, key, _ = system.split_path(path)
    body = _Body(source)
    call = system._call_s3("put_object", Bucket=bucket, Key=key, Body=body)
    request = asyncio.run_coroutine_threadsafe(call, system.loop)
    try:
        while not wait([request], body.last_read + patience - time.monotonic()).done:
            if time.monotonic() - body.last_read >= patience:
                raise TimeoutError(f"a write made no progress for {patience:g} seconds")
        request.result()
    finally:
        request.cancel()
