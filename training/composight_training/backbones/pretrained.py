"""What the backbones that run in PyTorch share."""

from pathlib import Path
from typing import Any

import torch
from torch import nn

from composight.errors import ModelError


class Normalise(nn.Module):
    """uint8 [N, S, S, 3] to float [N, 3, S, S]."""

    def __init__(self, mean: tuple[float, ...], std: tuple[float, ...]) -> None:
        super().__init__()
        self.mean = nn.Buffer(255 * torch.tensor(mean).view(3, 1, 1))
        self.std = nn.Buffer(255 * torch.tensor(std).view(3, 1, 1))

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return (pixels.float().permute(0, 3, 1, 2) - self.mean) / self.std


def load_pretrained(model_class: Any, folder: Path) -> Any:
    """A transformers model, without its progress bars and reports."""
    from transformers.utils import logging  # Slow to import, and timm needs none of it.

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        model, report = model_class.from_pretrained(
            folder, dtype=torch.float32, use_safetensors=True, output_loading_info=True
        )
    except Exception as error:  # safetensors, JSON and shape errors share no base class.
        raise ModelError(f"The model in {folder} cannot be loaded: {error}") from error
    if report["missing_keys"]:  # They would be left random.
        raise ModelError(f"The model in {folder} lacks {min(report['missing_keys'])}.")
    return model.eval().requires_grad_(False)
