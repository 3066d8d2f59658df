"""Check an exported graph against the PyTorch model that it stands for."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import nn

from composight.arrays import Floats, Pixels
from composight.errors import ModelError
from composight.model.recipe import FeatureRecipe
from composight.model.sessions import open_session

# For each probe, and for their mean. Sound int8 averages 0.998 or more on the probes, but dips to
# 0.98 on a rare image, and which image that is differs by CPU. A fault shows in every one.
_LEAST_COSINE = {"fp32": 0.9999, "fp16": 0.999, "int8": 0.95}
_LEAST_MEAN_COSINE = 0.99


class Normalise(nn.Module):
    """uint8 [N, S, S, 3] to float [N, 3, S, S]."""

    def __init__(self, mean: tuple[float, ...], std: tuple[float, ...]) -> None:
        super().__init__()
        self.mean = nn.Buffer(255 * torch.tensor(mean).view(3, 1, 1))
        self.std = nn.Buffer(255 * torch.tensor(std).view(3, 1, 1))

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return (pixels.float().permute(0, 3, 1, 2) - self.mean) / self.std


def probe_images(size: int) -> Pixels:
    """Seeded colour fields, coarse to fine."""
    random = np.random.default_rng(0)
    fields = (random.integers(0, 256, (side, side, 3), np.uint8) for side in (3, 6, 12))
    return np.stack([np.asarray(Image.fromarray(field).resize((size, size))) for field in fields])


def check_image_graphs(graphs: Iterable[Path], reference: nn.Module, recipe: FeatureRecipe) -> None:
    pixels = probe_images(recipe.size)
    with torch.inference_mode():
        expected = reference(torch.from_numpy(pixels)).numpy()
    least = _LEAST_COSINE[recipe.precision]
    for graph in graphs:
        actual = open_session(graph).run(pixels=pixels)[0]
        for block in np.split(np.arange(recipe.width), np.cumsum(recipe.blocks)[:-1]):
            check_agreement(actual[:, block], expected[:, block], least, recipe.backbone)


def check_agreement(actual: Floats, expected: Floats, least_cosine: float, backbone: str) -> None:
    # As a distance, which also catches a wrong length; for equal lengths it is 2 - 2 cos.
    lengths = np.maximum(np.square(expected).sum(1), np.finfo(np.float32).tiny)
    cosines = 1 - np.square(actual - expected).sum(1, dtype=np.float64) / (2 * lengths)
    if not (cosines.min() >= least_cosine and cosines.mean() >= _LEAST_MEAN_COSINE):
        raise ModelError(
            f"The export of {backbone} does not agree with PyTorch on this machine. "
            "Try the profile accurate, or another backbone."
        )
