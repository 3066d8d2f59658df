"""The two-pathway graph model of Chen, Jiang and Zheng (TPAMI 2023)."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from composight.arrays import Floats
from composight_training.config import TrainingConfig
from composight_training.datasets.training_data import TrainingData
from composight_training.datasets.worlds import CompositionIds
from composight_training.engine.layers import Lookup, Rescale, unit
from composight_training.engine.method import Method
from composight_training.methods.adjacency import Adjacency
from composight_training.methods.losses import balance_loss, decoding_loss, fusion_loss

_BALANCE_SAMPLE = 512


class Composer(nn.Module):
    """Eq. 7: the attributes gate the object. Without the gate, the nodes are added."""

    def __init__(self, attributes: Tensor, objects: Tensor, gated: bool) -> None:
        super().__init__()
        self.lookup, self.gated = Lookup(attributes, objects), gated

    def forward(self, attributes: Tensor, objects: Tensor) -> Tensor:
        summed, object = self.lookup(attributes, objects)
        return unit(torch.sigmoid(summed) * object + object if self.gated else summed + object)


class TwoPathway(Method):
    default_learning_rate = 3e-3

    def __init__(self, data: TrainingData, words: Floats, config: TrainingConfig) -> None:
        super().__init__(data, words, config)
        width, feature_width = config.graph.width, data.features.shape[1]
        self.encoder = nn.Sequential(nn.Linear(feature_width, width), nn.Softplus())
        self.decoder = nn.Linear(width, feature_width)
        self.adjacency = Adjacency(data, words, config.graph)
        widths = [words.shape[1]] + [width] * config.graph.layers
        self.layers = nn.ModuleList(nn.Linear(*pair, bias=False) for pair in pairwise(widths))
        self.gate = nn.Linear(width, width, bias=False) if config.graph.composer else None
        for module in self.modules():
            if isinstance(module, nn.Linear):
                nn.init.xavier_uniform_(module.weight)

    def visual(self) -> nn.Module:
        return nn.Sequential(self.standardise, self.encoder, Rescale(self.config.loss.tau))

    def primitives(self) -> Tensor:
        """Eq. 6."""
        nodes, adjacency = self.words, self.adjacency()
        for layer in self.layers:
            nodes = torch.relu(layer(adjacency @ nodes))
        return nodes

    def composer(self) -> nn.Module:
        attributes, objects = self.primitives().tensor_split([self.attribute_count])
        if self.gate is None:
            return Composer(attributes, objects, gated=False)
        return Composer(self.gate(attributes), objects, gated=True)

    def graph(self) -> Tensor:
        matrix: Tensor = self.adjacency()
        return matrix

    def begin_epoch(self, epoch: int, rng: np.random.Generator) -> None:
        data = self.data
        unseen = CompositionIds.of(data.unseen, data.vocabulary)
        if not data.unseen:
            # With no names declared, the more feasible half of a sample stands in for them.
            drawn = data.world.sample(_BALANCE_SAMPLE, rng)
            drawn = drawn[data.train.ids.find(drawn) < 0]
            order = np.argsort(-drawn.feasibility(self.feasibility.cpu().numpy()), kind="stable")
            unseen = drawn[order[: (len(order) + 1) // 2]]
        self._candidates = self.tensors(CompositionIds.join([data.train.ids, unseen]))

    def loss(self, features: Tensor, truth: Tensor) -> Tensor:
        """Eq. 11, and the sparse graph's L1 penalty."""
        settings, seen = self.config.loss, len(self.data.seen)
        features = self.standardise(features)
        images = unit(self.encoder(self.dropout(features)))
        compositions = self.composer()(*self._candidates)
        with_seen, with_unseen = (images @ compositions.T).tensor_split([seen], dim=1)
        loss = fusion_loss(images, compositions[:seen], with_seen, truth, settings)
        if settings.beta:
            loss = loss + settings.beta * balance_loss(with_seen, with_unseen, settings)
        if settings.gamma:
            loss = loss + settings.gamma * decoding_loss(self.decoder(images), features, settings)
        return loss + self.adjacency.penalty()
