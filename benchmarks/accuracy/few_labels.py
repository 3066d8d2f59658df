"""How the default model grows from the one without labels, with and without a vocabulary file."""

from collections import Counter

import matplotlib.pyplot as plt
import numpy as np

from benchmarks.accuracy.bench import table
from composight_training.evaluation import evaluate

IMAGES_EACH = (1, 4, 16)
MEASURES = ("AUC", "Open exact match", "Unseen retrieval mAP")


def curve(bench):
    untrained = _figures(bench, bench.untrained())
    rows, lines = [["none", "", *untrained]], {}
    for vocabulary in ("given", "inferred"):
        for most in IMAGES_EACH:
            name, samples = f"{most}-{vocabulary}", _cut(bench.dataset.samples, most)
            source = bench.written(name, samples, vocabulary == "given")
            figures = _figures(bench, bench.trained(name, source))
            lines.setdefault(vocabulary, []).append(figures)
            rows.append([most, vocabulary, *figures])
    table(["Images for each composition", "Vocabulary", *MEASURES], rows)
    _plot(untrained, lines, bench.work / "few-labels.png")


def _cut(samples, most):
    """At most so many train and val images for each composition; all of test."""
    counts, kept = Counter(), []
    for i in np.random.default_rng(0).permutation(len(samples)):
        sample = samples[i]
        counts[sample.split, sample.composition] += 1
        if sample.split == "test" or counts[sample.split, sample.composition] <= most:
            kept.append(sample)
    return kept


def _figures(bench, model):
    closed = evaluate(bench.source, model, split=bench.split)
    opened = evaluate(bench.source, model, split=bench.split, open_world=True)
    return closed.exact_auc, opened.accuracy, closed.retrieval["unseen"].map


def _plot(untrained, lines, path):
    figure, panels = plt.subplots(1, len(MEASURES), figsize=(10, 3), layout="constrained")
    for i, (panel, measure) in enumerate(zip(panels, MEASURES, strict=True)):
        panel.axhline(untrained[i], color="grey", linestyle="--", label="no labels")
        for name, points in lines.items():
            panel.plot(IMAGES_EACH, [each[i] for each in points], "o-", label=f"vocabulary {name}")
        panel.set(title=measure, xlabel="images for each composition, at most", xscale="log")
        panel.set_xticks(IMAGES_EACH, map(str, IMAGES_EACH))
        panel.minorticks_off()
    panels[0].legend()
    figure.savefig(path, dpi=110)
