"""How far the labels themselves let exact match go, and which kind of word stands in its way."""

import numpy as np

from benchmarks.accuracy.bench import table

PAIRS = 200


def ceiling(bench):
    """If twins agree with probability a, no model is right on more than √a of such photos."""
    recognizer, images = bench.recognizer, bench.images()
    every = [bench.images(split) for split in ("train", "val", "test")]
    labels = [label for each in every for label in each.labels]
    twins = _twins(np.vstack([each.features for each in every]), bench.backbone.recipe.blocks)
    tags = [
        recognizer.recognize_features(each, top_k=1, open_world=True).predictions[0].composition
        for each in images.features
    ]
    groups = recognizer.vocabulary.attribute_groups
    parts = {
        "object": lambda each: each.object,
        **{name: _values(group) for name, group in groups.items()},
        "The whole tag": lambda each: each,
    }
    rows = []
    for name, part in parts.items():
        right = np.mean([part(a) == part(b) for a, b in zip(tags, images.labels, strict=True)])
        agree = np.mean([part(labels[a]) == part(labels[b]) for a, b in twins])
        rows.append([name, 100 * right, 100 * agree, 100 * np.sqrt(agree)])
    table(["Words", "The model is right", "Twins agree", "Ceiling"], rows)


def _values(group):
    return lambda each: set(each.attributes).intersection(group.values)


def _twins(features, blocks):
    """The most alike pairs of photos, by every block of their features."""
    centred = features - features.mean(axis=0)
    parts = np.split(centred, np.cumsum(blocks)[:-1], axis=1)
    points = np.hstack([each / np.linalg.norm(each, axis=1, keepdims=True) for each in parts])
    alike = np.triu(points @ points.T, 1)
    nearest = alike.argmax(axis=1)
    rows = np.argsort(-alike.max(axis=1))[:PAIRS]
    return list(zip(rows, nearest[rows], strict=True))
