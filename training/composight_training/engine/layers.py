"""The small modules that several methods are built from."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from composight.arrays import Floats


class Standardise(nn.Module):
    """Zero mean and unit spread over the training images, or no change."""

    mean: Tensor
    spread: Tensor

    def __init__(self, features: Floats, enabled: bool) -> None:
        super().__init__()
        mean, spread = features.mean(axis=0), features.std(axis=0)
        # The floor keeps a feature that hardly varies in training from exploding later.
        spread = np.maximum(spread, 0.1 * np.median(spread) + 1e-6)
        self.register_buffer("mean", torch.tensor(mean if enabled else np.zeros_like(mean)))
        self.register_buffer("spread", torch.tensor(spread if enabled else np.ones_like(spread)))

    def forward(self, features: Tensor) -> Tensor:
        return (features - self.mean) / self.spread


class Rescale(nn.Module):
    """Give each row one length. An all-zero row stays zero."""

    def __init__(self, length: float = 1.0) -> None:
        super().__init__()
        self.length = length

    def forward(self, vectors: Tensor) -> Tensor:
        return self.length * unit(vectors)


class Lookup(nn.Module):
    """Rows of a table [A + O, D] for compositions, given as ids."""

    attributes: Tensor
    objects: Tensor

    def __init__(self, attributes: Tensor, objects: Tensor) -> None:
        super().__init__()
        self.register_buffer("attributes", F.pad(attributes, (0, 0, 1, 0)))
        self.register_buffer("objects", objects.clone())

    def forward(self, attributes: Tensor, objects: Tensor) -> tuple[Tensor, Tensor]:
        """The sum of each composition's attribute rows [C, D], and its object's row [C, D]."""
        # Padding (-1) reads the row of zeros. A bag trains faster, but exports as a slow loop.
        if torch.is_grad_enabled() and self.attributes.requires_grad:
            summed = F.embedding_bag(attributes + 1, self.attributes, mode="sum")
        else:
            summed = F.embedding(attributes + 1, self.attributes).sum(dim=1)
        return summed, F.embedding(objects, self.objects)


def unit(vectors: Tensor) -> Tensor:
    # A clamp, because the ONNX optimiser drops the addition of a tiny constant.
    return vectors * torch.rsqrt((vectors * vectors).sum(dim=1, keepdim=True).clamp(min=1e-12))


def count_attributes(attributes: Tensor) -> Tensor:
    """[C, 1], as floats."""
    return (attributes >= 0).float().sum(dim=1, keepdim=True)
