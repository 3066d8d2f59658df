"""What the text tower knows of each composition, distilled so that serving never runs it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from composight.errors import ModelError
from composight.model.prompts import prompt
from composight.progress import Progress
from composight.vocabulary import Vocabulary
from composight.vocabulary.composition import Composition
from composight_training.backbones import Backbone
from composight_training.datasets.cooccurrence import membership
from composight_training.datasets.worlds import CompositionIds
from composight_training.engine.layers import Rescale, unit
from composight_training.methods.default.sum_of_terms import Additive, Term, linear

# In nats. The text tower likes longer prompts, so an optional attribute must earn its place.
OPTIONAL_COST = 1.0
MAX_PROMPTS = 2000
_OBJECTS_PER_ATTRIBUTE = 4
_RIDGE = 0.05
# Directions kept, beyond the additive ones, for what whole prompts say of particular compositions.
_EXTRA_RANK = 128


@dataclass(frozen=True)
class TextPrior:
    """`exact` holds the tower's own vector, in the term's coordinates, for each prompted one.

    `attributes` [A, E] is what each attribute adds to a prompt.
    """

    term: Term
    attributes: Tensor
    exact: dict[Composition, Tensor]


def fit_text_prior(
    vocabulary: Vocabulary,
    compositions: Sequence[Composition],
    backbone: Backbone,
    on_progress: Progress | None,
    *,
    keep_exact: bool,
) -> TextPrior:
    """Fit a vector for each word, such that a prompt is the unit-length sum of its words'.

    A word's vector is fitted from whole prompts. The prompt of the word alone does far worse.
    """
    text = backbone.recipe.text
    if text is None:
        raise ModelError(
            f"The backbone {backbone.recipe.backbone} has no text tower, so it needs labels. "
            "Use SigLIP 2, or `composight train`."
        )
    prompted = _sample(vocabulary, compositions)
    texts = [prompt([each.label]) for each in prompted]
    prompts = torch.from_numpy(backbone.texts(texts, on_progress))
    words = torch.from_numpy(membership(CompositionIds.of(prompted, vocabulary), vocabulary))
    mean, count = prompts.mean(dim=0), len(vocabulary.attributes)
    table = torch.linalg.solve(
        words.T @ words + _RIDGE * torch.eye(words.shape[1]), words.T @ (prompts - mean)
    )
    table[count:] += mean
    basis = _directions(table, len(table))
    if keep_exact:
        rest = prompts - prompts @ basis @ basis.T
        basis = _directions(torch.cat([basis, _directions(rest, _EXTRA_RANK)], dim=1).T, text.width)
    term = Term(
        visual=nn.Sequential(Rescale(text.scale), linear(basis)),
        composer=_UnitSum(table @ basis, count),
        columns=text.width,
    )
    exact = dict(zip(prompted, prompts @ basis, strict=True)) if keep_exact else {}
    return TextPrior(term, table[:count], exact)


class _UnitSum(Additive):
    def forward(self, attributes: Tensor, objects: Tensor) -> Tensor:
        return unit(super().forward(attributes, objects))


def _directions(rows: Tensor, most: int) -> Tensor:
    """[E, at most `most`]: orthonormal columns that span the rows best."""
    directions: Tensor = torch.linalg.svd(rows, full_matrices=False).Vh[:most].T
    return directions


def _sample(vocabulary: Vocabulary, compositions: Sequence[Composition]) -> list[Composition]:
    """Every bare object, a bounded share of `compositions`, and every attribute a few times."""
    rng = np.random.default_rng(0)
    chosen = [compositions[i] for i in sorted(rng.permutation(len(compositions))[:MAX_PROMPTS])]
    uses = membership(CompositionIds.of(chosen, vocabulary), vocabulary).sum(axis=0)
    for name, fits, used in zip(vocabulary.attributes, vocabulary.applicable(), uses, strict=False):
        objects = rng.permutation(np.flatnonzero(fits) if fits.any() else len(fits))
        lacking = max(_OBJECTS_PER_ATTRIBUTE - int(used), 0)
        chosen += [Composition((name,), vocabulary.objects[i]) for i in objects[:lacking]]
    return list(dict.fromkeys([*(Composition((), name) for name in vocabulary.objects), *chosen]))
