"""Scores the current and the new model on the same held-out labels."""

from dataclasses import dataclass

from composight.progress import Progress
from composight.recognition.recognizer import Recognizer
from composight.vocabulary.composition import Composition
from composight_index.curation.retraining.examples import Example, Examples

_LISTED_DIFFERENCES = 24


@dataclass(frozen=True, slots=True)
class Accuracy:
    """Of a model's best open-world answers, from 0 to 1. `attributes` is their F1 score."""

    model: str
    compositions: float
    objects: float
    attributes: float


@dataclass(frozen=True, slots=True)
class Difference:
    """A held-out image that the two models answer differently."""

    id: str
    label: str
    current: str
    new: str


@dataclass(frozen=True, slots=True)
class Comparison:
    trained_on: int
    held_out: int
    current: Accuracy
    new: Accuracy
    differences: list[Difference]
    notes: list[str]


def compare(examples: Examples, new: Recognizer, on_progress: Progress) -> Comparison:
    held_out = examples.held_out
    before, after = [], []
    for done, example in enumerate(held_out):
        on_progress("Comparing the models", done, len(held_out))
        before.append(_answer(examples.current, example))
        after.append(_answer(new, example))
    differences = [
        Difference(
            id=example.id,
            label=example.composition.label,
            current=old.label,
            new=other.label,
        )
        for example, old, other in zip(held_out, before, after, strict=True)
        if old != other
    ]
    return Comparison(
        trained_on=len(examples.training),
        held_out=len(held_out),
        current=_accuracy(examples.current, before, held_out),
        new=_accuracy(new, after, held_out),
        differences=differences[:_LISTED_DIFFERENCES],
        notes=examples.notes,
    )


def _answer(recognizer: Recognizer, example: Example) -> Composition:
    """In the open world, since the two models declare different compositions."""
    found = recognizer.recognize_features(example.features, top_k=1, open_world=True)
    if not found.predictions:  # The mask can rule out everything.
        return Composition((), found.objects[0].name)
    return found.predictions[0].composition


def _accuracy(recognizer: Recognizer, answers: list[Composition], on: list[Example]) -> Accuracy:
    pairs = [(answer, example.composition) for answer, example in zip(answers, on, strict=True)]
    named = sum(len(answer.attributes) + len(label.attributes) for answer, label in pairs)
    shared = sum(len({*answer.attributes} & {*label.attributes}) for answer, label in pairs)
    return Accuracy(
        model=recognizer.model.id,
        compositions=sum(answer == label for answer, label in pairs) / len(pairs),
        objects=sum(answer.object == label.object for answer, label in pairs) / len(pairs),
        attributes=2 * shared / named if named else 1,
    )
