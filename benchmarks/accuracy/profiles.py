"""What the default feature recipe costs in accuracy, against fp32 at 224 pixels.

The reference features are slow to extract: about half a second of CPU an image. The model without
labels needs only those of the split, so it comes first.
"""

from benchmarks.accuracy.bench import table
from composight_training.evaluation import evaluate

SUFFIXES = {"balanced": "", "accurate": "-accurate"}


def compare(bench):
    for name, make in (("init", bench.untrained), ("default", bench.trained)):
        rows = []
        for profile, suffix in SUFFIXES.items():
            model = make(name + suffix, profile=profile)
            figures = evaluate(bench.source, model, split=bench.split)
            rows.append([name, profile, figures.exact_auc, figures.retrieval["unseen"].map])
        table(["Model", "Profile", "AUC", "Unseen retrieval mAP"], rows)
