"""What an image shows."""

from typing import Self

import numpy as np

from composight.recognition import object_finder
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
    """The chance that it is right, counting the answers that the list or the vocabulary lacks."""
    feasibility: float
    """From -1 to 1."""
    origin: Origin
    masked: bool
    """Whether the model's own threshold removes it from the open world."""

    @classmethod
    def of(cls, prediction: core.Prediction, threshold: float) -> Self:
        return cls(
            label=prediction.label,
            attributes=list(prediction.composition.attributes),
            object=prediction.composition.object,
            score=prediction.score,
            probability=prediction.probability,
            feasibility=prediction.feasibility,
            origin=prediction.origin,
            masked=is_masked(prediction.feasibility, threshold),
        )


class Confidence(Answer):
    name: str
    probability: float


class Region(Answer):
    """One object of a photo."""

    label: str
    attributes: list[str]
    object: str
    probability: float
    box: list[float]
    """Left, top, right and bottom, as fractions of the upright photo."""

    @classmethod
    def of(cls, region: object_finder.Region) -> Self:
        return cls(
            label=region.label,
            attributes=list(region.composition.attributes),
            object=region.composition.object,
            probability=min(region.probability, 1),
            box=list(region.box),
        )


class Regions(Answer):
    regions: list[Region]
    """Best first. A model without regions gives the whole photo as the one object."""


class Recognition(Answer):
    model: str
    open_world: bool
    """True also where the model declares no compositions, and so has no closed world."""
    feasibility_threshold: float
    """The model's own, whatever `min_feasibility` was."""
    predictions: list[Prediction]
    outside: Prediction | None = None
    """In the closed world: the best answer of all, if that is not on the list."""
    none: float = 0
    """The chance that the photo shows none of the vocabulary's objects."""
    attributes: list[Confidence]
    objects: list[Confidence]
    regions: list[Region] | None = None
    """With `regions=true`: each object of the photo, best first."""

    @classmethod
    def of(cls, recognition: core.Recognition, recognizer: core.Recognizer) -> Self:
        threshold = recognizer.model.manifest.feasibility_threshold
        return cls(
            model=recognition.model,
            open_world=recognition.open_world,
            feasibility_threshold=threshold,
            predictions=[Prediction.of(each, threshold) for each in recognition.predictions],
            outside=recognition.outside and Prediction.of(recognition.outside, threshold),
            none=recognition.none,
            attributes=[Confidence.model_validate(each) for each in recognition.attributes],
            objects=[Confidence.model_validate(each) for each in recognition.objects],
            regions=None
            if recognition.regions is None
            else list(map(Region.of, recognition.regions)),
        )


class Embedding(Answer):
    vector: list[float]
    """Of unit length, so that the inner product of two is their cosine."""
    fingerprint: str
    """Vectors can be compared only if this is the same."""
