"""How near a model's answers come to the labels of some photos."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from composight.vocabulary import Vocabulary
from composight.vocabulary.composition import Composition, Instance
from composight_index.curation.labels.label import is_scene


@dataclass(frozen=True, slots=True)
class Accuracy:
    """Of a model's open-world answers, from 0 to 1.

    `compositions` and `objects` are the mean F1 score of a photo, which is 1 or 0 for a photo of
    one object. `attributes` is the F1 score over all photos.
    """

    model: str
    compositions: float
    objects: float
    attributes: float


@dataclass(frozen=True, slots=True)
class Verdict:
    """What a photo's label says and what a model says. Two objects that are alike count once."""

    labelled: frozenset[Composition]
    named: frozenset[Composition]
    scene: bool

    def attributes(self, compositions: Iterable[Composition]) -> set[tuple[str, str | None]]:
        """In a scene, an attribute is right only on the right object."""
        return {
            (name, each.object if self.scene else None)
            for each in compositions
            for name in each.attributes
        }


def judge(
    label: Sequence[Instance], answer: Iterable[Composition], vocabulary: Vocabulary
) -> Verdict:
    labelled, scene = frozenset(each.composition for each in label), is_scene(label)
    named = (_as_far_as_known(each, labelled, vocabulary) if scene else each for each in answer)
    return Verdict(labelled, frozenset(named), scene)


def accuracy(model: str, verdicts: Sequence[Verdict]) -> Accuracy:
    photos = list(enumerate(verdicts))
    labelled = {(photo, name) for photo, each in photos for name in each.attributes(each.labelled)}
    named = {(photo, name) for photo, each in photos for name in each.attributes(each.named)}
    return Accuracy(
        model=model,
        compositions=fmean(_f1(each.labelled, each.named) for each in verdicts),
        objects=fmean(_f1(_objects(each.labelled), _objects(each.named)) for each in verdicts),
        attributes=_f1(labelled, named),
    )


def _as_far_as_known(
    named: Composition, labelled: Collection[Composition], vocabulary: Vocabulary
) -> Composition:
    """A label with no value from a `pick: one` group leaves it unknown, so no value is wrong."""
    if named in labelled:
        return named
    unknown = {
        value
        for each in labelled
        for group in vocabulary.attribute_groups.values()
        if each.object == named.object
        and group.pick == "one"
        and set(group.values).isdisjoint(each.attributes)
        for value in group.values
    }
    return Composition(tuple(a for a in named.attributes if a not in unknown), named.object)


def _objects(compositions: Iterable[Composition]) -> set[str]:
    return {each.object for each in compositions}


def _f1(wanted: Collection[Hashable], given: Collection[Hashable]) -> float:
    total = len(wanted) + len(given)
    return 2 * len({*wanted} & {*given}) / total if total else 1
