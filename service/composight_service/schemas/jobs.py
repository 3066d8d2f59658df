"""Bulk-ingest jobs."""

from datetime import datetime
from typing import Self

import composight_index as index
from composight_service.middleware.problems import Problem, describe
from composight_service.schemas.base import Answer


class JobResult(Answer):
    id: str
    status: index.JobStatus
    """`superseded`: its id was written or deleted again while it waited, and that stands."""
    error: Problem | None


class Job(Answer):
    id: str
    accepted: datetime
    finished: bool
    total: int
    done: int
    """The images that have a result, the failed ones included."""
    failed: int
    results: list[JobResult]
    """One for each image, in the order sent."""

    @classmethod
    def of(cls, job: index.Job) -> Self:
        statuses = [each.status for each in job.results]
        return cls(
            id=job.id,
            accepted=job.accepted,
            finished="waiting" not in statuses,
            total=len(statuses),
            done=len(statuses) - statuses.count("waiting"),
            failed=statuses.count("failed"),
            results=[
                JobResult(id=each.id, status=each.status, error=each.error and describe(each.error))
                for each in job.results
            ],
        )
