"""Measures the figures of docs/explanation/performance.md, and prints its tables.

python -m benchmarks.speed DATASET PHOTOS --work FOLDER --peer VENV [--only SECTION ...]

Each section replaces its own results in the work folder, and the tables show all that are there.
Models are kept there too: empty it after a change to training.
"""

import argparse
import json
import sys
from pathlib import Path

from benchmarks.speed import accuracy, first_run, indexing, open_world, scale, serving, tables
from benchmarks.speed.bench import Bench

SECTIONS = {
    "first-run": first_run.compare,
    "requests": serving.requests,
    "texts": serving.texts,
    "starts": serving.starts,
    "open-world": open_world.compare,
    "index": indexing.compare,
    "galleries": scale.smaller,
    "million": scale.million,
    "fast-accuracy": accuracy.fast,
    "accuracy": accuracy.compare,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("dataset", type=Path, help="to train on, and to fill the galleries from")
parser.add_argument("photos", type=Path, help="a folder of 224 x 224 RGB JPEGs, to send")
parser.add_argument("--work", type=Path, required=True)
parser.add_argument("--peer", type=Path, required=True, help="a venv with infinity-emb")
parser.add_argument("--rounds", type=int, default=5)
parser.add_argument("--images", type=int, default=32, help="in each round")
parser.add_argument("--only", nargs="*", choices=SECTIONS, default=list(SECTIONS))
arguments = parser.parse_args()
paths = (arguments.dataset, arguments.photos, arguments.work, arguments.peer)
bench = Bench(*(path.resolve() for path in paths), arguments.rounds, arguments.images)
results = bench.work / "results"
results.mkdir(parents=True, exist_ok=True)
for name in arguments.only:
    print(f"Measuring {name}.", file=sys.stderr, flush=True)
    (results / f"{name}.json").write_text(json.dumps(SECTIONS[name](bench), indent=1))
tables.show({path.stem: json.loads(path.read_text()) for path in results.glob("*.json")})
