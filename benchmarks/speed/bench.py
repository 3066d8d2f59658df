"""The models, the photos and the turn-taking that all sections share."""

import random
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchmarks.search_scale import chunks, insert
from composight import Recognizer
from composight_index import Engines, Gallery, scan_folder
from composight_index.storage.store import Store
from composight_training.backbones import Backbone

GALLERY_SIZE = 10_000


@dataclass
class Bench:
    """`dataset` gives the model and the galleries' features. `photos` are what requests carry."""

    dataset: Path
    photo_folder: Path
    work: Path
    peer: Path
    rounds: int
    images: int

    @cached_property
    def model(self):
        return self._trained("default", "balanced")

    @cached_property
    def fast_model(self):
        return self._trained("default-fast", "fast")

    def _trained(self, name, profile):
        if not (self.work / name).exists():
            from composight_training.pipeline import train

            train(self.dataset, self.work / name, profile=profile)
        return self.work / name

    @cached_property
    def untrained_model(self):
        if not (self.work / "init").exists():
            from composight_training.pipeline.zero_shot import init_model

            init_model(self.work / "init", self.dataset, regions=False)
        return self.work / "init"

    @cached_property
    def recognizer(self):
        return Recognizer.load(self.model, "cpu")

    @cached_property
    def photos(self):
        paths = [file.path for file in scan_folder(self.photo_folder).files]
        return random.Random(0).sample(paths, len(paths))

    @cached_property
    def dataset_photos(self):
        return [file.path for file in scan_folder(self.dataset).files]

    @cached_property
    def features(self):
        return Backbone.from_model(self.model).features(self.dataset_photos)

    @cached_property
    def gallery(self):
        """A data folder of GALLERY_SIZE images, with its index built."""
        data = self.work / f"gallery-{self.recognizer.model.id}"
        if not data.exists():
            with Store(data, Engines()) as store:
                for start, features in chunks(self.features, GALLERY_SIZE):
                    insert(store, self.recognizer.model.fingerprint, start, features)
            Gallery.open(data, self.model, device="cpu").close()
        return data


def in_turns(rounds, contenders):
    """Each contender's result in each round. It is called with the round's number.

    Round 0 warms up and is dropped. The order alternates, so that a drift favours nobody.
    """
    results = {name: [] for name in contenders}
    for number in range(rounds + 1):
        for name in list(contenders)[:: -1 if number % 2 else 1]:
            results[name].append(contenders[name](number))
    return {name: values[1:] for name, values in results.items()}


def seconds(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start
