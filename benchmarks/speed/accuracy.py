"""The accuracy that the profiles pay for their speed."""

from benchmarks.accuracy import profiles
from benchmarks.accuracy.bench import Bench


def compare(bench):
    scored = Bench(bench.dataset, bench.work, "test")
    return {
        "Trained, against `accurate`": profiles.cost(scored, "default", "balanced"),
        "No labels, against `accurate`": profiles.cost(scored, "init", "balanced"),
    }


def fast(bench):
    scored = Bench(bench.dataset, bench.work, "test")
    cost = profiles.cost(scored, "default", "fast", against="balanced")
    return {"Trained with `fast`, against the default": cost}
