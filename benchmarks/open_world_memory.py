"""Peak memory in an open world of C-GQA's size, with synthetic features.

    python benchmarks/open_world_memory.py

Each stage runs in a fresh process, so that its peak is its own. Exits with 1 over a limit.
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from composight.model import Model
from composight.vocabulary import AttributeGroup, Vocabulary
from composight_training.backbones import Backbone
from composight_training.config import TrainingConfig
from composight_training.datasets import Dataset, Sample, Split
from composight_training.datasets.training_data import TrainingData
from composight_training.evaluation.outcome import Outcome
from composight_training.evaluation.trial import Trial

ATTRIBUTES, OBJECTS, SEEN, UNSEEN, TEST_IMAGES = 413, 674, 5592, 923, 5000
BACKBONE, FEATURE_WIDTH = "timm/resnet18.a1_in1k", 512
CONFIG = TrainingConfig(method="co-cge", epochs=2).updated(words={"source": "one-hot"})


def synthetic_data() -> TrainingData:
    """An image is the sum of a vector for its attribute, one for its object, and noise."""
    rng = np.random.default_rng(0)
    vocabulary = Vocabulary(
        attribute_groups={
            "all": AttributeGroup(pick="one", values=tuple(f"a{n}" for n in range(ATTRIBUTES)))
        },
        object_groups={"all": tuple(f"o{n}" for n in range(OBJECTS))},
    )
    drawn = rng.choice(ATTRIBUTES * OBJECTS, SEEN + UNSEEN, replace=False)
    attributes, objects = np.divmod(drawn, OBJECTS)
    declared = tuple(vocabulary.decode([a], o) for a, o in zip(attributes, objects, strict=True))
    held_out = rng.integers(SEEN - UNSEEN, SEEN + UNSEEN, size=100 + TEST_IMAGES)
    labels = np.concatenate([np.arange(SEEN), held_out])
    sizes: dict[Split, int] = {"train": SEEN, "val": 100, "test": TEST_IMAGES}
    splits = [split for split, size in sizes.items() for _ in range(size)]
    samples = tuple(
        Sample(Path(f"{row}.jpg"), declared[label], splits[row], row)
        for row, label in enumerate(labels)
    )
    words = rng.standard_normal((ATTRIBUTES + OBJECTS, FEATURE_WIDTH), np.float32)
    features = words[attributes[labels]] + words[ATTRIBUTES + objects[labels]]
    features += rng.standard_normal(features.shape, np.float32)
    dataset = Dataset(Path(), samples, vocabulary, declared, frozenset(declared[:SEEN]))
    return TrainingData(dataset, features)


def step(folder: Path) -> str:
    """With every pair in the graph and in the loss, where training by default takes a sample."""
    import torch

    from composight_training.methods.cge import GraphEmbedding

    data, rng = synthetic_data(), np.random.default_rng(0)
    config = CONFIG.updated(open_world={"sample": ATTRIBUTES * OBJECTS})
    words = rng.standard_normal((ATTRIBUTES + OBJECTS, 300), np.float32)
    method = GraphEmbedding(data, words, config, cosine=True)
    optimiser = torch.optim.Adam(method.parameters())
    method.begin_epoch(1, rng)
    batch = (part[: config.batch_size] for part in (data.train.features, data.train.truth))
    method.loss(*map(method.tensor, batch)).backward()  # type: ignore[no-untyped-call]
    optimiser.step()
    method.end_epoch()
    return f"Co-CGE step, {len(method.candidates):,} compositions, batch {config.batch_size}"


def export(folder: Path) -> str:
    from composight_training.engine.run import Run
    from composight_training.export import export_model
    from composight_training.methods.registry import train_method

    data, backbone = synthetic_data(), Backbone.prepare(BACKBONE)
    pathways = train_method(CONFIG.method, data, backbone, CONFIG, Run())
    export_model(pathways, data, backbone, folder / "model", method=CONFIG.method, seed=0)
    return f"Co-CGE trained for {CONFIG.epochs} epochs and exported"


def evaluate(folder: Path) -> str:
    """All that `composight evaluate --open-world` does once it has the features."""
    data, model = synthetic_data(), Model.load(folder / "model")
    vectors = model.image_vectors(data.features[-TEST_IMAGES:])
    figures = Outcome.of(Trial(model, data.dataset, "test", vectors), threshold=-1).figures()
    return f"Evaluation, {figures.candidates:,} compositions, {figures.images:,} images"


def measured(stage: Callable[[Path], str], folder: Path) -> tuple[str, float, float]:
    start = time.perf_counter()
    description = stage(folder)
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    return description, peak / 1e9, time.perf_counter() - start


def main() -> int:
    over = False
    with tempfile.TemporaryDirectory() as folder:
        for stage, limit in ((step, 8), (export, 8), (evaluate, 2)):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                description, peak, seconds = pool.submit(measured, stage, Path(folder)).result()
            print(f"{description}: {peak:.2f} GB of {limit} GB, {seconds:.0f} s", flush=True)
            over |= peak >= limit
    return int(over)


if __name__ == "__main__":
    sys.exit(main())
