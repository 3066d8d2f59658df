"""What the default feature recipe costs in accuracy, against fp32 at 224 pixels.

Extracting the reference features is slow, so the trained models get at most four images for each
composition.
"""

from benchmarks.accuracy.bench import table
from benchmarks.accuracy.few_labels import cut
from composight_training.evaluation import evaluate


def compare(bench):
    source, rows = bench.written("4-given", cut(bench.dataset.samples, 4)), []
    for profile, suffix in (("balanced", ""), ("accurate", "-accurate")):
        models = {
            "no labels": bench.untrained(f"init{suffix}", profile),
            "4 images each": bench.trained(f"4-given{suffix}", source, profile=profile),
        }
        for name, model in models.items():
            figures = evaluate(bench.source, model, split=bench.split)
            rows.append([name, profile, figures.exact_auc, figures.retrieval["unseen"].map])
    table(["Model", "Profile", "AUC", "Unseen retrieval mAP"], sorted(rows))
