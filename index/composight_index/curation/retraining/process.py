"""Runs the training in a child process, whose memory the server never holds."""

import queue
import subprocess
import sys
import threading
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from composight.arrays import Floats
from composight.errors import UnavailableError
from composight.model.sessions import Device
from composight.progress import Progress
from composight.retraining_job import RetrainingJob, RetrainingReport
from composight_index.curation.retraining.examples import Examples

_SECONDS_BETWEEN_REPORTS = 0.25
_KILLED = -9  # By SIGKILL, which Windows has no name for.


def train_apart(
    examples: Examples, unlabelled: Floats, folder: Path, device: Device, on_progress: Progress
) -> RetrainingJob:
    """Its models lie inside `folder`. `on_progress` is called often, and may raise to cancel."""
    current, training = examples.current, [*examples.training, *examples.held_out]
    job = RetrainingJob(
        folder=folder,
        model=current.model.path,
        device=device,
        labels=tuple(each.composition for each in training),
        instances=tuple(each.instances for each in training),
        hashes=tuple(each.sha256 for each in training),
        held_out=len(examples.held_out),
    )
    features = np.stack([each.features for each in training])
    regions = [np.frombuffer(each.regions, np.uint8) for each in training if each.regions]
    job.write(current.vocabulary, features, unlabelled, np.stack(regions) if regions else None)
    command = [sys.executable, "-P", "-m", "composight_training.pipeline.retraining", str(folder)]
    reports: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
    latest = RetrainingReport(stage="Starting the training")
    # In a session of its own, Ctrl-C reaches the parent alone, which then ends the child.
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
    ) as child:
        reader = threading.Thread(target=_relay, args=(child.stdout, reports))
        reader.start()
        try:
            while (line := _next(reports)) is not None:
                if line.startswith(b"{"):  # Libraries print too.
                    latest = RetrainingReport.model_validate_json(line)
                on_progress(latest.stage, latest.done, latest.total)
            child.wait()
        finally:
            child.kill()
            reader.join()
    if child.returncode:
        raise UnavailableError(latest.error or _ending(child.returncode))
    return job


def _ending(code: int) -> str:
    if code == _KILLED:
        return (
            "The system stopped the training, most likely for want of memory. "
            "Free some, or give the server more, and train again."
        )
    return "The training ended unexpectedly. The server's log has the cause."


def _relay(lines: Iterable[bytes], reports: queue.SimpleQueue[bytes | None]) -> None:
    for line in lines:
        reports.put(line)
    reports.put(None)


def _next(reports: queue.SimpleQueue[bytes | None]) -> bytes | None:
    """Empty while the child is silent, and None once it has ended."""
    try:
        return reports.get(timeout=_SECONDS_BETWEEN_REPORTS)
    except queue.Empty:
        return b""
