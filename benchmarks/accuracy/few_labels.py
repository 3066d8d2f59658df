"""How a model changes as labels, drawn at random from the training split, are added."""

import shutil
from dataclasses import replace

import numpy as np

from benchmarks.accuracy.bench import average_precision, table
from benchmarks.accuracy.confidence import calibration_error
from composight import Query, Recognizer
from composight_training.pipeline import train
from composight_training.pipeline.zero_shot import init_model

SIZES = (30, 150, 1000, None)
SEEDS = (0, 1, 2)
HEADER = (
    *("Labels", "Exact match, open", "Exact match, closed", "Search mAP"),
    *("Calibration error, open", "Calibration error, closed", "Objects without labels"),
)


def by_command(bench):
    """`composight train` with the vocabulary file, which lists no compositions."""
    _curve(bench, bench.source / "vocabulary.yaml", continued=False)


def in_a_gallery(bench):
    """As the page trains: from the model in use, with the photos that have no label yet."""
    _curve(bench, bench.source, continued=True)


def _curve(bench, words, *, continued):
    pool, judge = bench.dataset.split("train"), _Judge(bench)
    photos = [each.image for each in pool] if continued else []
    first, out = bench.work / "curve-start", bench.work / "curve-step"
    before, objects = judge(init_model(first, words, regions=False))
    rows = [["0", *_cells([before]), ""]]
    if continued:
        figures = judge(init_model(out, words, regions=False, photos=photos))[0]
        rows.append(["0, and the photos", *_cells([figures]), ""])
    for size in SIZES:
        runs, changes = [], []
        for seed in SEEDS if size else SEEDS[:1]:
            drawn = [pool[i] for i in np.random.default_rng(seed).permutation(len(pool))[:size]]
            source = bench.written("curve", [replace(each, split="train") for each in drawn])
            model = train(source, out, start=first if continued else None, photos=photos)
            figures, right = judge(model)
            runs.append(figures)
            labelled = {each.composition.object for each in drawn}
            if (others := np.array([each.object not in labelled for each in judge.labels])).any():
                changes.append(100 * (right[others].mean() - objects[others].mean()))
        change = f"{np.mean(changes):+.1f}" if changes else ""
        rows.append([f"{size or len(pool):,}", *_cells(runs), change])
    table(HEADER, rows)
    for folder in (first, out):
        shutil.rmtree(folder)


def _cells(runs):
    """The mean, and after it the worst run."""
    means, lowest, highest = (f(runs, axis=0) for f in (np.mean, np.min, np.max))
    worst = [*lowest[:3], *highest[3:]]
    return [
        f"{mean:{form}}" + (f" ({other:{form}})" if len(runs) > 1 else "")
        for mean, other, form in zip(means, worst, [".1f"] * 3 + [".3f"] * 2, strict=True)
    ]


class _Judge:
    """Tags every photo of the split, and searches for each of its compositions."""

    def __init__(self, bench):
        samples, vocabulary = bench.dataset.split(bench.split), bench.dataset.vocabulary
        self.labels = [each.composition for each in samples]
        self._features = bench.backbone.features([each.image for each in samples])
        shown = [
            {
                word
                for kind, names in (("attribute", each.attributes), ("object", [each.object]))
                for name in names
                for word in (name, *vocabulary.parents(name, kind))
            }
            for each in self.labels
        ]
        self._relevant = {
            each: np.array([{*each.attributes, each.object} <= words for words in shown])
            for each in set(self.labels)
        }

    def __call__(self, model):
        """The figures, and for each photo whether its object is right."""
        recognizer, matches, errors = Recognizer(model), [], []
        for open_world in (True, False):
            answers = [
                recognizer.recognize_features(each, top_k=1, open_world=open_world)
                for each in self._features
            ]
            firsts = [each.predictions[0] for each in answers]
            right = np.array([a.composition == b for a, b in zip(firsts, self.labels, strict=True)])
            matches.append(100 * right.mean())
            errors.append(calibration_error(np.array([each.probability for each in firsts]), right))
        vectors = model.image_vectors(self._features)
        precisions = [
            average_precision(recognizer.plan(Query(q.attributes, q.object)).scores(vectors), own)
            for q, own in self._relevant.items()
        ]
        objects = [a.objects[0].name == b.object for a, b in zip(answers, self.labels, strict=True)]
        return [*matches, np.mean(precisions), *errors], np.array(objects)
