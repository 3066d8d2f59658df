"""All that a model did in a trial, image by image, and the figures that sum it up."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from composight.progress import Progress
from composight.vocabulary.composition import Composition
from composight_training.evaluation.figures import Evaluation
from composight_training.evaluation.overlap import hard_and_soft, overall, word_accuracies
from composight_training.evaluation.recognition import (
    TOP_K,
    Recognised,
    in_closed_world,
    in_open_world,
)
from composight_training.evaluation.retrieval import Search, Searcher, retrieval_figures
from composight_training.evaluation.trial import Trial, unknown_words
from composight_training.metrics.curve import Curve


@dataclass(frozen=True)
class Outcome:
    """`threshold` is None in the closed world. `searches` are by origin: seen and unseen."""

    trial: Trial
    threshold: float | None
    recognised: Recognised
    served: Recognised | None
    searches: dict[str, list[Search]]

    @classmethod
    def of(
        cls,
        trial: Trial,
        threshold: float | None,
        on_progress: Progress | None = None,
    ) -> "Outcome":
        model = trial.model
        served: Recognised | None
        if threshold is None:
            recognised = in_closed_world(trial, trial.closed_world)
            serves_closed = model.declared and not model.manifest.open_world
            served = in_closed_world(trial, model.declared) if serves_closed else None
        else:
            recognised = served = in_open_world(trial, threshold, on_progress)
        searcher = Searcher(trial)
        queries = [q for q in dict.fromkeys(trial.truths) if not unknown_words(q, model.vocabulary)]
        searches: dict[str, list[Search]] = {"seen": [], "unseen": []}
        for done, query in enumerate(queries, 1):
            searches["seen" if query in trial.seen else "unseen"].append(searcher.search(query))
            if on_progress:
                on_progress("Searching", done, len(queries))
        return cls(trial, threshold, recognised, served, searches)

    def figures(self, notes: Sequence[str] = ()) -> Evaluation:
        trial, standings = self.trial, self.recognised.standings
        pairs = list(zip(trial.truths, self.recognised.answers, strict=True))
        sweeps = {k: Curve(standings, k).sweep() for k in TOP_K}
        hard, soft = 100 * np.mean([hard_and_soft(*pair) for pair in pairs], axis=0)
        attributes = word_accuracies(
            (name, answer is not None and name in answer.attributes)
            for truth, answer in pairs
            for name in truth.attributes
        )
        objects = word_accuracies(
            (truth.object, answer is not None and answer.object == truth.object)
            for truth, answer in pairs
        )
        served = self.served and list(zip(trial.truths, self.served.answers, strict=True))
        return Evaluation(
            model=trial.model.id,
            split=trial.split,
            open_world=self.threshold is not None,
            min_feasibility=self.threshold,
            bias=self.recognised.bias,
            images=len(pairs),
            candidates=self.recognised.candidates,
            **vars(sweeps[1]),
            top_k=sweeps,
            hard=hard,
            soft=soft,
            accuracy=_exact_match(pairs),
            seen_accuracy=_exact_match([pair for pair in pairs if pair[0] in trial.seen]),
            unseen_accuracy=_exact_match([pair for pair in pairs if pair[0] not in trial.seen]),
            served_accuracy=_exact_match(served) if served else None,
            attribute_accuracy=overall(attributes),
            object_accuracy=overall(objects),
            attributes=attributes,
            objects=objects,
            retrieval={origin: retrieval_figures(each) for origin, each in self.searches.items()},
            notes=(*notes, *self._notes()),
        )

    def _notes(self) -> list[str]:
        trial, standings = self.trial, self.recognised.standings
        notes = []
        lacking = [unknown_words(truth, trial.model.vocabulary) for truth in trial.truths]
        if unknown := sum(map(bool, lacking)):
            words = sorted({word for words in lacking for word in words})
            notes.append(
                f"{unknown} images have a word that the model lacks, and count as wrong: "
                f"{', '.join(words[:10])}{' and more' if len(words) > 10 else ''}."
            )
        if outside := int((standings.truth < 0).sum()) - unknown:
            notes.append(
                f"{outside} images count as wrong because their composition is masked, breaks a "
                "rule of the vocabulary or was not reached by the search."
            )
        if standings.truth_seen.all() or not standings.truth_seen.any():
            side = "unseen" if standings.truth_seen.all() else "seen"
            notes.append(
                f"The {trial.split} split has no {side} images, so AUC, the harmonic mean and "
                f"{side} accuracy are undefined and shown as 0. Read exact match instead."
            )
        return notes


def _exact_match(pairs: Sequence[tuple[Composition, Composition | None]]) -> float:
    return 100 * sum(truth == answer for truth, answer in pairs) / max(len(pairs), 1)
