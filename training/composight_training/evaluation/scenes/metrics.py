"""How well any system searched scenes, and named their objects."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from composight.arrays import Bools, Floats, Ints
from composight.images.boxes import overlap
from composight_training.evaluation.retrieval import Search
from composight_training.evaluation.scenes.queries import SceneLabels, SceneQuery

LEAST_OVERLAP = 0.3
_RESAMPLES = 2000


@dataclass(frozen=True)
class Share:
    """A sum of parts over a sum of wholes, with one of each for every query or photo."""

    parts: Floats
    wholes: Floats

    @classmethod
    def of(cls, terms: Iterable[tuple[float, float]]) -> "Share":
        counted = np.array([term for term in terms if term[1]], np.float32).reshape(-1, 2)
        return cls(counted[:, 0], counted[:, 1])

    @property
    def percent(self) -> float | None:
        """None where there was nothing to count."""
        return 100 * float(self.parts.sum() / self.wholes.sum()) if self.wholes.size else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """The 95% bootstrap interval of `percent`."""
        if not (count := self.wholes.size):
            return None
        rng = np.random.default_rng(0)
        draws = (rng.integers(count, size=count) for _ in range(_RESAMPLES))
        shares = [self.parts[drawn].sum() / self.wholes[drawn].sum() for drawn in draws]
        low, high = 100 * np.percentile(shares, [2.5, 97.5])
        return float(low), float(high)


@dataclass(frozen=True)
class SceneSearch:
    """`rows` are the top photos, and `boxes` [top, phrases, 4] their matches.

    `placed` says, for each boxed phrase of each relevant photo, whether its match lay on it.
    """

    query: SceneQuery
    average_precision: float
    rows: Ints
    boxes: Floats
    placed: Bools

    @classmethod
    def of(
        cls, labels: SceneLabels, query: SceneQuery, scores: Floats, boxes: Floats
    ) -> "SceneSearch":
        """From every photo's score [N] and the boxes of its matches [N, phrases, 4]."""
        judged = np.flatnonzero(query.judged)
        ranking = Search.of(query.phrases[0], scores[judged], query.relevant[judged])
        placed = [
            overlap(box, truths).max() >= LEAST_OVERLAP
            for row in np.flatnonzero(query.relevant).tolist()
            for phrase, box in zip(query.phrases, boxes[row], strict=True)
            if (truths := labels.boxes(row, phrase))
        ]
        rows = judged[ranking.rows]
        return cls(query, ranking.average_precision, rows, boxes[rows], np.array(placed, bool))


def mean_average_precision(searches: Iterable[SceneSearch]) -> Share:
    return Share.of((each.average_precision, 1) for each in searches)


def box_accuracy(searches: Iterable[SceneSearch]) -> Share:
    return Share.of((int(each.placed.sum()), each.placed.size) for each in searches)


@dataclass(frozen=True)
class Naming:
    """Whether each of N photos is labelled with each of K objects, and was said to show it."""

    objects: tuple[str, ...]
    labelled: Bools
    named: Bools

    @classmethod
    def of(cls, labels: SceneLabels, answers: Sequence[Collection[str]]) -> "Naming":
        """Nobody looked for objects outside the labels' vocabulary, so those do not count."""
        objects = labels.vocabulary.objects
        truths = [{each.composition.object for each in photo} for photo in labels.photos]
        labelled, named = (
            np.array([[name in photo for name in objects] for photo in photos], bool)
            for photos in (truths, answers)
        )
        return cls(objects, labelled, named)

    def only(self, objects: Sequence[str]) -> "Naming":
        columns = [self.objects.index(name) for name in objects]
        return Naming(tuple(objects), self.labelled[:, columns], self.named[:, columns])

    @property
    def precision(self) -> Share:
        return self._right_among(self.named.sum(axis=1))

    @property
    def recall(self) -> Share:
        return self._right_among(self.labelled.sum(axis=1))

    @property
    def f1(self) -> Share:
        return self._right_among((self.named.sum(axis=1) + self.labelled.sum(axis=1)) / 2)

    def _right_among(self, wholes: Iterable[float]) -> Share:
        return Share.of(zip((self.named & self.labelled).sum(axis=1), wholes, strict=True))
