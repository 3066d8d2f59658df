"""Labels of the gallery's images, and the images that wait for one."""

from datetime import datetime
from typing import Annotated, Self

from pydantic import Field, model_validator
from pydantic_core import PydanticCustomError

import composight_index as index
from composight.images.boxes import check_box
from composight.vocabulary import composition as core
from composight_index.curation.labels import MAX_INSTANCES
from composight_service.middleware.prefix import Url
from composight_service.schemas.base import Answer, Body, Name, Names
from composight_service.schemas.images import Image, quoted
from composight_service.schemas.recognition import Region
from composight_service.schemas.vocabulary import CompositionWords


class NewInstance(CompositionWords):
    box: list[float] | None = None
    """Left, top, right and bottom, as fractions of the upright photo."""

    def to_core(self) -> core.Instance:
        box = None if self.box is None else check_box(self.box)
        return core.Instance(core.Composition(tuple(self.attributes), self.object), box)


class NewLabel(Body):
    """Either `object` with its `attributes`, or `instances`."""

    attributes: Names = Field(default_factory=list)
    object: Name | None = None
    """Sets the first object. The label keeps its boxes and its other objects."""
    instances: (
        Annotated[list[NewInstance], Field(min_length=1, max_length=MAX_INSTANCES)] | None
    ) = None
    """Every object of the photo, in place of all that the label held."""
    confirmed: bool = True
    """Whether a person chose it. Only confirmed labels train."""
    reviewed: bool = False
    """Whether it was checked a second time, which also confirms it."""
    if_version: Name | None = None
    """The `version` of the label to replace, or `none` for no label. Any other gives a 409."""
    if_sha256: Name | None = None
    """The `sha256` of the photo that was looked at. Any other gives a 409."""

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if (self.object is None) == (self.instances is None) or (
            self.instances and self.attributes
        ):
            raise PydanticCustomError(
                "label_form", "Give either `object` with its `attributes`, or `instances`"
            )
        return self


class Instance(Answer):
    """One labelled object of a photo."""

    label: str
    attributes: list[str]
    object: str
    box: list[float] | None
    """Left, top, right and bottom, as fractions of the upright photo."""

    @classmethod
    def of(cls, instance: core.Instance) -> Self:
        return cls(
            label=instance.composition.label,
            attributes=list(instance.composition.attributes),
            object=instance.composition.object,
            box=list(instance.box) if instance.box else None,
        )


class Label(Answer):
    """`label`, `attributes` and `object` are those of the first of its `instances`."""

    id: str
    """The image's."""
    thumbnail_url: Url
    label: str
    attributes: list[str]
    object: str
    instances: list[Instance]
    confirmed: bool
    reviewed: bool
    updated: datetime
    version: str = ""
    """Changes whenever the label does. Pass it as `if_version`."""

    @classmethod
    def of(cls, label: index.Label) -> Self:
        return cls(
            id=label.id,
            thumbnail_url=f"/v1/thumbnails/{quoted(label.id)}",
            label=label.composition.label,
            attributes=list(label.composition.attributes),
            object=label.composition.object,
            instances=[Instance.of(each) for each in label.instances],
            confirmed=label.confirmed,
            reviewed=label.reviewed,
            updated=label.updated,
            version=label.version,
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
    """For the whole photo."""
    certainty: float
    """The probability that the model has the object and all its attributes right."""
    label: Label | None
    """In the queue, one that nobody has confirmed yet."""
    regions: list[Region]
    """The objects found in the photo, best first. Empty for a model without regions."""
    single: bool
    """Whether the model takes the photo to be of one object, whatever else is in sight."""

    @classmethod
    def of(cls, task: index.LabelTask) -> Self:
        return cls(
            image=Image.of(task.image),
            guess=Guess.model_validate(task.guess),
            certainty=task.certainty,
            label=Label.of(task.label) if task.label else None,
            regions=[Region.of(each) for each in task.regions],
            single=task.single,
        )


class LabelQueue(Answer):
    tasks: list[LabelTask]
    counts: LabelCounts


class LabelDefaults(Answer):
    attributes: list[str]
    """Commonest first."""


class SkippedLabel(Answer):
    id: str
    """The image as the table names it."""
    message: str


class LabelImport(Answer):
    labelled: int
    guesses: int
    """Stored unconfirmed, since the column `confirmed` was false."""
    unchanged: int
    failures: list[SkippedLabel]
    notes: list[str]
    """Which columns were read."""
