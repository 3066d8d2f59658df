"""Measures every figure of docs/explanation/accuracy.md, and prints its tables.

python -m benchmarks.accuracy DATASET --work FOLDER [--split val] [--only SECTION ...]

Models are kept in the work folder, so an interrupted run resumes. Empty it after a change.
"""

import argparse
from pathlib import Path

from benchmarks.accuracy import confidence, few_labels, headline, label_noise, profiles, queries
from benchmarks.accuracy.bench import Bench
from benchmarks.accuracy.search import min_score, typing_habits

SECTIONS = {
    "headline": headline.compare,
    "mask": headline.mask,
    "confidence": confidence.calibration,
    "audit": confidence.planted_errors,
    "queries": queries.compare,
    "few-labels": few_labels.by_command,
    "gallery-labels": few_labels.in_a_gallery,
    "label-noise": label_noise.ceiling,
    "typing": typing_habits.compare,
    "min-score": min_score.compare,
    "profiles": profiles.compare,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("dataset", type=Path)
parser.add_argument("--work", type=Path, required=True)
parser.add_argument("--split", choices=["val", "test"], default="test")
# `profiles` extracts the features three more times, so it runs only when it is named.
usual = [name for name in SECTIONS if name != "profiles"]
parser.add_argument("--only", nargs="+", choices=SECTIONS, default=usual)
arguments = parser.parse_args()
bench = Bench(arguments.dataset.resolve(), arguments.work, arguments.split)
for name in arguments.only:
    print(f"\n## {name}\n", flush=True)
    SECTIONS[name](bench)
