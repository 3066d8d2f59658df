"""Trains the blend's terms, and weighs them on val."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from composight_training.backbones import Backbone
from composight_training.config import TrainingConfig
from composight_training.datasets.cooccurrence import Cooccurrence
from composight_training.datasets.training_data import Split, TrainingData
from composight_training.engine.optimise import minimise
from composight_training.engine.pathways import Pathways
from composight_training.engine.run import Run
from composight_training.methods.default.heads import BASE_WEIGHT, PRIOR_VARIANCES, fit_heads
from composight_training.methods.default.plausibility import mask_threshold, plausibility
from composight_training.methods.default.sum_of_terms import BlendedComposer, BlendedVisual, Term
from composight_training.methods.default.text_prior import fit_text_prior
from composight_training.methods.registry import train_method

# What each term weighs before val has a say, and how far val is expected to move it.
_WEIGHTS = {"heads": 1.0, "graph": 0.0, "text": BASE_WEIGHT}
_WEIGHT_SPREAD = 0.15
_OPEN_PRIOR = 0.6
_MAX_GRAPH_WIDTH = 256
_VAL_SCORES = 1 << 24


def train_blend(
    problem: TrainingData, backbone: Backbone, config: TrainingConfig, run: Run
) -> Pathways:
    vocabulary, blocks = problem.vocabulary, backbone.recipe.blocks
    graph = _train_graph(problem, backbone, config, run)
    terms = {"graph": Term(graph.visual, graph.composer, blocks[0])}
    if backbone.recipe.text:
        terms["text"] = fit_text_prior(
            vocabulary, problem.dataset.declared, backbone, run.on_progress, keep_exact=False
        ).term

    trials = []
    for done, heads in enumerate(fit_heads(problem, blocks, terms.get("text"), run.device), 1):
        trial = {"heads": heads, **terms}
        trials.append((*_weigh(trial, problem.val), trial))
        run.progress("Fitting the word heads", done, len(PRIOR_VARIANCES))
    # The middle one comes first, so that it wins a tie, as when val is empty.
    _, weights, terms = min([trials[len(trials) // 2], *trials], key=lambda trial: trial[0])
    shares = (f"{weight:.2f} × {name}" for name, weight in zip(terms, weights, strict=True))
    run.note(f"The score is {' + '.join(shares)}.")

    counts = Cooccurrence.of(
        [each.composition for each in problem.dataset.split("train")], vocabulary
    )
    feasibility = plausibility(counts, backbone, problem.train)
    feasibility[problem.seen_pairs] = 1
    parts = list(terms.values())
    visual = BlendedVisual(parts, weights).eval()
    open_shift = np.zeros(visual(torch.from_numpy(problem.features[:1])).shape[1], np.float32)
    open_shift[-1] = _OPEN_PRIOR
    return Pathways(
        visual=visual,
        composer=BlendedComposer(parts, *counts.optional_odds()).eval(),
        feasibility=feasibility,
        graph=graph.graph,
        open_shift=open_shift,
        threshold=mask_threshold(feasibility, problem.val.ids[~problem.val.seen]),
    )


def _train_graph(
    data: TrainingData, backbone: Backbone, config: TrainingConfig, run: Run
) -> Pathways:
    """On the pooled block alone, and narrow: every image vector of a gallery carries its width."""
    pooled = replace(data, features=data.features[:, : backbone.recipe.blocks[0]])
    narrow = config.graph.model_copy(update={"width": min(config.graph.width, _MAX_GRAPH_WIDTH)})
    return train_method("graph", pooled, backbone, config.updated(graph=narrow), run)


def _weigh(terms: dict[str, Term], val: Split) -> tuple[float, Sequence[float]]:
    """The loss and the weights that best explain val. A small val moves them little."""
    usual = torch.tensor([_WEIGHTS[name] for name in terms])
    rows = np.random.default_rng(0).permutation(len(val.truth))[: _VAL_SCORES // len(val.ids)]
    if not len(rows):
        return 0.0, usual.tolist()
    vectors = [term.vectors(val.features[rows], val.ids) for term in terms.values()]
    scores = torch.stack([images @ compositions.T for images, compositions in vectors])
    truth, unseen = torch.from_numpy(val.truth[rows]), torch.from_numpy(~val.seen)
    weights, bias = usual.clone(), torch.zeros(1)

    def losses() -> Iterator[Tensor]:
        blended = torch.tensordot(weights, scores, 1) + bias * unseen
        strain = ((weights - usual) / _WEIGHT_SPREAD).square().sum() + (bias / 3).square().sum()
        yield F.cross_entropy(blended, truth) + strain / (2 * len(truth))

    minimise([weights, bias], losses, steps=25)
    return next(losses()).item(), weights.tolist()
