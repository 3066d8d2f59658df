"""The two data sets, and what all the systems have in common."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from composight_training.datasets import Dataset, read_dataset
from composight_training.evaluation.scenes.metrics import SceneSearch
from composight_training.evaluation.scenes.queries import SceneLabels


@dataclass
class Photos:
    """One split of a data set, or its first `most` photos."""

    dataset: Dataset
    split: str
    most: int | None = None

    @cached_property
    def paths(self):
        return list(self.dataset.photos(self.split))[: self.most]

    @cached_property
    def labels(self):
        photos = self.dataset.photos(self.split)
        return SceneLabels((photos[path] for path in self.paths), self.dataset.vocabulary)

    def searches(self, system, kind):
        """`system.search(query)` gives scores [N], and the matches' boxes [N, phrases, 4]."""
        queries = self.labels.queries(kind)
        return [SceneSearch.of(self.labels, query, *system.search(query)) for query in queries]


@dataclass
class Bench:
    outfits_folder: Path
    scenes_folder: Path
    work: Path
    split: str
    peer: Path | None = None
    most: int | None = None

    @cached_property
    def outfits(self):
        return Photos(read_dataset(self.outfits_folder), self.split, self.most)

    @cached_property
    def scenes(self):
        return Photos(read_dataset(self.scenes_folder), self.split, self.most)
