"""Bulk ingest: images are accepted now, durably, and embedded by a worker later."""

import hashlib
import re
import threading
import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Any

from sqlalchemy import func, select

from composight import errors
from composight.images import inspect
from composight.model import Model
from composight_index.ingest.job_queue import LocalQueue
from composight_index.ingest.worker import Worker
from composight_index.records import MAX_ID_BYTES, UNFIT_FOR_ID, Upload, check_id, dump_metadata
from composight_index.storage.database.schema import job_images, waiting
from composight_index.storage.database.transactions import AnyRow, Write
from composight_index.storage.store import Store
from composight_index.storage.tables.job_table import JobStatus, outcome

KEPT_SECONDS = 7 * 24 * 3600
_PRUNE_BATCH = 1000
_LEASE = 60
_JOB_ID = re.compile("[0-9a-f]{32}")


@dataclass(frozen=True, slots=True)
class JobResult:
    """An image is `superseded` if its id was written or deleted again while it waited."""

    id: str
    status: JobStatus
    error: errors.ComposightError | None


@dataclass(frozen=True, slots=True)
class Job:
    """`results` has one entry for each image, in the order given."""

    id: str
    accepted: datetime
    results: tuple[JobResult, ...]


class Jobs:
    def __init__(self, store: Store, active: Callable[[], Model]) -> None:
        self._store = store
        self._active = active

    def work(self, stop: threading.Event) -> None:
        """Be the worker, without Redis, until `stop` is set."""
        # Each process that does this has every ticket in its own queue, so they take turns.
        turn = partial(self._store.database.exclusive, "jobs", 0)
        Worker(self._store, LocalQueue(_LEASE), self._active, _LEASE, turn).run(stop)

    def submit(self, uploads: Sequence[Upload], *, backlog: int) -> Job:
        """Once this returns, the job outlasts any crash. Refused while `backlog` images wait."""
        if not uploads:
            raise errors.InvalidInputError("A job needs at least one image.")
        if (count := self.waiting()) >= backlog:
            raise errors.UnavailableError(f"{count:,} images are waiting for workers. Try later.")
        checked = [(upload, _check(upload)) for upload in uploads]
        files = {row["sha256"]: each.data for each, row in checked if isinstance(row, dict)}
        job = {"job": uuid.uuid4().hex, "accepted": time.time()}
        with self._store.contents.storing(files) as write:
            last = write.execute(select(func.max(job_images.c.ticket))).scalar() or 0
            results, sound = [], []
            for ticket, (upload, row) in enumerate(checked, last + 1):
                named = {"ticket": ticket, "id": _storable(upload.id)}
                if isinstance(row, dict):
                    sound.append(named | row)
                result = outcome("waiting") if isinstance(row, dict) else outcome("failed", row)
                results.append({**job, **named, **result})
            write.execute(job_images.insert(), results)
            if sound:
                write.execute(waiting.insert(), sound)
            _prune(write)
            return _to_job(write.execute(_results(str(job["job"]))).all())

    def get(self, id: str) -> Job:
        if not (rows := _JOB_ID.fullmatch(id) and self._store.database.rows(_results(id))):
            raise errors.NotFoundError(
                f"There is no job {id[:80]!r}. A finished one is kept for a week."
            )
        return _to_job(rows)

    def waiting(self) -> int:
        """How many images, of all jobs, have no result yet."""
        count: int = self._store.database.rows(select(func.count()).select_from(waiting))[0][0]
        return count


def _check(upload: Upload) -> dict[str, Any] | errors.ComposightError:
    """The image's row of `waiting`, or the fault that shows without decoding it."""
    try:
        check_id(upload.id)
        metadata = None if upload.metadata is None else dump_metadata(upload.metadata)
        inspect(upload.data)
    except (errors.ImageError, errors.InvalidInputError) as error:
        return error
    sha256 = hashlib.sha256(upload.data).hexdigest()
    return {"sha256": sha256, "size": len(upload.data), "metadata": metadata, "attempts": 0}


def _storable(id: str) -> str:
    """Changes only an id that is refused, which the result must still name."""
    return UNFIT_FOR_ID.sub("\ufffd", id[:MAX_ID_BYTES])


def _prune(write: Write) -> None:
    """Jobs go whole. The newest is never old enough, so no ticket is used twice."""
    job = job_images.c.job
    unfinished = select(job).join(waiting, waiting.c.ticket == job_images.c.ticket)
    old = select(job).where(job_images.c.accepted < time.time() - KEPT_SECONDS)
    if expired := set(write.execute(old.limit(_PRUNE_BATCH)).scalars()):
        expired -= set(write.execute(unfinished.where(job.in_(expired))).scalars())
        write.execute(job_images.delete().where(job.in_(expired)))


def _results(job: str) -> Any:
    return select(job_images).where(job_images.c.job == job).order_by(job_images.c.ticket)


def _to_job(rows: Sequence[AnyRow]) -> Job:
    results = (
        JobResult(row.id, row.status, row.error and getattr(errors, row.error)(row.message))
        for row in rows
    )
    return Job(rows[0].job, datetime.fromtimestamp(rows[0].accepted, UTC), tuple(results))
