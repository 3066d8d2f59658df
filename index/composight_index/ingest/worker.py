"""Embeds the images of jobs. Any number of workers may share a queue, and die at any moment."""

import json
import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from functools import lru_cache, partial
from pathlib import Path

from sqlalchemy import select

from composight.errors import (
    ComposightError,
    DamagedImageError,
    ModelError,
    NotFoundError,
    SetAsideError,
    UnavailableError,
)
from composight.model import Model
from composight.model.encoder import ImageEncoder
from composight.model.sessions import Device
from composight.parallel import batch_size
from composight_index.ingest.job_queue import JobQueue
from composight_index.ingest.pipeline import MOST_IN_A_WRITE, Incoming, ingest
from composight_index.storage.database.schema import waiting
from composight_index.storage.database.transactions import AnyRow
from composight_index.storage.store import Engines, Store
from composight_index.storage.tables.job_table import settle

MAX_ATTEMPTS = 3
_STEP_SECONDS = 1.0
_IDLE_SECONDS = 0.25
_RETRY_SECONDS = 1.0
_FEED = 1000
_IN_ORDER = select(waiting).order_by(waiting.c.ticket)

_log = logging.getLogger(__name__)


def run_worker(
    data: Path,
    engines: Engines,
    redis_url: str,
    stop: threading.Event,
    *,
    lease: float,
    device: Device = "auto",
) -> None:
    """Work for a gallery until `stop` is set. This loads the active model, but no index."""
    from composight_index.ingest.redis_queue import (
        RedisQueue,  # A server without Redis never imports it.
    )

    with Store(data, engines) as store:

        @lru_cache(1)
        def load(id: str) -> Model:
            try:
                return Model.load(store.models.folder(id), device)
            except NotFoundError:
                raise ModelError(
                    f"The gallery's model {id} is not among this worker's files. "
                    "Give it the servers' COMPOSIGHT_FILES_URL, or their data folder."
                ) from None

        def active() -> Model:
            if (id := store.database.state().model) is None:
                raise UnavailableError("The gallery has no model until a server has started.")
            return load(id)

        with suppress(UnavailableError):
            _ = active().encoder  # A model or device that cannot be used ends the command at once.
        with closing(RedisQueue(redis_url, store.database.state().name, lease)) as queue:
            Worker(store, queue, active, lease).run(stop)


class Worker:
    def __init__(
        self,
        store: Store,
        queue: JobQueue,
        active: Callable[[], Model],
        lease: float,
        turn: Callable[[], AbstractContextManager[None]] = nullcontext,
    ) -> None:
        self._store = store
        self._database = store.database
        self._queue = queue
        self._active = active
        self._lease = lease
        self._turn = turn
        self._held: list[int] = []
        self._take = 2 * batch_size()

    def run(self, stop: threading.Event) -> None:
        """Finishes the images in hand before it returns. Outlasts an outage of any engine."""
        ended = threading.Event()
        renewing = threading.Thread(target=self._renew, args=(ended,), name="lease", daemon=True)
        renewing.start()
        pause, trouble = 0.0, ""
        try:
            while not stop.wait(pause):
                try:
                    pause, trouble = 0 if self._step() else _IDLE_SECONDS, ""
                except TimeoutError:  # It is another process's turn.
                    pause = _IDLE_SECONDS
                except Exception as error:  # Whatever it was, the attempt has been counted.
                    if repr(error) != trouble:
                        unforeseen = not isinstance(error, ComposightError)
                        _log.warning("Jobs are held up: %s", error, exc_info=unforeseen)
                    pause, trouble = _RETRY_SECONDS, repr(error)
        finally:
            ended.set()
            renewing.join()

    def _renew(self, ended: threading.Event) -> None:
        while not ended.wait(self._lease / 3):
            with suppress(UnavailableError):  # At worst, another worker repeats the work.
                self._queue.renew(self._held)

    def _step(self) -> bool:
        if not self._held:
            self._feed()
            self._held = self._queue.take(self._take)
        if not self._held:
            return False
        began = time.monotonic()
        with self._turn():
            while rows := self._database.rows(_IN_ORDER.where(waiting.c.ticket.in_(self._held))):
                # An image that was tried before goes alone, so that it drags no other down.
                self._attempt([row for row in rows if not row.attempts] or rows[:1])
        self._queue.acknowledge(self._held)
        # Writers take turns, so a quick worker, as on a GPU, writes more in each of its own.
        wanted = int(len(self._held) * _STEP_SECONDS / max(time.monotonic() - began, 1e-3))
        self._take = max(min(wanted, 2 * self._take, MOST_IN_A_WRITE), 2 * batch_size())
        self._held = []
        return True

    def _feed(self) -> None:
        # Read first: a ticket leaves the queue only after its result is in the database.
        span = self._queue.span()
        tickets = _IN_ORDER.with_only_columns(waiting.c.ticket)
        if not (oldest := self._database.rows(tickets.limit(1))):
            return
        if oldest[0].ticket < span.start:
            _log.warning("The queue has lost images that still wait, and is filled again.")
            self._queue.clear()
            span = range(0)
        later = self._database.rows(tickets.where(waiting.c.ticket >= span.stop).limit(_FEED))
        self._queue.append([row.ticket for row in later])

    def _attempt(self, rows: Sequence[AnyRow]) -> None:
        if rows[0].attempts >= MAX_ATTEMPTS:
            message = (
                f"Set aside: a worker died or failed on this image {MAX_ATTEMPTS} times. "
                "See the workers' logs, and send it again."
            )
            self._fail(rows[0], SetAsideError(message))
            return
        model = self._active()
        _ = model.encoder  # Loaded first, so that a failure to load counts against no image.
        incoming = [
            Incoming(
                row.id,
                row.size,
                partial(self._read, row.sha256),
                row.metadata and json.loads(row.metadata),
                ticket=row.ticket,
            )
            for row in rows
        ]
        # Counted beforehand, since an image may take the whole process down.
        self._count(rows, 1)
        try:
            results = ingest(self._store.images, lambda: model, ImageEncoder.encode, incoming)
            for row, result in zip(rows, results, strict=True):
                if result.error:
                    self._fail(row, result.error)
        except ComposightError:  # An outage, and no fault of the images.
            self._count(rows, -1)
            raise

    def _count(self, rows: Sequence[AnyRow], attempts: int) -> None:
        own = waiting.update().where(waiting.c.ticket.in_([row.ticket for row in rows]))
        with self._database.writing() as write:
            write.execute(own.values(attempts=waiting.c.attempts + attempts))

    def _read(self, sha256: str) -> bytes:
        if (data := self._store.images.content(sha256)) is None:
            self._store.files.check()
            raise DamagedImageError("The file store lost or damaged the upload. Send it again.")
        return data

    def _fail(self, row: AnyRow, error: ComposightError) -> None:
        with self._database.writing() as write:
            settle(write, row.ticket, "failed", error)
            self._store.contents.discard(write, row.sha256)
        _log.warning("The image %r was not added: %s", row.id, error)
