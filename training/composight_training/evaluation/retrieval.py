"""Searches of a trial's images, ranked as the server ranks them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from composight.arrays import Bools, Floats, Ints
from composight.recognition.recognizer import Recognizer
from composight.search.query import Query
from composight.vocabulary.composition import Composition
from composight_training.evaluation.figures import RetrievalFigures
from composight_training.evaluation.trial import Trial

TOP = 5


@dataclass(frozen=True)
class Search:
    """`rows` are the top images, `hits` says which are relevant, and `relevant` counts all such."""

    query: Composition
    rows: Ints
    hits: Bools
    relevant: int
    average_precision: float

    @classmethod
    def of(cls, query: Composition, scores: Floats, relevant: Bools) -> "Search":
        order = np.argsort(-scores, kind="stable")
        ranks = np.flatnonzero(relevant[order]) + 1
        precision = (np.arange(1, len(ranks) + 1) / ranks).sum() / max(len(ranks), 1)
        return cls(query, order[:TOP].copy(), relevant[order[:TOP]], len(ranks), float(precision))


class Searcher:
    """An image is relevant if it has the query's object and all of its attributes."""

    def __init__(self, trial: Trial) -> None:
        self._trial = trial
        self._recognizer = Recognizer(trial.model, device="cpu")
        self._rows: dict[str, list[int]] = defaultdict(list)
        for row, truth in enumerate(trial.truths):
            self._rows[truth.object].append(row)

    def relevant(self, query: Composition) -> Bools:
        wanted, truths = set(query.attributes), self._trial.truths
        relevant = np.zeros(len(truths), bool)
        for row in self._rows[query.object]:
            relevant[row] = wanted.issubset(truths[row].attributes)
        return relevant

    def search(self, query: Composition) -> Search:
        plan = self._recognizer.plan(Query(query.attributes, query.object))
        return Search.of(query, self._trial.vectors @ plan.vector, self.relevant(query))


def retrieval_figures(searches: Sequence[Search]) -> RetrievalFigures:
    if not searches:
        return RetrievalFigures(queries=0, map=None, precision_at_5=None)
    return RetrievalFigures(
        queries=len(searches),
        map=100 * fmean(each.average_precision for each in searches),
        precision_at_5=100 * fmean(each.hits.sum() / TOP for each in searches),
    )
