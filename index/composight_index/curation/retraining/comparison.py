"""Scores the current and the new model on the same held-out labels."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

from composight.progress import Progress
from composight.recognition.recognizer import Recognizer
from composight.vocabulary.composition import Composition
from composight_index.curation.labels.guesses import found, guess
from composight_index.curation.labels.label import is_scene
from composight_index.curation.retraining.examples import Example, Examples
from composight_index.curation.retraining.scoring import Accuracy, Verdict, accuracy, judge

_LISTED_DIFFERENCES = 24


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
    finished: datetime | None = None


def compare(examples: Examples, trial: Recognizer, new: str, on_progress: Progress) -> Comparison:
    """The `trial` model stands in for the `new` one, which has learnt the held-out labels too."""
    held_out, current = examples.held_out, examples.current
    before, after = [], []
    for done, example in enumerate(held_out):
        on_progress("Comparing the models", done, len(held_out))
        before.append(_verdict(current, example, current))
        after.append(_verdict(trial, example, current))
    differences = [
        Difference(
            id=example.id,
            label=_listed(old.labelled),
            current=_listed(old.named),
            new=_listed(other.named),
        )
        for example, old, other in zip(held_out, before, after, strict=True)
        if old != other
    ]
    return Comparison(
        trained_on=len(examples.training),
        held_out=len(held_out),
        current=accuracy(current.model.id, before),
        new=accuracy(new, after),
        differences=differences[:_LISTED_DIFFERENCES],
        notes=examples.notes,
        finished=datetime.now(UTC),
    )


def _verdict(recognizer: Recognizer, example: Example, current: Recognizer) -> Verdict:
    """In the open world, since the two models declare different compositions."""
    same_regions = recognizer.model.region_fingerprint == current.model.region_fingerprint
    if example.regions and same_regions and is_scene(example.instances):
        answer = [each.composition for each in found(recognizer, example.features, example.regions)]
    else:
        answer = [guess(recognizer, example.features)]
    return judge(example.instances, answer, current.vocabulary)


def _listed(compositions: Iterable[Composition]) -> str:
    ordered = sorted(compositions, key=lambda each: (each.object, each.label))
    return ", ".join(each.label for each in ordered) or "nothing"
