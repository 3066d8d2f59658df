"""The searches that a set of scenes can judge, and the photos that are right for each."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from composight.arrays import Bools
from composight.images.boxes import Box
from composight.vocabulary import Vocabulary
from composight.vocabulary.composition import Composition, Instance

Phrases = tuple[Composition, ...]
QueryKind = Literal["object", "phrase", "two_phrases"]

LEAST_PHOTOS: dict[QueryKind, int] = {"object": 3, "phrase": 4, "two_phrases": 3}
MAX_QUERIES = 1000
"""Of each kind, the commonest. Pairs of phrases grow with the square of the vocabulary."""


@dataclass(frozen=True)
class SceneQuery:
    """`judged` [N] is false where the labels cannot tell whether a photo is `relevant` [N]."""

    phrases: Phrases
    relevant: Bools
    judged: Bools

    @property
    def text(self) -> str:
        return " and ".join(phrase.label for phrase in self.phrases)


class SceneLabels:
    """The objects of N photos, in the words of `vocabulary`."""

    def __init__(self, photos: Iterable[Sequence[Instance]], vocabulary: Vocabulary) -> None:
        self.photos = list(photos)
        self.vocabulary = vocabulary
        self._required = {
            name: frozenset(group.values)
            for group in vocabulary.attribute_groups.values()
            if group.pick == "one"
            for name in group.values
        }
        self._by_object: dict[str, list[tuple[int, Composition]]] = defaultdict(list)
        for row, photo in enumerate(self.photos):
            for each in photo:
                self._by_object[each.composition.object].append((row, each.composition))

    def queries(self, kind: QueryKind) -> list[SceneQuery]:
        """Those that enough photos answer, the commonest first."""
        counts = Counter(each for photo in self.photos for each in _answered(photo, kind))
        common = [each for each, count in counts.items() if count >= LEAST_PHOTOS[kind]]
        common.sort(key=lambda each: (-counts[each], [phrase.label for phrase in each]))
        return [self._query(each) for each in common[:MAX_QUERIES]]

    def boxes(self, row: int, phrase: Composition) -> list[Box]:
        """Where a photo shows the phrase, as far as its labels say."""
        return [e.box for e in self.photos[row] if e.box and includes(e.composition, phrase)]

    def _query(self, phrases: Phrases) -> SceneQuery:
        shown, unclear = np.zeros((2, len(phrases), len(self.photos)), bool)
        for place, phrase in enumerate(phrases):
            groups = [self._required[name] for name in phrase.attributes if name in self._required]
            for row, label in self._by_object[phrase.object]:
                shown[place, row] |= includes(label, phrase)
                unclear[place, row] |= any(each.isdisjoint(label.attributes) for each in groups)
        every = np.logical_and.reduce
        return SceneQuery(phrases, every(shown), every(shown | ~unclear))


def includes(label: Composition, phrase: Composition) -> bool:
    return label.object == phrase.object and set(phrase.attributes) <= set(label.attributes)


def _answered(photo: Sequence[Instance], kind: QueryKind) -> set[Phrases]:
    labels = [each.composition for each in photo]
    if kind == "object":
        return {(Composition((), each.object),) for each in labels}
    phrases = {Composition((name,), each.object) for each in labels for name in each.attributes}
    if kind == "phrase":
        return {(each,) for each in phrases}
    # Only where both words differ can a search get the words right and the binding wrong.
    return {
        (one, other)
        for one, other in combinations(sorted(phrases, key=lambda each: each.label), 2)
        if one.object != other.object and one.attributes != other.attributes
    }
