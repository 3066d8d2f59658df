"""CGE (Naeem et al., CVPR 2021) and Co-CGE (Mancini et al., TPAMI 2022).

Both run two graph convolutions over attributes, objects and compositions. A composition reads only
from itself and its primitives, so its row of the adjacency matrix is just its ids. The matrix is
therefore never built, and a new composition is embedded without changing any other node.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from composight.arrays import Floats
from composight_training.config import TrainingConfig
from composight_training.datasets.training_data import TrainingData
from composight_training.engine.layers import Lookup, count_attributes, unit
from composight_training.methods.adjacency import member_nodes, strongest_links
from composight_training.methods.classifier import Classifier

_BLOCK = 16384


class Composer(nn.Module):
    """Both layers for composition nodes, given the primitives' rows [A + O, H] in each."""

    def __init__(
        self, projected: Tensor, hidden: Tensor, attribute_count: int, last: nn.Linear, cosine: bool
    ) -> None:
        super().__init__()
        self.projected = Lookup(*projected.tensor_split([attribute_count]))
        self.hidden = Lookup(*hidden.tensor_split([attribute_count]))
        self.last, self.cosine = last, cosine

    def first_layer(self, attributes: Tensor, objects: Tensor) -> Tensor:
        summed, object = self.projected(attributes, objects)
        count = count_attributes(attributes)
        attribute_share, object_share = _shares(count)
        mixed = summed * ((attribute_share + 1) / (count + 2))
        return torch.relu(mixed + object * ((object_share + 1) / (count + 2)))

    def forward(self, attributes: Tensor, objects: Tensor) -> Tensor:
        summed, object = self.hidden(attributes, objects)
        messages = self.first_layer(attributes, objects) + summed + object
        vectors: Tensor = self.last(messages / (count_attributes(attributes) + 2))
        return unit(vectors) if self.cosine else vectors


class GraphEmbedding(Classifier):
    """Co-CGE with `cosine`, and CGE without."""

    links: Tensor  # [A + O, A + O]: normalised weights between primitives, self-loops included
    mixing: Tensor  # [A + O, A + O]: the same, and what arrives through composition nodes

    def __init__(
        self, data: TrainingData, words: Floats, config: TrainingConfig, *, cosine: bool
    ) -> None:
        open_world = cosine and config.open_world.enabled
        super().__init__(data, words, config, cosine=cosine, open_world=open_world)
        self.first = nn.Linear(words.shape[1], config.embedding.graph_width)
        self.last = nn.Linear(config.embedding.graph_width, config.embedding.width)
        self.register_buffer("links", torch.eye(len(words)))
        self.register_buffer("mixing", torch.eye(len(words)))

    def begin_epoch(self, epoch: int, rng: np.random.Generator) -> None:
        """Rebuild the graph over this epoch's compositions, weighted by their feasibility."""
        super().begin_epoch(epoch, rng)
        nodes, count = len(self.words), self.attribute_count
        members = member_nodes(self.candidates, count)
        weights = np.ones(len(members), np.float32)
        if self.open_world:
            weights = self.candidate_feasibility().clip(min=0)
        links = strongest_links(members, weights, nodes)
        if self.open_world:
            # Pairs are few enough to keep all their edges, whichever compositions were drawn.
            allowed = self.data.vocabulary.applicable() | self.data.seen_pairs
            pairs = self.feasibility.cpu().numpy().clip(min=0) * allowed
            links[:count, count:], links[count:, :count] = pairs, pairs.T
        np.fill_diagonal(links, 1)

        # A composition node starts as a mix of word vectors, so its first message is one too.
        attribute_share, object_share = _shares(count_attributes(torch.tensor(members[:, :-1])))
        shares = torch.hstack([attribute_share.expand(-1, members.shape[1] - 1), object_share])
        relayed = np.zeros((nodes + 1, nodes + 1), np.float32)
        messages = (weights[:, None] * shares.numpy())[:, None, :]
        np.add.at(relayed, (members[:, :, None], members[:, None, :]), messages)
        mixing = links + relayed[:-1, :-1]
        degrees = mixing.sum(axis=1, keepdims=True)
        self.links.copy_(torch.from_numpy(links / degrees))
        self.mixing.copy_(torch.from_numpy(mixing / degrees))
        self._members = self.tensor(members)
        self._incoming = self.tensor(weights[:, None] * (members >= 0) / degrees[members, 0])

    def composer(self) -> Composer:
        projected = self.first(self.words)
        hidden = torch.relu(self.mixing @ projected)
        return Composer(projected, hidden, self.attribute_count, self.last, self.cosine)

    def primitives(self) -> Tensor:
        """The second layer for primitive nodes, which no loss reads."""
        composer = self.composer()
        messages = self.links @ torch.relu(self.mixing @ self.first(self.words))
        for members, weights in zip(
            torch.split(self._members, _BLOCK), torch.split(self._incoming, _BLOCK), strict=True
        ):
            hidden = composer.first_layer(members[:, :-1], members[:, -1] - self.attribute_count)
            edges = weights.new_zeros(len(members), len(self.words) + 1)
            messages = messages + edges.scatter_(1, members + 1, weights)[:, 1:].T @ hidden
        return F.linear(messages, self.last.weight, self.last.bias)

    def graph(self) -> Tensor:
        return self.links


def _shares(count: Tensor) -> tuple[Tensor, Tensor]:
    """A composition node's starting vector: half its attributes' mean and half its object's."""
    return 0.5 / count.clamp(min=1), 1 - 0.5 * count.clamp(max=1)
