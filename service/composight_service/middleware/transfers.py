"""Bodies and answers on their way: how slow they may be, how many, and how large in all."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass
from typing import TypeVar

from composight_service.settings import Settings

T = TypeVar("T")

MB = 1_000_000
# A transfer must be this many seconds further behind than another to lose its memory to it.
_CLEARLY_BEHIND = 1.0


@dataclass(eq=False, slots=True)
class Transfer:
    """One request's. `patience` is the seconds that its client may still keep us waiting."""

    patience: float
    size: int = 0
    displaced: bool = False


class Transfers:
    """Where room runs out, the client that is furthest behind loses its place, not the newest."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._waiting: dict[Transfer, asyncio.Timeout] = {}
        self._bytes = 0

    def begin(self) -> Transfer:
        return Transfer(self._settings.upload_timeout)

    async def wait(self, transfer: Transfer, client: Awaitable[T]) -> T:
        """Raises TimeoutError once the patience is spent, or the transfer is displaced."""
        loop = asyncio.get_running_loop()
        deadline = loop.time() + transfer.patience
        try:
            async with asyncio.timeout_at(deadline) as timeout:
                self._waiting[transfer] = timeout
                if len(self._waiting) > self._settings.max_requests:
                    loop.call_soon(self._displace_excess)  # By then, most have had no need to wait.
                return await client
        finally:
            self._waiting.pop(transfer, None)
            transfer.patience = deadline - loop.time()

    def credit(self, transfer: Transfer, size: int) -> None:
        """Bytes that have moved earn patience, so a client at the minimum rate never runs out."""
        earned = size / self._settings.min_transfer_rate
        transfer.patience = min(transfer.patience + earned, self._settings.upload_timeout)

    def reserve(self, transfer: Transfer, size: int) -> bool:
        """Count bytes that the request holds in memory, and say whether they fit."""
        transfer.size += size
        self._bytes += size
        behind = asyncio.get_running_loop().time() + transfer.patience - _CLEARLY_BEHIND
        # A lone request always fits, or its retries would never succeed.
        while transfer.size < self._bytes > self._settings.upload_memory_mb * MB:
            slow = [each for each in self._waiting if each.size and self._deadline(each) < behind]
            if not slow:
                return False
            self._displace(min(slow, key=self._deadline))
        return True

    def release(self, transfer: Transfer) -> None:
        self._bytes -= transfer.size
        transfer.size = 0

    def _displace_excess(self) -> None:
        while len(self._waiting) > self._settings.max_requests:
            self._displace(min(self._waiting, key=self._deadline))

    def _displace(self, transfer: Transfer) -> None:
        transfer.displaced = True
        self.release(transfer)
        if not (timeout := self._waiting.pop(transfer)).expired():
            timeout.reschedule(0)

    def _deadline(self, transfer: Transfer) -> float:
        return self._waiting[transfer].when() or 0
