"""What hands tickets to workers, and the kind that lives in one process.

A queue is derived data, like an index: workers fill it from the database, and do so again when
it has lost something.
"""

import threading
import time
from collections.abc import Sequence
from itertools import islice
from typing import Protocol


class JobQueue(Protocol):
    """A ticket that is taken is leased. Raises UnavailableError when it cannot be reached."""

    def span(self) -> range:
        """From the oldest ticket not acknowledged to the newest ever appended."""

    def append(self, tickets: Sequence[int]) -> None:
        """Rising tickets. Those not past the span are ignored, so workers may race to append."""

    def take(self, count: int) -> list[int]:
        """Up to `count` tickets: those whose lease has run out, else new ones. Does not wait."""

    def renew(self, tickets: Sequence[int]) -> None:
        """Start their leases again."""

    def acknowledge(self, tickets: Sequence[int]) -> None: ...

    def clear(self) -> None:
        """Forget every ticket, and the span."""

    def close(self) -> None: ...


class LocalQueue:
    def __init__(self, lease: float) -> None:
        self._lease = lease
        self._lock = threading.Lock()
        self._new: dict[int, None] = {}
        self._leased: dict[int, float] = {}
        self._last = 0

    def span(self) -> range:
        with self._lock:
            first = min([*self._leased, *islice(self._new, 1)], default=self._last + 1)
            return range(first, self._last + 1)

    def append(self, tickets: Sequence[int]) -> None:
        with self._lock:
            self._new |= dict.fromkeys(ticket for ticket in tickets if ticket > self._last)
            self._last = max([self._last, *tickets])

    def take(self, count: int) -> list[int]:
        with self._lock:
            now = time.monotonic()
            lapsed = [ticket for ticket, end in self._leased.items() if end <= now]
            taken = list(islice(lapsed or self._new, count))
            for ticket in taken:
                self._new.pop(ticket, None)
                self._leased[ticket] = now + self._lease
            return taken

    def renew(self, tickets: Sequence[int]) -> None:
        with self._lock:
            for ticket in self._leased.keys() & tickets:
                self._leased[ticket] = time.monotonic() + self._lease

    def acknowledge(self, tickets: Sequence[int]) -> None:
        with self._lock:
            for ticket in tickets:
                self._new.pop(ticket, None)
                self._leased.pop(ticket, None)

    def clear(self) -> None:
        with self._lock:
            self._new, self._leased, self._last = {}, {}, 0

    def close(self) -> None:
        self.clear()
