"""The four methods in the closed and the open world, and the two-pathway paper's ablations.

    python benchmarks/papers.py ../shared/data/catalogue

Prints the Markdown table of docs/explanation/research.md. Each finished run is kept in the results
folder, so a second call goes on where the first stopped; empty the folder after changing the code.
"""

import argparse
import json
import re
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import numpy as np
import torch

from composight.arrays import Floats, Ints
from composight_training.backbones import Backbone
from composight_training.config import TrainingConfig
from composight_training.datasets import check_dataset, read_dataset
from composight_training.datasets.training_data import TrainingData
from composight_training.engine.run import Run
from composight_training.evaluation import evaluate
from composight_training.evaluation.operating_point import choose_operating_point
from composight_training.evaluation.overlap import hard_and_soft
from composight_training.methods.registry import train_method
from composight_training.metrics.curve import Curve
from composight_training.metrics.standings import Standings
from composight_training.pipeline import train

BACKBONE = "timm/resnet18.a1_in1k"
COLUMNS = {
    "Val AUC": "val_auc",
    "AUC": "auc",
    "Seen": "seen",
    "Unseen": "unseen",
    "HM": "hm",
    "Hard": "hard",
    "Soft": "soft",
    "Open AUC, no mask": "open_auc",
    "Open AUC, mask": "masked_auc",
    "Unseen mAP": "unseen_map",
}


@dataclass(frozen=True)
class Row:
    name: str
    settings: dict[str, Any] = field(default_factory=dict)
    seeds: int = 1
    open_world: bool = False


def _graph(name: str, **settings: Any) -> Row:
    return Row(name, {"graph": settings})


def _loss(name: str, **settings: Any) -> Row:
    return Row(name, {"loss": settings})


def _baseline(name: str, method: str, **settings: Any) -> Row:
    return Row(name, {"method": method, "open_world": settings}, open_world=True)


SECTIONS = {
    "Methods": [
        Row(name, {"method": name}, seeds=3, open_world=True)
        for name in ("graph", "compcos", "cge", "co-cge")
    ],
    "Feasibility in training": [
        _baseline("compcos, no margin", "compcos", margin=0),
        _baseline("compcos, closed-world training", "compcos", enabled=False),
        _baseline("co-cge, no margin", "co-cge", margin=0),
        _baseline("co-cge, closed-world training", "co-cge", enabled=False),
    ],
    "Graph": [
        _graph("vanilla random", structure="vanilla-random"),
        _graph("link", structure="link"),
        _graph("embedding", structure="embedding"),
        _graph("embedding, t = 0.35", structure="embedding", kernel_threshold=0.35),
        _graph("none", structure="none"),
        _graph("1 layer", layers=1),
        _graph("3 layers", layers=3),
        _graph("4 layers", layers=4),
        _graph("no composer", composer=False),
    ],
    "Loss": [
        _loss("no decoding", gamma=0),
        _loss("no balance", beta=0),
        _loss("no decoding, no balance", beta=0, gamma=0),
        _loss("fusion L1", fusion="l1"),
        _loss("fusion L2", fusion="l2"),
        _loss("balance max", balance="max"),
        _loss("balance difference", balance="difference"),
        _loss("decoding L1", decoding="l1"),
        _loss("decoding Huber", decoding="huber"),
        _loss("decoding MSLE", decoding="msle"),
    ],
    "Inputs": [
        Row("one-hot words", {"words": {"source": "one-hot"}}),
        Row("not standardised, no dropout", {"standardise": False, "feature_dropout": 0}),
    ],
}


def runs(results: Path) -> Iterator[tuple[Row, int, Path]]:
    """Every run, with the file that keeps its figures."""
    for row in (row for rows in SECTIONS.values() for row in rows):
        for seed in range(row.seeds):
            yield row, seed, results / f"{re.sub(r'[^a-z0-9]+', '-', row.name.lower())}-{seed}.json"


def measure(dataset: Path, row: Row, seed: int, file: Path) -> None:
    config = TrainingConfig(method="graph", backbone=BACKBONE, seed=seed).updated(**row.settings)
    start = time.process_time()
    figures = (_exported if row.open_world else _unexported)(dataset, config)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(figures | {"cpu_s": time.process_time() - start}, indent=1))


def _exported(dataset: Path, config: TrainingConfig) -> dict[str, Any]:
    """What `composight train` and `composight evaluate` give."""
    with tempfile.TemporaryDirectory() as folder:
        model = train(dataset, Path(folder) / "model", config=config)
        closed = evaluate(dataset, model.path)
        lifted = evaluate(dataset, model.path, open_world=True, min_feasibility=-1)
        masked = evaluate(dataset, model.path, open_world=True)
    return {
        **closed.model_dump(exclude={"attributes", "objects"}),
        **model.manifest.metrics,
        "unseen_map": closed.retrieval["unseen"].map,
        "open_auc": lifted.auc,
        "open_candidates": lifted.candidates,
        "masked_auc": masked.auc,
        "masked_candidates": masked.candidates,
        "notes": model.manifest.notes,
    }


@cache
def _training_data(path: Path) -> tuple[TrainingData, Backbone]:
    (dataset, _), backbone = check_dataset(read_dataset(path)), Backbone.prepare(BACKBONE)
    return TrainingData(
        dataset, backbone.features([each.image for each in dataset.samples])
    ), backbone


@torch.no_grad()
def _unexported(dataset: Path, config: TrainingConfig) -> dict[str, Any]:
    """The closed world's figures straight from PyTorch, as exporting takes longer than training."""
    (data, backbone), run = _training_data(dataset), Run()
    with torch.enable_grad():
        pathways = train_method(config.method, data, backbone, config, run)

    def compose(attributes: Ints, objects: Ints) -> Floats:
        return np.asarray(pathways.composer(torch.tensor(attributes), torch.tensor(objects)))

    test = data.split("test")
    val_joint, joint = (pathways.visual(torch.tensor(s.features)).numpy() for s in (data.val, test))
    declared = compose(*data.vocabulary.encode(data.dataset.declared))
    point = choose_operating_point(val_joint, declared, compose, data, pathways.feasibility)
    scores = joint @ compose(test.ids.attributes, test.ids.objects).T
    standings = Standings.of(scores, test.truth, test.seen)
    pairs = zip(test.truth, standings.answers(point.bias)[0], strict=True)
    credits = [hard_and_soft(test.candidates[true], test.candidates[best]) for true, best in pairs]
    hard, soft = 100 * np.mean(credits, axis=0)
    figures = vars(Curve(standings).sweep()) | point.metrics
    return figures | {"hard": hard, "soft": soft, "notes": run.notes}


def table(results: Path) -> str:
    """Means, with the sample standard deviation where a row has several seeds."""
    lines = ["| | " + " | ".join(COLUMNS) + " |", "|---" + "|--:" * len(COLUMNS) + "|"]
    for section, rows in SECTIONS.items():
        lines.append(f"| **{section}** |" + " |" * len(COLUMNS))
        for row in rows:
            figures = [json.loads(file.read_text()) for of, _, file in runs(results) if of is row]
            cells = [
                _cell([each[key] for each in figures if key in each]) for key in COLUMNS.values()
            ]
            lines.append(f"| {row.name} | {' | '.join(cells)} |")
    return "\n".join(lines)


def _cell(values: list[float]) -> str:
    spread = f" ± {stdev(values):.1f}" if len(values) > 1 else ""
    return f"{fmean(values):.1f}{spread}" if values else ""


def main() -> None:
    parser = argparse.ArgumentParser(description="Compare the papers' methods on a data set.")
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--results", type=Path, help="default: build/papers/ and the set's name")
    arguments = parser.parse_args()
    results = arguments.results or Path("build/papers") / arguments.dataset.resolve().name
    for row, seed, file in runs(results):
        if not file.exists():
            print(f"{row.name}, seed {seed}", file=sys.stderr)
            measure(arguments.dataset, row, seed, file)
    print(table(results))


if __name__ == "__main__":
    main()
