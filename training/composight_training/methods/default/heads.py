"""A linear head for each attribute and object, fitted to what the text prior gets wrong."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from composight_training.datasets.cooccurrence import membership
from composight_training.datasets.training_data import TrainingData
from composight_training.engine.layers import unit
from composight_training.engine.optimise import minimise
from composight_training.methods.default.sum_of_terms import Additive, Term, linear

# Of each weight's Gaussian prior. A prior fades as labels grow; a fixed decay would not.
PRIOR_VARIANCES = (0.003, 0.011, 0.04)
BASE_WEIGHT = 0.7
_FREQUENCY_WEIGHT = 0.8
# A large constant input frees the biases: the text tower's leaning to some words is the first thing
# that a few labels can correct.
_BIAS_INPUT = 10.0
_SCORES_AT_ONCE = 1 << 24


class _Normalise(nn.Module):
    """Unit length for the pooled block, whose direction alone is trained to mean something."""

    def __init__(self, pooled: int) -> None:
        super().__init__()
        self.pooled = pooled

    def forward(self, features: Tensor) -> Tensor:
        return torch.cat([unit(features[:, : self.pooled]), features[:, self.pooled :]], dim=1)


def fit_heads(
    data: TrainingData,
    blocks: Sequence[int],
    base: Term | None,
    device: torch.device,
    variances: Sequence[float] = PRIOR_VARIANCES,
) -> Iterator[Term]:
    """Heads for each of `variances`, on top of the scores of `base`, if there is one.

    The softmax runs over the seen compositions, with a fixed offset for their frequency. So a
    head learns what its word looks like, and not which words happened to meet in training.
    """
    train, vocabulary = data.train, data.vocabulary
    normalise = _Normalise(blocks[0])
    features = normalise(torch.from_numpy(train.features))
    mean = features.mean(dim=0)
    projection = _projection(features - mean, blocks)
    inputs = F.pad((features - mean) @ projection, (0, 1), value=_BIAS_INPUT).to(device)
    words = torch.from_numpy(membership(train.ids, vocabulary)).to(device)
    truth = torch.from_numpy(train.truth).to(device)
    counts = torch.bincount(truth, minlength=len(words))
    frequencies = _FREQUENCY_WEIGHT * counts.clamp(min=0.1).log()
    images, compositions = torch.zeros(len(truth), 1), torch.zeros(len(words), 1)
    if base:
        images, compositions = base.vectors(train.features, train.ids)
    images, compositions = BASE_WEIGHT * images.to(device), compositions.to(device)
    weights = torch.zeros(inputs.shape[1], words.shape[1], device=device)
    step = max(_SCORES_AT_ONCE // len(words), 1)
    chunks = [slice(start, start + step) for start in range(0, len(truth), step)]

    for variance in variances:

        def terms(variance: float = variance) -> Iterator[Tensor]:
            yield weights.square().sum() / (2 * variance * len(truth))
            for rows in chunks:
                offsets = torch.addmm(frequencies, images[rows], compositions.T)
                scores = torch.addmm(offsets, inputs[rows] @ weights, words.T)
                yield F.cross_entropy(scores, truth[rows], reduction="sum") / len(truth)

        minimise([weights], terms, steps=50)
        folded = projection @ weights[:-1].cpu()
        yield Term(
            nn.Sequential(
                normalise, linear(folded, _BIAS_INPUT * weights[-1].cpu() - mean @ folded)
            ),
            Additive(torch.eye(words.shape[1]), len(vocabulary.attributes)),
        )


def _projection(centred: Tensor, blocks: Sequence[int]) -> Tensor:
    """[F, K]: each block's main directions, slightly whitened, with the later blocks quieter."""
    parts = []
    for number, block in enumerate(centred.tensor_split(list(accumulate(blocks))[:-1], dim=1)):
        rank, length = (768, 10.0) if number == 0 else (256, 4.0)
        variances, directions = torch.linalg.eigh((block.T @ block / len(block)).double())
        variances, directions = variances[-rank:].clamp(min=0), directions[:, -rank:]
        # The floor keeps directions that a few images happen not to vary in from being blown up.
        gains = (variances + 0.05 * variances.mean() + 1e-12) ** -0.25
        spread = (variances * gains**2).sum().sqrt()
        parts.append(directions * gains * length / spread if spread > 1e-6 else 0 * directions)
    projection: Tensor = torch.block_diag(*parts).float()  # type: ignore[no-untyped-call]
    return projection
