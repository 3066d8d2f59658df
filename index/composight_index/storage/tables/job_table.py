"""How a job's image stops waiting.

It does so in the transaction that stores it, so a repeat finds nothing left to do. A later write
to its id ends the wait too, so the gallery ends up as if every write had come in its turn.
"""

from collections.abc import Sequence
from typing import Literal

from sqlalchemy import bindparam, select

from composight.errors import ComposightError
from composight_index.storage.database.schema import job_images, waiting
from composight_index.storage.database.transactions import AnyRow, Write

JobStatus = Literal["waiting", "added", "updated", "unchanged", "superseded", "failed"]

_OF_ID = select(waiting).where(waiting.c.id == bindparam("id")).order_by(waiting.c.ticket)
_END = waiting.delete().where(waiting.c.ticket == bindparam("own"))
_RECORD = job_images.update().where(job_images.c.ticket == bindparam("own"))


def waiting_under(write: Write, id: str) -> list[AnyRow]:
    """The oldest first."""
    return list(write.execute(_OF_ID, {"id": id}))


def outcome(status: JobStatus, error: ComposightError | None = None) -> dict[str, str | None]:
    kind, message = (type(error).__name__, str(error)) if error else (None, None)
    return {"status": status, "error": kind, "message": message}


def settle_added(write: Write, tickets: Sequence[int]) -> None:
    """For images that are known to be waiting."""
    if tickets:
        write.execute(waiting.delete().where(waiting.c.ticket.in_(tickets)))
        write.execute(job_images.update().where(job_images.c.ticket.in_(tickets)), outcome("added"))


def settle(
    write: Write, ticket: int, status: JobStatus, error: ComposightError | None = None
) -> None:
    """The first result stands."""
    if write.execute(_END, {"own": ticket}).rowcount:
        write.execute(_RECORD, {"own": ticket, **outcome(status, error)})
