"""A sum of inner products is one inner product: terms side by side make one pair of pathways."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from composight.arrays import Floats
from composight_training.datasets.worlds import CompositionIds
from composight_training.engine.layers import Lookup


@dataclass(frozen=True)
class Term:
    """One part of a score. `visual` reads the first `columns` of the features, or all of them."""

    visual: nn.Module
    composer: nn.Module
    columns: int | None = None

    @torch.no_grad()
    def vectors(self, features: Floats, ids: CompositionIds) -> tuple[Tensor, Tensor]:
        """Image vectors [N, D] and composition vectors [C, D]."""
        return (
            self.visual(torch.from_numpy(features)[:, : self.columns]),
            self.composer(torch.from_numpy(ids.attributes), torch.from_numpy(ids.objects)),
        )


class BlendedVisual(nn.Module):
    """Ends in a zero, which meets the prior's column until the open world shifts it."""

    def __init__(self, terms: Sequence[Term], weights: Sequence[float]) -> None:
        super().__init__()
        self.parts = nn.ModuleList(term.visual for term in terms)
        self.columns, self.weights = [term.columns for term in terms], list(weights)

    def forward(self, features: Tensor) -> Tensor:
        parts = zip(self.parts, self.columns, self.weights, strict=True)
        vectors = [weight * part(features[:, :columns]) for part, columns, weight in parts]
        return F.pad(torch.cat(vectors, dim=1), (0, 1))


class BlendedComposer(nn.Module):
    """Ends in the composition's log-prior: `bare` [O] plus `odds` [O, A] of each attribute."""

    odds: Tensor
    bare: Tensor

    def __init__(self, terms: Sequence[Term], odds: Floats, bare: Floats) -> None:
        super().__init__()
        self.parts = nn.ModuleList(term.composer for term in terms)
        self.stride = odds.shape[1] + 1
        self.register_buffer("odds", F.pad(torch.tensor(odds), (1, 0)).reshape(-1, 1))
        self.register_buffer("bare", torch.tensor(bare)[:, None])

    def forward(self, attributes: Tensor, objects: Tensor) -> Tensor:
        cells = objects[:, None] * self.stride + attributes + 1
        prior = F.embedding(objects, self.bare) + F.embedding(cells, self.odds).sum(dim=1)
        return torch.cat([*(part(attributes, objects) for part in self.parts), prior], dim=1)


class Additive(nn.Module):
    """A composition is the sum of its words' rows in `table` [A + O, D], attributes first."""

    def __init__(self, table: Tensor, attribute_count: int) -> None:
        super().__init__()
        self.lookup = Lookup(*table.tensor_split([attribute_count]))

    def forward(self, attributes: Tensor, objects: Tensor) -> Tensor:
        summed, object = self.lookup(attributes, objects)
        vectors: Tensor = summed + object
        return vectors


def linear(weight: Tensor, bias: Tensor | None = None) -> nn.Linear:
    """The layer that computes `x @ weight + bias`."""
    layer = nn.Linear(len(weight), weight.shape[1], bias=False)
    layer.weight = nn.Parameter(weight.T.contiguous(), requires_grad=False)
    if bias is not None:
        layer.bias = nn.Parameter(bias, requires_grad=False)
    return layer
