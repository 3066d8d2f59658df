"""Whether probabilities come true as often as they say, and whether `audit` finds wrong labels."""

from dataclasses import replace

import numpy as np

from benchmarks.accuracy.bench import table
from composight import Composition, Query
from composight_training.datasets.cooccurrence import membership
from composight_training.datasets.worlds import CompositionIds
from composight_training.pipeline.audit import audit

BINS = 10
HITS = 10
PLANTED = 100


def calibration_error(probabilities, outcomes):
    bins = np.minimum(probabilities * BINS, BINS - 1).astype(int)
    return np.abs(np.bincount(bins, probabilities - outcomes)).sum() / len(bins)


def calibration(bench):
    recognizer, images = bench.recognizer, bench.images()
    vocabulary, count = recognizer.vocabulary, len(recognizer.vocabulary.attributes)
    truth = membership(CompositionIds.of(images.labels, vocabulary), vocabulary)
    attributes, objects = recognizer.model.probabilities(images.vectors)
    likely, best = attributes >= 0.05, objects == objects.max(axis=1, keepdims=True)
    claims = {
        "Every attribute of every image": (attributes.ravel(), truth[:, :count].ravel()),
        "Attributes given 0.05 or more": (attributes[likely], truth[:, :count][likely]),
        "The likeliest object": (objects[best], truth[:, count:][best]),
    }
    for world in ("closed", "open"):
        firsts = [
            recognizer.recognize_features(features, open_world=world == "open").predictions[0]
            for features in images.features
        ]
        claims[f"The first prediction, {world} world"] = (
            np.array([each.probability for each in firsts]),
            np.array([a.composition == b for a, b in zip(firsts, images.labels, strict=True)]),
        )
    whole = {Query(each.attributes, each.object) for each in images.labels}
    pairs = {Query((name,), each.object) for each in whole for name in each.attributes}
    claims[f"The first {HITS} hits, whole labels"] = _hits(recognizer, images, whole)
    claims[f"The first {HITS} hits, an attribute and an object"] = _hits(recognizer, images, pairs)
    rows = [[name, len(p), f"{calibration_error(p, y):.3f}"] for name, (p, y) in claims.items()]
    table(["Probability of", "Claims", "Expected calibration error"], rows)


def _hits(recognizer, images, queries):
    probabilities, outcomes = [], []
    for query in queries:
        scores = recognizer.plan(query).scores(images.vectors)
        leading = np.argsort(-scores)[:HITS]
        probabilities.append(scores[leading])
        outcomes.append(images.having(query.attributes, query.object)[leading])
    return np.concatenate(probabilities), np.concatenate(outcomes)


def planted_errors(bench):
    """Gives some training images the first attribute, or the object, of another image."""
    rng, samples = np.random.default_rng(0), list(bench.dataset.split("train"))
    planted = set()
    while len(planted) < PLANTED:
        i, j = rng.integers(len(samples), size=2)
        own, other = samples[i].composition, samples[j].composition
        wrong = Composition(own.attributes, other.object)
        if len(planted) % 2:
            wrong = Composition((*other.attributes[:1], *own.attributes[1:]), own.object)
        if wrong != own and samples[i].image not in planted:
            samples[i] = replace(samples[i], composition=wrong)
            planted.add(samples[i].image)
    suspects = audit(bench.written("planted", samples), limit=2 * PLANTED)
    found = [each.image in planted for each in suspects]
    rows = [[listed, sum(found[:listed])] for listed in (PLANTED // 2, PLANTED, 2 * PLANTED)]
    table(["Labels listed", f"Of the {PLANTED} planted among {len(samples)}"], rows)
