"""What the training loop needs of a method."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F

from composight.arrays import Floats
from composight_training.config import TrainingConfig
from composight_training.datasets.training_data import TrainingData
from composight_training.datasets.worlds import CompositionIds
from composight_training.engine.feasibility import estimate_feasibility
from composight_training.engine.layers import Standardise
from composight_training.engine.pathways import Pathways


class Method(nn.Module, ABC):
    """Whatever outlives an epoch is in `state_dict`, so that a checkpoint is complete."""

    default_learning_rate = 1e-3
    words: Tensor  # [A + O, d]: attributes first
    feasibility: Tensor  # [A, O], as of the last finished epoch

    def __init__(self, data: TrainingData, words: Floats, config: TrainingConfig) -> None:
        super().__init__()
        self.data, self.config = data, config
        self.learning_rate = config.learning_rate or self.default_learning_rate
        self.attribute_count = len(data.vocabulary.attributes)
        self.standardise = Standardise(data.train.features, config.standardise)
        self.dropout = nn.Dropout(config.feature_dropout)
        vectors = torch.tensor(words)
        if config.standardise:
            # A text encoder puts all names in one narrow cone; only their differences matter.
            vectors = F.normalize(vectors - vectors.mean(dim=0)) * vectors.shape[1] ** 0.5
        self.register_buffer("words", vectors)
        self.register_buffer("feasibility", torch.tensor(data.seen_pairs, dtype=torch.float32))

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
        """`truth` [N] holds places in `data.seen`."""

    def graph(self) -> Tensor | None:
        """[A + O, A + O]: the weight of the message that a row's node takes from a column's."""
        return None

    @torch.no_grad()
    def end_epoch(self) -> None:
        estimate = estimate_feasibility(self.primitives().cpu().numpy(), self.data.seen_pairs)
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
