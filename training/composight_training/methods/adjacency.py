"""The graphs over attributes and objects that the two-pathway model can use."""

import numpy as np
import torch
from torch import Tensor, nn

from composight.arrays import Floats, Ints
from composight_training.config import GraphSettings
from composight_training.datasets.training_data import TrainingData
from composight_training.datasets.worlds import CompositionIds


class Adjacency(nn.Module):
    """[A + O, A + O]. The two random structures are learned, and the others fixed."""

    def __init__(self, data: TrainingData, words: Floats, settings: GraphSettings) -> None:
        super().__init__()
        self.sparsity = settings.sparsity if settings.structure == "sparse-random" else 0.0
        nodes = len(words)
        learned = settings.structure in ("sparse-random", "vanilla-random")
        edges = torch.zeros(nodes, nodes)
        if learned:
            edges.normal_(std=0.01)
        elif settings.structure == "link":
            ids = data.train.ids
            members = member_nodes(ids, len(data.vocabulary.attributes))
            edges = torch.tensor(strongest_links(members, np.ones(len(ids), np.float32), nodes))
        elif settings.structure == "embedding":
            distances = torch.cdist(torch.tensor(words), torch.tensor(words))
            kernel = torch.exp(-((distances / settings.kernel_width) ** 2))
            edges = (kernel > settings.kernel_threshold).float().fill_diagonal_(0)
        self.edges = nn.Parameter(edges, requires_grad=learned)

    def forward(self) -> Tensor:
        """With self-loops, normalised. Learned weights can be negative, so degrees use sizes."""
        matrix = self.edges + torch.eye(len(self.edges), device=self.edges.device)
        scale = matrix.abs().sum(dim=1).clamp(min=1e-6).rsqrt()
        return scale[:, None] * matrix * scale

    def penalty(self) -> Tensor:
        return self.sparsity * self.edges.abs().sum()


def member_nodes(ids: CompositionIds, attribute_count: int) -> Ints:
    """[C, L + 1]: the nodes of each composition's attributes (padded with -1), then its object."""
    return np.column_stack([ids.attributes, ids.objects + attribute_count])


def strongest_links(members: Ints, weights: Floats, nodes: int) -> Floats:
    """[nodes, nodes]: the highest weight [C] among the compositions that hold both nodes."""
    links = np.zeros((nodes + 1, nodes + 1), np.float32)
    np.maximum.at(links, (members[:, :, None], members[:, None, :]), weights[:, None, None])
    np.fill_diagonal(links, 0)
    return links[:-1, :-1].copy()
