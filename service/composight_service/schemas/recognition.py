"""What an image shows."""

from typing import Self

import numpy as np

from composight.recognition import recognizer as core
from composight.vocabulary.composition import Origin
from composight_service.schemas.base import Answer


def is_masked(feasibility: float, threshold: float) -> bool:
    # In float32, as the recognizer compares them.
    return bool(np.float32(feasibility) < np.float32(threshold))


class Prediction(Answer):
    label: str
    attributes: list[str]
    object: str
    score: float
    """What the list is sorted by."""
    probability: float
    feasibility: float
    """From -1 to 1."""
    origin: Origin
    masked: bool
    """Whether the model's own threshold removes it from the open world."""


class Confidence(Answer):
    name: str
    probability: float


class Recognition(Answer):
    model: str
    open_world: bool
    """True also where the model declares no compositions, and so has no closed world."""
    feasibility_threshold: float
    """The model's own, whatever `min_feasibility` was."""
    predictions: list[Prediction]
    attributes: list[Confidence]
    objects: list[Confidence]

    @classmethod
    def of(cls, recognition: core.Recognition, recognizer: core.Recognizer) -> Self:
        threshold = recognizer.model.manifest.feasibility_threshold
        return cls(
            model=recognition.model,
            open_world=recognition.open_world,
            feasibility_threshold=threshold,
            predictions=[
                Prediction(
                    label=each.label,
                    attributes=list(each.composition.attributes),
                    object=each.composition.object,
                    score=each.score,
                    probability=each.probability,
                    feasibility=each.feasibility,
                    origin=each.origin,
                    masked=is_masked(each.feasibility, threshold),
                )
                for each in recognition.predictions
            ],
            attributes=[Confidence.model_validate(each) for each in recognition.attributes],
            objects=[Confidence.model_validate(each) for each in recognition.objects],
        )
