"""Runs search_scale.py, in a process of its own, and gathers its lines."""

import json
import subprocess
import sys

from benchmarks import search_scale


def smaller(bench):
    """10,000 and 100,000 images, the switch of models and the rescan."""
    return _run(bench, "--sizes", 10_000, 100_000, "--other-model", bench.untrained_model)


def million(bench):
    return _run(bench, "--sizes", 1_000_000, "--rescan", 0)


def _run(bench, *options):
    arguments = [search_scale.__file__, bench.model, bench.dataset, "--work", bench.work, *options]
    done = subprocess.run(
        [sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, check=True
    )
    return [json.loads(line) for line in done.stdout.splitlines()]
