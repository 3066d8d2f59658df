"""What the training loop needs of a method, and the parts that all methods share."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F

from composight.arrays import Floats
from composight_training.config import TrainingConfig
from composight_training.methods.feasibility import estimate_feasibility
from composight_training.pathways import Pathways
from composight_training.problem import Problem
from composight_training.worlds import CompositionIds


class Method(nn.Module, ABC):
    """Whatever outlives an epoch is in `state_dict`, so that a checkpoint is complete."""

    default_learning_rate = 1e-3
    words: Tensor  # [A + O, d]: attributes first
    feasibility: Tensor  # [A, O], as of the last finished epoch

    def __init__(self, problem: Problem, words: Floats, config: TrainingConfig) -> None:
        super().__init__()
        self.problem, self.config = problem, config
        self.learning_rate = config.learning_rate or self.default_learning_rate
        self.attribute_count = len(problem.vocabulary.attributes)
        self.standardise = Standardise(problem.train.features, config.standardise)
        self.dropout = nn.Dropout(config.feature_dropout)
        vectors = torch.tensor(words)
        if config.standardise:
            # A text encoder puts all names in one narrow cone; only their differences matter.
            vectors = F.normalize(vectors - vectors.mean(dim=0)) * vectors.shape[1] ** 0.5
        self.register_buffer("words", vectors)
        self.register_buffer("feasibility", torch.tensor(problem.seen_pairs, dtype=torch.float32))

    @abstractmethod
    def visual(self) -> nn.Module:
        """Features [N, F] to image vectors [N, D], with the temperature folded in."""

    @abstractmethod
    def composer(self) -> nn.Module:
        """Attribute ids [C, L] and object ids [C] to vectors [C, D], the graph already run."""

    @abstractmethod
    def primitives(self) -> Tensor:
        """[A + O, D]: the learned embeddings that feasibility is estimated from."""

    @abstractmethod
    def begin_epoch(self, epoch: int, rng: np.random.Generator) -> None:
        """Choose the compositions that this epoch trains against."""

    @abstractmethod
    def loss(self, features: Tensor, truth: Tensor) -> Tensor:
        """`truth` [N] holds places in `problem.seen`."""

    def graph(self) -> Tensor | None:
        """[A + O, A + O]: the weight of the message that a row's node takes from a column's."""
        return None

    @torch.no_grad()
    def end_epoch(self) -> None:
        estimate = estimate_feasibility(self.primitives().cpu().numpy(), self.problem.seen_pairs)
        self.feasibility.copy_(torch.from_numpy(estimate))

    @torch.no_grad()
    def pathways(self) -> Pathways:
        graph = self.graph()
        return Pathways(
            visual=self.visual().eval(),
            composer=self.composer().eval(),
            feasibility=self.feasibility.numpy(),
            graph=None if graph is None else graph.numpy(),
        )

    def tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.as_tensor(array, device=self.words.device)

    def tensors(self, ids: CompositionIds) -> tuple[Tensor, Tensor]:
        return self.tensor(ids.attributes), self.tensor(ids.objects)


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
