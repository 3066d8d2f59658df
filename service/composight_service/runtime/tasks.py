"""Long work that goes on in a thread while the server answers, and reports its progress."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

from composight.errors import ComposightError, UnavailableError

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class TaskStatus:
    state: Literal["running", "done", "failed"] = "running"
    stage: str = "Starting"
    done: int = 0
    total: int = 0
    error: str | None = None


class Task:
    """Starts at once. `work` is given the task, to report to and to see when it must stop."""

    def __init__(self, name: str, work: Callable[["Task"], object]) -> None:
        self.status = TaskStatus()
        self.error: ComposightError | None = None
        self.stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(work,), name=name, daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self.status.state == "running"

    def on_progress(self, stage: str, done: int, total: int) -> None:
        if self.stopping.is_set():
            raise UnavailableError("The server is shutting down.")
        self._update(stage=stage, done=done, total=total)

    def wait(self, seconds: float) -> None:
        self._thread.join(seconds)

    def _update(self, **fields: Any) -> None:
        self.status = replace(self.status, **fields)

    def _run(self, work: Callable[["Task"], object]) -> None:
        name = self._thread.name
        try:
            work(self)
        except ComposightError as error:
            _log.warning("task stopped", extra={"task": name, "cause": str(error)})
            self.error = error
        except Exception:
            _log.exception("task failed", extra={"task": name})
            self.error = UnavailableError(f"The {name} failed; see the server's log.")
        self._update(state="failed" if self.error else "done", error=self.error and str(self.error))
