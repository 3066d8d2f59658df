"""Where one training run computes, keeps its checkpoints and reports."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from composight.errors import DeviceError
from composight.progress import Progress

if TYPE_CHECKING:
    import torch


@dataclass(frozen=True)
class Run:
    """`device` and `checkpoints` are for the papers' methods, which train for many epochs."""

    device: "torch.device | str" = "cpu"
    checkpoints: Path | None = None
    on_progress: Progress | None = None
    on_note: Callable[[str], None] | None = None
    notes: list[str] = field(default_factory=list)

    def progress(self, stage: str, done: int, total: int) -> None:
        if self.on_progress:
            self.on_progress(stage, done, total)

    def tell(self, message: str) -> None:
        """Say something about this run."""
        if self.on_note:
            self.on_note(message)

    def note(self, message: str) -> None:
        """Say something about the model, and keep it for the model card."""
        self.notes.append(message)
        self.tell(message)


def torch_device(name: str) -> "torch.device":
    import torch

    if name not in ("auto", "cpu", "cuda"):
        raise DeviceError(f"{name!r} is not a device; choose auto, cpu or cuda.")
    if name != "cpu" and torch.cuda.is_available():
        return torch.device("cuda")
    if name == "cuda":
        raise DeviceError("PyTorch finds no CUDA device; choose the device cpu or auto.")
    return torch.device("cpu")
