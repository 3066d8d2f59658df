"""Scores the current and the new model on the same held-out labels."""

from composight.composition import Composition
from composight.recognizer import Recognizer
from composight_service.schemas.images import quoted
from composight_service.schemas.training import Accuracy, Comparison, Difference
from composight_service.training.examples import Example, Examples
from composight_service.training.process import OnProgress

_LISTED_DIFFERENCES = 24


def compare(examples: Examples, new: Recognizer, on_progress: OnProgress) -> Comparison:
    held_out = examples.held_out
    before, after = [], []
    for done, example in enumerate(held_out):
        on_progress("Comparing the models", done, len(held_out))
        before.append(_answer(examples.current, example))
        after.append(_answer(new, example))
    differences = [
        Difference(
            id=example.id,
            thumbnail_url=f"/v1/thumbnails/{quoted(example.id)}",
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
