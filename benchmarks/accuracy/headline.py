"""The default model against the paper's and against plain prompts, and what its mask removes."""

import numpy as np

from benchmarks.accuracy.bench import average_precision, table
from composight_training.datasets.worlds import World
from composight_training.evaluation import evaluate
from composight_training.metrics.curve import Curve
from composight_training.metrics.standings import Standings


def compare(bench):
    models = {
        "`init`, no labels": bench.untrained(),
        "`--method graph`": bench.trained("graph", method="graph"),
        "`train`, default": bench.trained("default"),
    }
    rows = [["Plain SigLIP 2, a prompt for each composition", *_plain(bench)]]
    for name, model in models.items():
        closed = evaluate(bench.source, model, split=bench.split)
        opened = evaluate(
            bench.source, model, split=bench.split, open_world=True, min_feasibility=-1
        )
        figures = [closed.exact_auc, closed.auc, closed.hard, closed.soft, opened.accuracy]
        rows.append([name, *figures, closed.retrieval["unseen"].map])
    header = ["AUC, exact curve", "AUC, field's sweep", "Hard", "Soft", "Open exact match"]
    table(["", *header, "Unseen retrieval mAP"], rows)


def _plain(bench):
    images, candidates = bench.images(), bench.dataset.candidates(bench.split)
    scores = images.embeddings @ bench.prompts(*([each.label] for each in candidates)).T
    seen = np.array([each in bench.dataset.seen for each in candidates])
    truth = np.array([candidates.index(label) for label in images.labels])
    logits = scores * bench.backbone.recipe.text.scale
    sweep = Curve(Standings.of(logits, truth, seen)).sweep()
    precisions = [
        average_precision(
            scores[:, i], images.having(candidates[i].attributes, candidates[i].object)
        )
        for i in np.flatnonzero(~seen)
    ]
    return [sweep.exact_auc, sweep.auc, "", "", "", float(np.mean(precisions))]


def mask(bench):
    recognizer = bench.recognizer
    model, threshold = recognizer.model, recognizer.model.manifest.feasibility_threshold
    unseen = set(bench.images().labels) - bench.dataset.seen
    world = World(model.vocabulary, model.manifest.max_attributes).everything()
    rows = []
    for name, least in (("Off", -1), (f"On ({threshold:.2f})", threshold)):
        figures = evaluate(
            bench.source, model.path, split=bench.split, open_world=True, min_feasibility=least
        )
        kept = sum(recognizer.feasibility(each) >= least for each in unseen)
        size = int((world.feasibility(model.feasibility) >= np.float32(least)).sum())
        rows.append([name, size, f"{kept} of {len(unseen)}", figures.exact_auc, figures.accuracy])
    table(["Mask", "Open world", "True unseen kept", "Open AUC", "Open exact match"], rows)
    for attribute, row in zip(model.vocabulary.attributes, model.feasibility, strict=True):
        if masked := [model.vocabulary.objects[i] for i in np.flatnonzero(row < threshold)]:
            print(f"- never {attribute}: {', '.join(masked)}")
