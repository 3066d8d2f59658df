"""What a model makes of a split's scenes, by the server's own code."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from composight.arrays import Floats
from composight.images.boxes import WHOLE
from composight.model import Model
from composight.model.sessions import Device
from composight.progress import Progress
from composight.recognition.recognizer import Recognizer
from composight.recognition.regions import Region
from composight.search.query import Query
from composight_training.backbones import Backbone
from composight_training.evaluation.scenes.queries import Phrases


class Answers(Protocol):
    """For N photos. A `threshold` of feasibility asks for the open world."""

    def objects(self, row: int, threshold: float | None) -> tuple[Region, ...]: ...

    def search(self, phrases: Phrases) -> tuple[Floats, Floats]:
        """Scores [N], and the boxes of the matches [N, phrases, 4]."""


def answers_of(
    model: Model, paths: Sequence[Path], device: Device, on_progress: Progress | None
) -> Answers:
    kind = _WholePhotos if model.regions is None else _Regions
    backbone = Backbone.from_model(model.path, device)
    return kind(Recognizer(model, device="cpu"), backbone, paths, on_progress)


class _Regions:
    def __init__(
        self,
        recognizer: Recognizer,
        backbone: Backbone,
        paths: Sequence[Path],
        on_progress: Progress | None,
    ) -> None:
        self._recognizer = recognizer
        self._features, self._regions = backbone.regions(paths, on_progress)
        self._scenes = recognizer.model.scenes(self._features, self._regions)

    def objects(self, row: int, threshold: float | None) -> tuple[Region, ...]:
        return self._recognizer.find_objects(
            self._features[row],
            self._regions[row],
            open_world=threshold is not None,
            min_feasibility=threshold,
        )

    def search(self, phrases: Phrases) -> tuple[Floats, Floats]:
        first, *others = parts = tuple(Query(each.attributes, each.object) for each in phrases)
        plan = self._recognizer.planner.plan_scene(Query(phrases=parts) if others else first)
        matches = plan.match(self._scenes)
        return matches.scores, matches.boxes


class _WholePhotos:
    """A photo's best tag is its one object, and the probabilities of phrases multiply."""

    def __init__(
        self,
        recognizer: Recognizer,
        backbone: Backbone,
        paths: Sequence[Path],
        on_progress: Progress | None,
    ) -> None:
        self._recognizer = recognizer
        self._features = backbone.features(paths, on_progress)
        self._vectors = recognizer.model.image_vectors(self._features)

    def objects(self, row: int, threshold: float | None) -> tuple[Region, ...]:
        found = self._recognizer.recognize_features(
            self._features[row],
            top_k=1,
            open_world=threshold is not None,
            min_feasibility=threshold,
        )
        return tuple(
            Region(each.composition, each.probability, WHOLE) for each in found.predictions
        )

    def search(self, phrases: Phrases) -> tuple[Floats, Floats]:
        plans = [self._recognizer.plan(Query(each.attributes, each.object)) for each in phrases]
        scores = self._vectors @ np.sum([plan.vector for plan in plans], axis=0)
        return scores, np.tile(np.array(WHOLE, np.float32), (len(scores), len(phrases), 1))
