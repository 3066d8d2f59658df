"""What an evaluation of scenes reports. Every figure is in percent."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from composight_training.evaluation.scenes.queries import QueryKind

QUERY_KINDS: dict[QueryKind, str] = {
    "object": "an object",
    "phrase": "an attribute and an object",
    "two_phrases": "two phrases",
}


class _Figures(BaseModel):
    model_config = ConfigDict(frozen=True)


class SearchFigures(_Figures):
    """None without queries. `box_accuracy` is also None if the labels have no boxes."""

    queries: int
    map: float | None
    map_interval: tuple[float, float] | None
    box_accuracy: float | None


class NamingFigures(_Figures):
    """Of the kinds of object in a photo, however many there are of each. `images` have one."""

    images: int
    precision: float | None
    recall: float | None
    f1: float | None


class SceneEvaluation(_Figures):
    """`regions` is false for a model that was scored on whole photos.

    `attribute_accuracy` is over the labelled attributes of the objects that were found.
    """

    scenes: Literal[True] = True
    model: str
    split: str
    regions: bool
    open_world: bool
    min_feasibility: float | None
    images: int
    instances: int
    search: dict[QueryKind, SearchFigures]
    naming: NamingFigures
    attribute_accuracy: float | None
    objects: dict[str, NamingFigures]
    notes: tuple[str, ...]

    def summary(self) -> list[tuple[str, float]]:
        """The main figures, labelled for people."""
        searches = [(QUERY_KINDS[kind], figures) for kind, figures in self.search.items()]
        rows = [
            *((f"Search mAP, {kind}", figures.map) for kind, figures in searches),
            *((f"Right box, {kind}", figures.box_accuracy) for kind, figures in searches),
            ("Objects named, F1", self.naming.f1),
            ("Objects named, precision", self.naming.precision),
            ("Objects named, recall", self.naming.recall),
            ("Attribute accuracy", self.attribute_accuracy),
        ]
        return [(label, value) for label, value in rows if value is not None]
