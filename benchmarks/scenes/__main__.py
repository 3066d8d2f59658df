"""Measures search and recognition in photos of several objects, beside three rivals.

python -m benchmarks.scenes OUTFITS SCENES --work FOLDER [--split val] [--only NAME ...]

`--only` takes sections (outfits, scenes, speed) and sides (composight, rivals). The rivals' outputs
are kept in FOLDER/rivals. Models and galleries are in FOLDER/composight: delete it after a change.
"""

import argparse
from pathlib import Path

from benchmarks.scenes import accuracy, costs
from benchmarks.scenes.bench import Bench

SECTIONS = {"outfits": accuracy.outfits, "scenes": accuracy.scenes, "speed": costs.compare}
SIDES = ["composight", "rivals"]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("outfits", type=Path)
parser.add_argument("scenes", type=Path)
parser.add_argument("--work", type=Path, required=True)
parser.add_argument("--split", choices=["val", "test"], default="test")
parser.add_argument("--only", nargs="+", choices=[*SECTIONS, *SIDES], default=[])
parser.add_argument("--photos", type=int, help="Use only the first so many of the split.")
parser.add_argument("--peer", type=Path, help="A virtual environment with infinity-emb, to time.")
arguments = parser.parse_args()
folders = (arguments.outfits, arguments.scenes, arguments.work)
peer = arguments.peer and arguments.peer.resolve()
bench = Bench(*(folder.resolve() for folder in folders), arguments.split, peer, arguments.photos)
sides = [name for name in SIDES if name in arguments.only] or SIDES
# `speed` needs an idle machine, so it runs only when it is named.
for name in [name for name in SECTIONS if name in arguments.only] or ["outfits", "scenes"]:
    print(f"\n## {name}\n", flush=True)
    SECTIONS[name](bench, sides)
