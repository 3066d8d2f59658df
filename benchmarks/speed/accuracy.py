"""The accuracy that the default profile pays for its speed, with labels and without."""

from benchmarks.accuracy import profiles
from benchmarks.accuracy.bench import Bench


def compare(bench):
    scored = Bench(bench.dataset, bench.work, "test")
    return {method: profiles.cost(scored, method, "balanced") for method in ("default", "init")}
