"""The data set, the models and the printing that all sections share."""

import csv
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from composight import Recognizer
from composight.model.prompts import prompt
from composight_training.backbones import Backbone
from composight_training.datasets import read_dataset
from composight_training.evaluation.retrieval import Search
from composight_training.pipeline import train
from composight_training.pipeline.zero_shot import init_model


@dataclass
class Bench:
    source: Path
    work: Path
    split: str

    @cached_property
    def dataset(self):
        return read_dataset(self.source)

    @cached_property
    def backbone(self):
        return Backbone.prepare()

    @cached_property
    def recognizer(self):
        return Recognizer.load(self.trained("default"))

    def trained(self, name, source=None, **options):
        if not (self.work / name).exists():
            backbone = Backbone.prepare(profile=options.get("profile", "balanced"))
            backbone.features([sample.image for sample in self.dataset.samples])
            started, busy = time.perf_counter(), time.process_time()
            train(source or self.source, self.work / name, **options)
            seconds, busy = time.perf_counter() - started, time.process_time() - busy
            print(f"Trained {name} in {seconds:.0f} s ({busy:.0f} s of CPU).", flush=True)
        return self.work / name

    def untrained(self, name="init", profile="balanced"):
        if not (self.work / name).exists():
            init_model(self.work / name, self.source, profile=profile)
        return self.work / name

    def images(self, split=None):
        return Images(self, self.dataset.split(split or self.split))

    def prompts(self, *word_lists):
        return self.backbone.texts([prompt(words) for words in word_lists])

    def written(self, name, samples, vocabulary=True):
        """A data set of these samples in the work folder."""
        folder = self.work / f"{name}-data"
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "labels.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(["image", "attributes", "object", "split"])
            for each in samples:
                label = each.composition
                writer.writerow([each.image, ";".join(label.attributes), label.object, each.split])
        if vocabulary:
            (folder / "vocabulary.yaml").write_bytes((self.source / "vocabulary.yaml").read_bytes())
        return folder


class Images:
    """One split as the default model and as the plain backbone see it."""

    def __init__(self, bench, samples):
        self.labels = [sample.composition for sample in samples]
        self.features = bench.backbone.features([sample.image for sample in samples])
        model = bench.recognizer.model
        self.vectors = model.image_vectors(self.features)
        self.embeddings = model.layout.embedding_of(self.vectors)

    def having(self, attributes=(), object=None):
        wanted = set(attributes)
        return np.array(
            [object in (None, each.object) and wanted <= {*each.attributes} for each in self.labels]
        )


def average_precision(scores, relevant):
    return 100 * Search.of(None, scores, relevant).average_precision


def table(header, rows):
    for row in [header, ["---"] * len(header), *rows]:
        cells = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
    print()
