"""Labels of the gallery's images, and the images that wait for one."""

from datetime import datetime
from typing import Self

import composight_index as index
from composight_service.middleware.prefix import Url
from composight_service.schemas.base import Answer
from composight_service.schemas.images import Image, quoted
from composight_service.schemas.vocabulary import CompositionWords


class NewLabel(CompositionWords):
    confirmed: bool = True
    """Whether a person chose it. Only confirmed labels train."""
    reviewed: bool = False
    """Whether it was checked a second time, which also confirms it."""


class Label(Answer):
    id: str
    """The image's."""
    thumbnail_url: Url
    label: str
    attributes: list[str]
    object: str
    confirmed: bool
    reviewed: bool
    updated: datetime

    @classmethod
    def of(cls, label: index.Label) -> Self:
        return cls(
            id=label.id,
            thumbnail_url=f"/v1/thumbnails/{quoted(label.id)}",
            label=label.composition.label,
            attributes=list(label.composition.attributes),
            object=label.composition.object,
            confirmed=label.confirmed,
            reviewed=label.reviewed,
            updated=label.updated,
        )


class LabelCounts(Answer):
    """Over the whole gallery."""

    images: int
    labelled: int
    confirmed: int
    reviewed: int


class LabelPage(Answer):
    labels: list[Label]
    next: str | None
    """Pass it as `after` for the next page; null on the last."""
    counts: LabelCounts


class Guess(Answer):
    label: str
    attributes: list[str]
    object: str


class LabelTask(Answer):
    image: Image
    guess: Guess
    certainty: float
    """The probability that the model has the object and all its attributes right."""
    label: Label | None
    """One that nobody has confirmed yet."""

    @classmethod
    def of(cls, task: index.LabelTask) -> Self:
        return cls(
            image=Image.of(task.image),
            guess=Guess.model_validate(task.guess),
            certainty=task.certainty,
            label=Label.of(task.label) if task.label else None,
        )


class LabelQueue(Answer):
    tasks: list[LabelTask]
    counts: LabelCounts


class LabelDefaults(Answer):
    attributes: list[str]
    """Commonest first."""
