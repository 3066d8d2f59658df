"""Exclusion, "this, but different" and unknown words, against vector arithmetic on plain SigLIP 2.

The arithmetic gets its weight tuned on val, which is more than a peer's user would do.
"""

import numpy as np

from benchmarks.accuracy.bench import average_precision, table
from composight import Query

WEIGHTS = (0, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 8)
LEAST_IMAGES = 5
EDITS = 300


def compare(bench):
    images, val, rows = bench.images(), bench.images("val"), []
    kinds = {
        "An object, without an attribute": _exclusions,
        "This image, in another colour": _edits,
        "An object, with a word treated as unknown": _unknown_words,
    }
    for name, cases_of in kinds.items():
        tuning, cases = list(cases_of(bench, val)), list(cases_of(bench, images))
        weight = max(WEIGHTS, key=lambda weight: _arithmetic(val, tuning, weight))
        ours = np.mean([average_precision(scores, relevant) for scores, relevant, *_ in cases])
        plain = [_arithmetic(images, cases, each) for each in (0, weight)]
        rows.append([name, len(cases), *plain, str(weight), float(ours)])
    table(["Query", "Queries", "Start alone", "Arithmetic", "Its weight", "Composight"], rows)


def _arithmetic(images, cases, weight):
    """Each case has our scores, the relevant images, a starting vector, a change, and a skip."""
    return float(
        np.mean(
            [
                average_precision(images.embeddings @ (start + weight * change) - skip, relevant)
                for _, relevant, start, change, skip in cases
            ]
        )
    )


def _divisions(bench, images, least_share):
    """Each attribute that a fair share, but not all, of an object's images have."""
    for name in bench.dataset.vocabulary.objects:
        things = images.having(object=name)
        for attribute in bench.dataset.vocabulary.attributes:
            having = images.having([attribute], name)
            enough = having.sum() >= max(LEAST_IMAGES, least_share * things.sum())
            if enough and (things & ~having).sum() >= LEAST_IMAGES:
                yield attribute, name, having, things & ~having


def _exclusions(bench, images):
    for attribute, name, _, lacking in _divisions(bench, images, 0.2):
        plan = bench.recognizer.plan(Query(object=name, excluded=(attribute,)))
        start, unwanted = bench.prompts([name], [attribute, name])
        yield plan.scores(images.vectors), lacking, start, start - unwanted, 0


def _unknown_words(bench, images):
    for attribute, name, having, _ in _divisions(bench, images, 0):
        plan = bench.recognizer.plan(Query(object=name, other_words=(attribute,)))
        start, wanted = bench.prompts([name], [attribute, name])
        yield plan.scores(images.vectors), having, start, wanted - start, 0


def _edits(bench, images):
    """Relevant are the images with the same object and other attributes, in the new colour."""
    groups = bench.dataset.vocabulary.attribute_groups.values()
    colours = next(group.values for group in groups if group.pick == "one")
    rng = np.random.default_rng(0)
    for row in rng.permutation(len(images.labels))[:EDITS]:
        label = images.labels[row]
        (old,) = set(label.attributes) & set(colours)
        kept = set(label.attributes) - {old}
        targets = {new: images.having({*kept, new}, label.object) for new in colours if new != old}
        if choices := [new for new, relevant in targets.items() if relevant.any()]:
            new = str(rng.choice(choices))
            plan = bench.recognizer.plan(Query((new,)), images.vectors[row])
            skip = 1e6 * (np.arange(len(images.labels)) == row)
            wanted, unwanted = bench.prompts([new, label.object], [old, label.object])
            scores = plan.scores(images.vectors) - skip
            yield scores, targets[new], images.embeddings[row], wanted - unwanted, skip
