"""Runs the training in a child process, so that the server never holds torch or its memory."""

import json
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from composight.errors import UnavailableError
from composight.runtime import Device
from composight.vocabulary_file import dump_vocabulary
from composight_service.training.examples import Examples

OnProgress = Callable[[str, int, int], None]

_SECONDS_BETWEEN_REPORTS = 0.25


def train_apart(examples: Examples, folder: Path, device: Device, on_progress: OnProgress) -> Path:
    """The new model, inside `folder`. `on_progress` is called often, and may raise to cancel."""
    _write_job(examples, folder, device)
    command = [sys.executable, "-P", "-m", "composight_training.retraining", str(folder)]
    reports: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
    state: dict[str, Any] = {"stage": "Loading PyTorch", "done": 0, "total": 0, "error": None}
    # In a session of its own, Ctrl-C reaches the parent alone, which then ends the child.
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
    ) as child:
        reader = threading.Thread(target=_relay, args=(child.stdout, reports))
        reader.start()
        try:
            while (line := _next(reports)) is not None:
                if line.startswith(b"{"):  # Libraries print too.
                    state |= json.loads(line)
                on_progress(state["stage"], state["done"], state["total"])
            child.wait()
        finally:
            child.kill()
            reader.join()
    if child.returncode:
        raise UnavailableError(
            state["error"]
            or f"The training process ended with code {child.returncode}; the log has its output."
        )
    return folder / "model"


def _write_job(examples: Examples, folder: Path, device: Device) -> None:
    current, training = examples.current, examples.training
    job = {
        "model": str(current.model.path.resolve()),
        "device": device,
        "labels": [(each.composition.attributes, each.composition.object) for each in training],
    }
    (folder / "job.json").write_text(json.dumps(job))
    (folder / "vocabulary.yaml").write_text(dump_vocabulary(current.vocabulary), encoding="utf-8")
    np.save(folder / "features.npy", np.stack([each.features for each in training]))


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
