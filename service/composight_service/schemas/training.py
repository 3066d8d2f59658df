"""Training from the gallery's labels, and how the new model compares with the current one."""

from dataclasses import asdict
from datetime import datetime
from typing import Literal, Self

from composight_index.curation.retraining import comparison as retraining
from composight_service.middleware.prefix import Url
from composight_service.middleware.redaction import Redacted
from composight_service.runtime.tasks import Task
from composight_service.schemas.base import Answer
from composight_service.schemas.images import quoted


class Accuracy(Answer):
    """Of a model's open-world answer for each held-out image, from 0 to 1.

    An image whose label has several objects or a box scores the F1 of the objects found in it.
    """

    model: str
    compositions: float
    """The share whose object and attributes are all right."""
    objects: float
    attributes: float
    """The F1 score over all attributes."""


class Difference(Answer):
    """A held-out image that the two models answer differently. Commas part several objects."""

    id: str
    thumbnail_url: Url
    label: str
    current: str
    new: str


class Comparison(Answer):
    trained_on: int
    held_out: int
    """How many confirmed labels were set aside to compare on."""
    current: Accuracy
    """The model that was in use when the training began."""
    new: Accuracy
    """Pass its `model` to POST /v1/model/switch to use it."""
    differences: list[Difference]
    """The first 24."""
    notes: list[Redacted]
    finished: datetime | None = None

    @classmethod
    def of(cls, comparison: retraining.Comparison) -> Self:
        fields = asdict(comparison)
        for each in fields["differences"]:
            each["thumbnail_url"] = f"/v1/thumbnails/{quoted(each['id'])}"
        return cls.model_validate(fields)


class TrainingTask(Answer):
    state: Literal["running", "done", "failed", "cancelled"]
    stage: Redacted
    done: int
    total: int
    error: Redacted | None
    progress: float = 0
    """An estimate for the whole training, from 0 to 1. `done` and `total` are the stage's."""

    @classmethod
    def of(cls, task: Task, progress: float) -> Self:
        status = task.status
        cancelled = status.state == "failed" and task.stopping.is_set()
        ending = {"state": "cancelled", "error": None} if cancelled else {}
        share = 1 if status.state == "done" else progress
        return cls.model_validate(asdict(status) | ending | {"progress": share})


class Training(Answer):
    available: bool
    """Always true: training needs no extra."""
    confirmed: int
    min_labels: int
    """The fewest confirmed labels that training takes."""
    task: TrainingTask | None
    """The latest training that this server was asked for."""
    comparison: Comparison | None
    """From the latest training that finished."""
    unfinished: datetime | None = None
    """When a later training began, if that is under way, failed or was stopped."""
