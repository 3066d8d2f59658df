"""What the faster profiles cost in accuracy, against the full 224 pixels."""

import numpy as np

from benchmarks.accuracy.bench import table
from composight.model import Model
from composight_training.backbones import Backbone
from composight_training.evaluation.outcome import Outcome
from composight_training.evaluation.trial import Trial
from composight_training.metrics.curve import Curve
from composight_training.metrics.standings import Leaders, Standings

RESAMPLES = 1000


def compare(bench):
    rows = []
    for method in ("init", "default"):
        for profile in ("scenes", "balanced", "fast"):
            found = cost(bench, method, profile, against="detailed")
            if profile == "scenes":
                rows.append([method, "detailed", *(each["reference"] for each in found.values())])
            cells = (f"{each['value']:.1f}, {change(each)}" for each in found.values())
            rows.append([method, profile, *cells])
    table(["Model", "Profile", "AUC", "Unseen retrieval mAP"], rows)


def cost(bench, method, profile, against="accurate"):
    """For AUC and mAP: the profile's value, the reference's, and their difference's 95% interval.

    The bootstrap is paired: both models get the same draws of images for AUC, of queries for mAP.
    """
    outcomes = [_outcome(bench, method, each) for each in (profile, against)]
    sizes = len(outcomes[0].trial.samples), len(outcomes[0].searches["unseen"])
    random, found = np.random.default_rng(0), {}
    for name, measure, size in zip(("AUC", "mAP"), (_auc, _map), sizes, strict=True):
        draws = [np.arange(size), *random.integers(size, size=(RESAMPLES, size))]
        ours, reference = np.array([[measure(each, rows) for rows in draws] for each in outcomes])
        low, high = np.quantile((ours - reference)[1:], [0.025, 0.975])
        found[name] = {"value": ours[0], "reference": reference[0], "low": low, "high": high}
    return found


def change(figure):
    difference = figure["value"] - figure["reference"]
    return f"{difference:+.1f} ({figure['low']:+.1f} to {figure['high']:+.1f})"


def _outcome(bench, method, profile):
    make = bench.untrained if method == "init" else bench.trained
    path = make(method if profile == "balanced" else f"{method}-{profile}", profile=profile)
    model, images = Model.load(path), [each.image for each in bench.dataset.split(bench.split)]
    vectors = model.image_vectors(Backbone.from_model(path).features(images))
    return Outcome.of(Trial(model, bench.dataset, bench.split, vectors), None)


def _auc(outcome, rows):
    whole = outcome.recognised.standings
    sides = (Leaders(side.scores[rows], side.columns[rows]) for side in (whole.seen, whole.unseen))
    return Curve(Standings(*sides, whole.truth[rows], whole.truth_seen[rows])).area()


def _map(outcome, rows):
    return 100 * np.mean([outcome.searches["unseen"][row].average_precision for row in rows])
