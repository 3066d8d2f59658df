"""What one `min_score` keeps of the matches, and how often it empties a search that has none.

The words outside the vocabulary are model-written. Half of each list is for val, half for test.
"""

import random

import numpy as np

from benchmarks.accuracy.bench import table
from benchmarks.accuracy.search.gallery import LEAST_IMAGES, Gallery
from composight import Query
from composight_training.pipeline.zero_shot import init_model

MIN_SCORE = 0.3
EDITS = 200
SYNONYMS = {
    "wristwatch": "watch",
    "rucksack": "backpack",
    "necktie": "tie",
    "baseball hat": "cap",
    "billfold": "wallet",
    "shades": "sunglasses",
    "denim pants": "jeans",
    "pullover": "sweater",
    "sari": "saree",
    "nail varnish": "nail polish",
    "running trainers": "sports shoes",
    "thong slippers": "flip flops",
    "frock": "dress",
    "waist strap": "belt",
    "ladies purse": "handbag",
    "indian tunic": "kurta",
    "bermudas": "shorts",
    "slacks": "trousers",
    "oxfords": "formal shoes",
    "ear studs": "earrings",
}
# The first ten are worn or carried, like the catalogue's own things.
LACKING = (
    "gloves, necklace, umbrella, helmet, suitcase, bikini, ski goggles, bow hairband, apron, "
    "wedding ring, laptop, banana, sofa, guitar, dog, bicycle, coffee mug, teddy bear, camera, "
    "headphones, table lamp, frying pan, football, book, candle, car, pizza, hammer, pillow, "
    "tent, toothbrush, smartphone, flower pot, scissors, kettle, cat, mirror, tennis racket, "
    "towel, pencil"
)


def compare(bench):
    if not (builtin := bench.work / "builtin").exists():
        init_model(builtin)
    untrained = bench.untrained("init-scenes", "scenes")
    models = {"Built-in": builtin, "`init`": untrained, "`train`": bench.trained("default")}
    samples, columns = bench.dataset.split(bench.split), list(models)
    galleries = [Gallery(each, samples, bench.dataset.vocabulary) for each in models.values()]
    half = slice(int(bench.split == "test"), None, 2)
    rows = {}
    for gallery in galleries:
        for name, cases in _present(gallery, half).items():
            f1 = np.mean([_f1(scores >= MIN_SCORE, relevant) for scores, relevant in cases])
            rows.setdefault(name, [name, len(cases)]).append(f"{f1:.2f}")
    table([f"Mean F1 at {MIN_SCORE}", "Queries", *columns], rows.values())
    rows = {}
    for gallery in galleries:
        for name, queries in _lacking(gallery, half).items():
            empty = np.mean([gallery.scores(query).max() < MIN_SCORE for query in queries])
            rows.setdefault(name, [name, len(queries)]).append(f"{empty:.0%}")
    table(["Searches left empty", "Queries", *columns], rows.values())


def _f1(found, relevant):
    return 2 * (found & relevant).sum() / (found.sum() + relevant.sum())


def _present(gallery, half):
    """For each kind of query, each one's scores and the photos that match it."""
    objects = (Query(object=name) for name in gallery.vocabulary.objects)
    objects = [query for query in objects if gallery.having(query).sum() >= LEAST_IMAGES]
    pairs = gallery.common_pairs()
    kinds = {
        "An object": [(query, query) for query in objects],
        "An attribute and an object": [(query, query) for query in pairs],
        "An object, with an attribute treated as unknown": [
            (Query(object=query.object, other_words=query.attributes), query)
            for query in pairs[half]
        ],
        "An unknown word for an object": [
            (Query(other_words=(word,)), Query(object=name))
            for word, name in [*SYNONYMS.items()][half]
            if Query(object=name) in objects
        ],
    }
    cases = {
        name: [(gallery.scores(asked), gallery.having(meant)) for asked, meant in queries]
        for name, queries in kinds.items()
        if queries
    }
    return {**cases, "This, but in another colour": [*_edits(gallery, pairs)]}


def _edits(gallery, pairs):
    """A match is the same object in the new colour, with the example's other attributes."""
    groups = gallery.vocabulary.attribute_groups.values()
    colours = {*next(group.values for group in groups if group.pick == "one")}
    rng = random.Random(0)
    for row in rng.sample(range(len(gallery.labels)), min(EDITS, len(gallery.labels))):
        label = gallery.labels[row]
        kept = [name for name in label.attributes if name not in colours]
        news = [
            q.attributes for q in pairs if q.object == label.object and {*q.attributes} < colours
        ]
        targets = {new: gallery.having(Query((*kept, *new), label.object)) for new in news}
        if choices := [new for new, own in targets.items() if own.any() and not own[row]]:
            new = rng.choice(choices)
            yield np.delete(gallery.scores(Query(new), row), row), np.delete(targets[new], row)


def _lacking(gallery, half):
    words, rng = LACKING.split(", ")[half], random.Random(0)
    attributes = gallery.vocabulary.attributes
    return {
        "An attribute and an object that no photo has together": [
            query for query, count in gallery.pairs().items() if not count
        ],
        "An unknown thing": words,
        "An unknown thing with an attribute": [f"{rng.choice(attributes)} {w}" for w in words],
    }
