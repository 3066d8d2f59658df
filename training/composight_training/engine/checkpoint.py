"""The state of training after an epoch, as one safetensors file."""

from dataclasses import dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor, nn

from composight.errors import StorageError


@dataclass
class TrainingState:
    model: nn.Module
    optimiser: torch.optim.Optimizer
    epochs_done: int = 0
    best_epoch: int = 0
    best_merit: float = -1.0
    best_weights: dict[str, Tensor] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        groups = {"model": self.model.state_dict(), "best": self.best_weights}
        groups |= {str(n): state for n, state in self.optimiser.state_dict()["state"].items()}
        tensors = {
            f"{group}/{name}": tensor.cpu().contiguous()
            for group, members in groups.items()
            for name, tensor in members.items()
        }
        counters = [self.epochs_done, self.best_epoch, self.best_merit]
        tensors["run/counters"] = torch.tensor(counters, dtype=torch.float64)
        partial = path.with_suffix(".partial")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(save(tensors))
            partial.replace(path)
        except OSError as error:
            raise StorageError(f"Cannot write the checkpoint {path}: {error.strerror}.") from error

    def restore(self, path: Path) -> bool:
        """False, with nothing changed, if there is no whole checkpoint at `path`."""
        try:
            tensors = load(path.read_bytes())
        except (OSError, SafetensorError):
            return False
        groups: dict[str, dict[str, Tensor]] = {}
        for key, tensor in tensors.items():
            group, name = key.split("/", 1)
            groups.setdefault(group, {})[name] = tensor.clone()
        epochs_done, best_epoch, self.best_merit = groups.pop("run")["counters"].tolist()
        self.epochs_done, self.best_epoch = int(epochs_done), int(best_epoch)
        self.model.load_state_dict(groups.pop("model"))
        self.best_weights = groups.pop("best")
        moments = {int(n): state for n, state in groups.items()}
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": moments})
        return True
