"""Spreading work over the cores."""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypeVar

from threadpoolctl import threadpool_limits

_In = TypeVar("_In")
_Out = TypeVar("_Out")
_limiting_blas = threading.Lock()


def cpu_count(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """The cores that this process may use. ONNX Runtime would count the host's."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):  # v2, then v1
        try:
            quota, period = map(int, " ".join((cgroup / f).read_text() for f in files).split())
        except (OSError, ValueError):  # No such hierarchy, or a quota of "max".
            continue
        if quota > 0:
            return min(cores or 1, math.ceil(quota / period))
    return cores or 1


def batch_size() -> int:
    """Enough images to keep every core busy, and few enough that requests get their turn."""
    return max(8, 2 * cpu_count())


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """For work that has a thread on each core already, beside which BLAS's own would only spin.

    The limit is the whole process's, so a block that begins within another leaves it to that one.
    """
    with ExitStack() as stack:
        if _limiting_blas.acquire(blocking=False):
            stack.callback(_limiting_blas.release)
            stack.enter_context(threadpool_limits(1, "blas"))
        yield


def ahead(
    pool: Executor, work: Callable[[_In], _Out], items: Iterable[_In], lead: int
) -> Iterator[_Out]:
    """`pool.map` that is never more than `lead` items ahead of its reader."""
    pending: deque[Future[_Out]] = deque()
    for item in items:
        pending.append(pool.submit(work, item))
        if len(pending) > lead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
