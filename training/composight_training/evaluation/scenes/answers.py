"""What a model makes of a split's scenes, by the server's own code."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from composight.arrays import Floats
from composight.images.boxes import WHOLE
from composight.model import Model
from composight.model.regions.features import Regions
from composight.model.regions.scenes import Scenes
from composight.model.sessions import Device
from composight.progress import Progress
from composight.recognition.object_finder import Region
from composight.recognition.recognizer import Recognizer
from composight.search.query import Query
from composight_training.backbones import Backbone
from composight_training.evaluation.scenes.queries import Phrases


class Answers:
    """For N photos. To a model without regions, each is one object that fills the photo."""

    def __init__(
        self, model: Model, paths: Sequence[Path], device: Device, on_progress: Progress | None
    ) -> None:
        self._recognizer = Recognizer(model, device="cpu")
        self._regions: Regions | None = None
        self._scenes: Scenes | None = None
        backbone = Backbone.from_model(model.path, device)
        if model.regions is None:
            self._features = backbone.features(paths, on_progress)
        else:
            self._features, self._regions = backbone.regions(paths, on_progress)
            self._scenes = model.scenes(self._features, self._regions)

    def objects(self, row: int, threshold: float | None) -> tuple[Region, ...]:
        """A `threshold` of feasibility asks for the open world."""
        return self._recognizer.find_objects(
            self._features[row],
            None if self._regions is None else self._regions[row],
            open_world=threshold is not None,
            min_feasibility=threshold,
        )

    def search(self, phrases: Phrases) -> tuple[Floats, Floats]:
        """Scores [N], and the boxes of the matches [N, phrases, 4]."""
        planner = self._recognizer.planner
        queries = [Query(each.attributes, each.object) for each in phrases]
        if self._scenes is not None:
            matches = planner.plan_scene(Query.of_phrases(queries)).match(self._scenes)
            return matches.log_scores, matches.boxes
        scores = self._vectors @ np.sum([planner.plan(each).vector for each in queries], axis=0)
        return scores, np.tile(np.array(WHOLE, np.float32), (len(scores), len(phrases), 1))

    @cached_property
    def _vectors(self) -> Floats:
        return self._recognizer.model.image_vectors(self._features)
