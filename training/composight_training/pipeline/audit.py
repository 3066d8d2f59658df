"""Finds the labels that their photos most contradict."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from composight.arrays import Floats, Ints
from composight.errors import DatasetError
from composight.model import Model
from composight.model.factorisation import Factorisation, compose
from composight.model.probability import logsumexp
from composight.model.sessions import Device
from composight.progress import Progress
from composight.vocabulary.composition import Composition
from composight_training.backbones import DEFAULT_BACKBONE, Backbone
from composight_training.datasets import Dataset, read_dataset, usable_samples
from composight_training.datasets.cooccurrence import membership
from composight_training.datasets.training_data import TrainingData
from composight_training.datasets.worlds import CompositionIds
from composight_training.engine.run import Run
from composight_training.evaluation.trial import translate, unknown_words
from composight_training.methods.default.selection import Labelled, teach
from composight_training.methods.default.text_prior import prior_heads

_FOLDS = 4
_CHUNK = 1024
_DOUBTFUL = 0.5

# Some of the images' rows, their joint vectors [N, D], and every label's vector [C, D].
_Judgement = tuple[Ints, Floats, Floats]


@dataclass(frozen=True, slots=True)
class Suspect:
    """`probability` is that of the label's least likely word."""

    image: Path
    row: int
    label: Composition
    suggestion: Composition
    probability: float


def audit(
    dataset_path: str | os.PathLike[str],
    *,
    model: str | os.PathLike[str] | None = None,
    backbone: str | os.PathLike[str] = DEFAULT_BACKBONE,
    limit: int = 50,
    device: Device = "auto",
    on_progress: Progress | None = None,
) -> list[Suspect]:
    """The most doubtful labels of all splits, worst first.

    Without `model`, each photo is judged by heads that learned from the other photos' labels only,
    since a model tends to agree with what it was trained on.
    """
    judge = None if model is None else Model.load(model, device)
    dataset = read_dataset(dataset_path)
    samples, _ = usable_samples(dataset, dataset.samples, on_progress)
    if len(samples) < 2:
        raise DatasetError(f"{dataset.root} has fewer than two readable images to compare.")
    dataset = replace(dataset, samples=tuple(samples), listed={})
    labels = list(dict.fromkeys(sample.composition for sample in samples))
    images = [sample.image for sample in samples]
    if judge:
        vectors = judge.compose(_in_words_of(judge, labels))
        features = Backbone.from_model(judge.path, device).features(images, on_progress)
        joint = judge.joint(judge.image_vectors(features)) / judge.manifest.softmax.temperature
        judgements = iter([(np.arange(len(samples)), joint, vectors)])
    else:
        extractor = Backbone.prepare(backbone, device=device, on_progress=on_progress)
        data = TrainingData(dataset, extractor.features(images, on_progress))
        judgements = _cross_validated(data, labels, extractor, on_progress)
    suspects = [each for judgement in judgements for each in _suspects(dataset, labels, *judgement)]
    return sorted(suspects, key=lambda suspect: suspect.probability)[:limit]


def _in_words_of(model: Model, labels: Sequence[Composition]) -> list[Composition]:
    translated = translate(labels, model.vocabulary)
    for label in translated:
        if unknown := unknown_words(label, model.vocabulary):
            raise DatasetError(
                f"Model {model.id} does not know {unknown[0]!r}, so it cannot judge these labels. "
                "Audit without a model."
            )
    return translated


def _cross_validated(
    data: TrainingData,
    labels: Sequence[Composition],
    backbone: Backbone,
    on_progress: Progress | None,
) -> Iterator[_Judgement]:
    vocabulary, samples = data.vocabulary, data.dataset.samples
    prior = prior_heads(vocabulary, (), backbone, on_progress)
    words = membership(CompositionIds.of([s.composition for s in samples], vocabulary), vocabulary)
    possible = vocabulary.applicable().T
    folds = np.random.default_rng(0).permutation(len(samples)) % _FOLDS
    for fold in np.unique(folds).tolist():
        rows, others = np.flatnonzero(folds == fold), folds != fold
        none = np.zeros(others.sum(), bool)  # With nothing to judge by, the usual settings stand.
        labelled = Labelled(data.features[others], words[others], val=none, fresh=none)
        heads = teach(prior, labelled, backbone.recipe.blocks, Run()).heads
        attributes, objects = heads.logits(data.features[rows])
        factors = Factorisation(vocabulary, heads.pair_biases, possible, data.max_attributes)
        joint = factors.joint(attributes, objects - logsumexp(objects), possible)[0]
        if on_progress:
            on_progress("Comparing the labels", fold + 1, folds.max() + 1)
        yield rows, joint, compose(heads.pair_biases, *vocabulary.encode(labels))


def _suspects(
    dataset: Dataset, labels: Sequence[Composition], rows: Ints, joint: Floats, vectors: Floats
) -> Iterator[Suspect]:
    words = membership(CompositionIds.of(labels, dataset.vocabulary), dataset.vocabulary)
    own_words = dict(zip(labels, words > 0, strict=True))
    for start in range(0, len(rows), _CHUNK):
        scores = joint[start : start + _CHUNK] @ vectors.T
        shares = np.exp(scores - logsumexp(scores)) @ words
        for row, best, share in zip(rows[start:], scores.argmax(axis=1), shares, strict=False):
            sample = dataset.samples[row]
            least = float(share[own_words[sample.composition]].min())
            if least < _DOUBTFUL and labels[best] != sample.composition:
                yield Suspect(sample.image, sample.row, sample.composition, labels[best], least)
