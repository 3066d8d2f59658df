"""All that a model did with a split's scenes, and the figures that sum it up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from composight.model import Model
from composight.model.sessions import Device
from composight.progress import Progress
from composight.vocabulary import AttributeGroup, Vocabulary
from composight.vocabulary.composition import Composition
from composight_training.datasets import Dataset
from composight_training.evaluation.scenes.answers import Answers
from composight_training.evaluation.scenes.figures import (
    QUERY_KINDS,
    NamingFigures,
    SceneEvaluation,
    SearchFigures,
)
from composight_training.evaluation.scenes.metrics import (
    Naming,
    SceneSearch,
    Share,
    box_accuracy,
    mean_average_precision,
)
from composight_training.evaluation.scenes.pairing import Pair, pair_up
from composight_training.evaluation.scenes.queries import (
    LEAST_PHOTOS,
    QueryKind,
    SceneLabels,
    SceneQuery,
)
from composight_training.evaluation.trial import translate, unknown_words

_WORDS_SHOWN = 10


@dataclass(frozen=True)
class SceneOutcome:
    """`threshold` is None in the closed world. `pairs` has a list for each of `paths`."""

    model: Model
    root: Path
    split: str
    threshold: float | None
    paths: list[Path]
    labels: SceneLabels
    pairs: list[list[Pair]]
    searches: dict[QueryKind, list[SceneSearch]]

    @classmethod
    def of(
        cls,
        model: Model,
        dataset: Dataset,
        split: str,
        threshold: float | None,
        device: Device = "auto",
        on_progress: Progress | None = None,
    ) -> "SceneOutcome":
        paths, labels = list(dataset.photos(split)), _in_words_of(model, dataset, split)
        answers = Answers(model, paths, device, on_progress)
        pairs = []
        for row, photo in enumerate(labels.photos):
            found = answers.objects(row, threshold)
            judged = [e for e in found if e.composition.object in labels.vocabulary.object_ids]
            pairs.append(pair_up(photo, judged))
            if on_progress:
                on_progress("Finding objects", row + 1, len(paths))
        queries = [(kind, query) for kind in QUERY_KINDS for query in labels.queries(kind)]
        searches: dict[QueryKind, list[SceneSearch]] = {kind: [] for kind in QUERY_KINDS}
        for done, (kind, query) in enumerate(queries, 1):
            searches[kind].append(_search(model, answers, labels, query))
            if on_progress:
                on_progress("Searching", done, len(queries))
        return cls(model, dataset.root, split, threshold, paths, labels, pairs, searches)

    def figures(self, notes: Sequence[str] = ()) -> SceneEvaluation:
        named = [{e.answer.composition.object for e in photo if e.answer} for photo in self.pairs]
        naming = Naming.of(self.labels, named)
        attributes = Share.of(
            (name in pair.answer.composition.attributes, 1)
            for photo in self.pairs
            for pair in photo
            if pair.label and pair.answer
            for name in pair.label.composition.attributes
        )
        return SceneEvaluation(
            model=self.model.id,
            split=self.split,
            regions=self.model.regions is not None,
            open_world=self.threshold is not None,
            min_feasibility=self.threshold,
            images=len(self.paths),
            instances=sum(map(len, self.labels.photos)),
            search={kind: _search_figures(each) for kind, each in self.searches.items()},
            naming=_naming_figures(naming),
            attribute_accuracy=attributes.percent,
            objects={
                name: figures
                for name in naming.objects
                if (figures := _naming_figures(naming.only([name]))).f1 is not None
            },
            notes=(*notes, *self._notes()),
        )

    def _notes(self) -> list[str]:
        notes = []
        if self.model.regions is None:
            notes.append(
                f"Model {self.model.id} has no regions, so it was scored on whole photos: it names "
                "one object in each, and its box is the whole photo. To get regions, train on "
                "scenes or run `composight add-regions`."
            )
        labels = (each.composition for photo in self.labels.photos for each in photo)
        lacking = [
            words for each in labels if (words := unknown_words(each, self.model.vocabulary))
        ]
        if words := sorted({word for each in lacking for word in each}):
            notes.append(
                f"{len(lacking)} objects have a word that the model lacks, and count as wrong, as "
                f"do searches for it: {', '.join(words[:_WORDS_SHOWN])}"
                f"{' and more' if len(words) > _WORDS_SHOWN else ''}."
            )
        if not any(self.searches.values()):
            notes.append(
                f"No object is in {LEAST_PHOTOS['object']} photos of the {self.split} split, so no "
                "search was scored."
            )
        return notes


def _in_words_of(model: Model, dataset: Dataset, split: str) -> SceneLabels:
    """The model's aliases may give several of the data set's words one name."""
    words = dataset.vocabulary
    bare = translate([Composition((), name) for name in words.objects], model.vocabulary)
    single = [Composition((name,), words.objects[0]) for name in words.attributes]
    names = dict(zip(words.attributes, translate(single, model.vocabulary), strict=True))
    homes = {
        names[name].attributes[0]: home
        for home, group in words.attribute_groups.items()
        for name in group.values
    }
    vocabulary = Vocabulary(
        attribute_groups={
            home: AttributeGroup(
                pick=group.pick, values=tuple(n for n in homes if homes[n] == home)
            )
            for home, group in words.attribute_groups.items()
        },
        object_groups={"objects": tuple(dict.fromkeys(each.object for each in bare))},
    )
    own = dict(zip(dataset.declared, translate(dataset.declared, model.vocabulary), strict=True))
    photos = (
        [replace(each, composition=own[each.composition]) for each in photo]
        for photo in dataset.photos(split).values()
    )
    return SceneLabels(photos, vocabulary)


def _search(model: Model, answers: Answers, labels: SceneLabels, query: SceneQuery) -> SceneSearch:
    if not any(unknown_words(phrase, model.vocabulary) for phrase in query.phrases):
        return SceneSearch.of(labels, query, *answers.search(query.phrases))
    count = len(labels.photos)
    nowhere = np.zeros((count, len(query.phrases), 4), np.float32)
    missed = SceneSearch.of(labels, query, np.zeros(count, np.float32), nowhere)
    return replace(missed, average_precision=0.0, rows=missed.rows[:0], boxes=missed.boxes[:0])


def _search_figures(searches: Sequence[SceneSearch]) -> SearchFigures:
    precision = mean_average_precision(searches)
    return SearchFigures(
        queries=len(searches),
        map=precision.percent,
        map_interval=precision.interval,
        box_accuracy=box_accuracy(searches).percent,
    )


def _naming_figures(naming: Naming) -> NamingFigures:
    return NamingFigures(
        images=int(naming.labelled.any(axis=1).sum()),
        precision=naming.precision.percent,
        recall=naming.recall.percent,
        f1=naming.f1.percent,
    )
