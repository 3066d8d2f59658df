"""The biases and the feasibility threshold that a model is deployed with, chosen on val."""

from dataclasses import dataclass, field

import numpy as np

from composight.arrays import Bools, Floats, Ints
from composight.model import Model
from composight.recognition.open_world import Compose
from composight_training.datasets.training_data import TrainingData
from composight_training.datasets.worlds import CompositionIds, World
from composight_training.evaluation.candidates import MAX_LISTED, Candidates
from composight_training.metrics.curve import Curve
from composight_training.metrics.standings import Standings

LOOSEST_MASK = -0.999
"""The lowest threshold that still masks what `applies_to` and users rule out, which has -1."""

_THRESHOLDS = 50
# How many val images the open-world choice looks at, so that it stays quick.
_LISTED_IMAGES = 2000
_SEARCHED_IMAGES = 300


@dataclass(frozen=True)
class OperatingPoint:
    """`metrics` are val figures in percent."""

    bias: float = 0.0
    open_bias: float = 0.0
    feasibility_threshold: float = -1.0
    metrics: dict[str, float] = field(default_factory=dict)


def operating_point(model: Model, data: TrainingData, threshold: float | None) -> OperatingPoint:
    """`choose_operating_point` through an exported model."""
    vectors = model.image_vectors(data.val.features)
    return choose_operating_point(
        *model.closed_world(vectors, data.dataset.declared),
        model.compose_ids,
        data,
        model.feasibility,
        max_attributes=model.manifest.max_attributes,
        threshold=threshold,
        open_joint=model.joint(vectors, open_world=True),
        open_declared=model.compose(data.dataset.declared),
    )


def choose_operating_point(
    joint: Floats,
    declared: Floats,
    compose: Compose,
    data: TrainingData,
    feasibility: Floats,
    *,
    max_attributes: int | None = None,
    threshold: float | None = None,
    open_joint: Floats | None = None,
    open_declared: Floats | None = None,
) -> OperatingPoint:
    """No bias and no mask if val lacks seen or unseen images. A given `threshold` is kept.

    `joint` [N, D] has a row for each val image, `declared` one for each of
    `data.dataset.declared`, and `feasibility` is [A, O]. In the open world, `open_joint` and
    `open_declared` stand in for the first two.
    """
    val = data.val
    truth_seen = val.seen[val.truth]
    if truth_seen.all() or not truth_seen.any():
        return OperatingPoint(feasibility_threshold=-1.0 if threshold is None else threshold)
    ids = CompositionIds.of(data.dataset.declared, data.vocabulary)
    candidates = Candidates(ids, declared, compose)
    places = ids.find(val.ids)
    seen, in_val = (np.isin(np.arange(len(ids)), each) for each in (places[val.seen], places))
    sides = candidates.leaders(joint, seen), candidates.leaders(joint, in_val & ~seen)
    sweep = Curve(Standings(*sides, places[val.truth], truth_seen)).sweep()
    # The protocol's closed world leaves out the other declared compositions; the server's does not.
    served = Standings(sides[0], candidates.leaders(joint, ~seen), places[val.truth], truth_seen)

    world = data.world if max_attributes is None else World(data.vocabulary, max_attributes)
    open_joint = joint if open_joint is None else open_joint
    candidates = Candidates(ids, declared if open_declared is None else open_declared, compose)
    threshold, opened = _best_mask(
        open_joint, served.truth, candidates, seen, world, feasibility, threshold
    )
    metrics = {
        "val_auc": sweep.auc,
        "val_seen": sweep.seen,
        "val_unseen": sweep.unseen,
        "val_hm": sweep.hm,
        "val_open_auc": opened.sweep().auc,
    }
    return OperatingPoint(Curve(served).best_bias(), opened.best_bias(), threshold, metrics)


def _best_mask(
    joint: Floats,
    truth: Ints,
    declared: Candidates,
    declared_seen: Bools,
    world: World,
    feasibility: Floats,
    fixed: float | None,
) -> tuple[float, Curve]:
    """Lowers the threshold step by step, so that each candidate is scored once for all of them."""
    most = _LISTED_IMAGES if world.size <= MAX_LISTED else _SEARCHED_IMAGES
    rows = np.sort(np.random.default_rng(0).permutation(len(joint))[:most])
    joint, truth = joint[rows], truth[rows]
    probes = np.quantile(np.append(feasibility, 1), [0, 0.5, 0.8]) if fixed is None else [fixed]
    candidates = declared.opened(world, joint, feasibility, list(probes))
    seen = np.pad(declared_seen, (0, len(candidates.ids) - len(declared_seen)))
    estimates = candidates.ids.feasibility(feasibility)
    spread = np.linspace(estimates[~seen].min(), estimates[~seen].max(), _THRESHOLDS)
    thresholds = np.array(spread if fixed is None else [fixed], np.float32)
    levels = np.where(seen, -1, np.searchsorted(thresholds, estimates, side="right") - 1)

    seen_leaders = candidates.leaders(joint, seen)
    unseen_leaders = candidates.leaders(joint, np.zeros_like(seen))
    curves: list[Curve] = []
    for level in reversed(range(len(thresholds))):
        unseen_leaders = unseen_leaders.merged(candidates.leaders(joint, levels == level))
        curves.insert(0, Curve(Standings(seen_leaders, unseen_leaders, truth, seen[truth])))
    # Of equally good masks the loosest wins: it hides the fewest compositions that val lacks.
    best = int(np.argmax([curve.area() for curve in curves]))
    return float(thresholds[best]), curves[best]
