"""Which of a photo's answers is about which of its labelled objects."""

from collections.abc import Sequence
from dataclasses import dataclass

from composight.images.boxes import overlap
from composight.recognition.object_finder import Region
from composight.vocabulary.composition import Instance
from composight_training.evaluation.scenes.queries import includes


@dataclass(frozen=True, slots=True)
class Pair:
    """An object that was missed has no `answer`, and an answer too many no `label`."""

    label: Instance | None
    answer: Region | None

    @property
    def overlap(self) -> float | None:
        if self.label and self.label.box and self.answer:
            return float(overlap(self.label.box, self.answer.box))
        return None

    @property
    def correct(self) -> bool:
        return bool(
            self.label and self.answer and includes(self.answer.composition, self.label.composition)
        )


def pair_up(labels: Sequence[Instance], answers: Sequence[Region]) -> list[Pair]:
    """Each label in order, and then the answers left over.

    Among objects of one kind the closest boxes pair first, and without boxes those that agree.
    """
    possible = {
        (row, place): Pair(label, answer)
        for row, label in enumerate(labels)
        for place, answer in enumerate(answers)
        if label.composition.object == answer.composition.object
    }
    chosen: dict[int, int] = {}
    for (row, place), _ in sorted(possible.items(), key=lambda each: _distance(each[1])):
        if row not in chosen and place not in chosen.values():
            chosen[row] = place
    return [
        *(
            Pair(label, answers[chosen[row]] if row in chosen else None)
            for row, label in enumerate(labels)
        ),
        *(Pair(None, each) for place, each in enumerate(answers) if place not in chosen.values()),
    ]


def _distance(pair: Pair) -> tuple[float, bool]:
    return -(pair.overlap or 0), not pair.correct
