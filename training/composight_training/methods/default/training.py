"""The default method's steps in order, from words alone or from an earlier model."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from composight.arrays import Floats
from composight.model import Model
from composight.model.trained_on import TrainedOn
from composight.vocabulary.composition import Composition
from composight_training.backbones import Backbone
from composight_training.config import TrainingConfig
from composight_training.datasets import Dataset
from composight_training.datasets.cooccurrence import Cooccurrence, membership
from composight_training.datasets.training_data import TrainingData
from composight_training.datasets.worlds import CompositionIds
from composight_training.engine.run import Run
from composight_training.methods.default.continuation import (
    Start,
    kept_pairs,
    start_from,
    widened,
    with_rare_words,
)
from composight_training.methods.default.list_biases import list_biases
from composight_training.methods.default.other_objects import OtherObjects
from composight_training.methods.default.plausibility import (
    mask_threshold,
    plausibility,
    seen_in_photos,
)
from composight_training.methods.default.selection import Labelled, Taught, teach
from composight_training.methods.default.self_training import FEWEST_PHOTOS, MOST_PHOTOS, self_train
from composight_training.methods.default.text_prior import prior_heads, text_heads
from composight_training.methods.default.word_heads import Inputs, WordHeads


@dataclass(frozen=True)
class Fitted:
    """`start` is what an earlier model had learnt, before this training changed it to `heads`.

    `coverage` is the share of photos whose words the vocabulary is expected to have. Heads that
    have not `learnt` from any photo follow from the words alone.
    """

    heads: WordHeads
    start: Start
    feasibility: Floats
    threshold: float
    others: OtherObjects
    calibrated_on: int
    coverage: float
    learnt: bool
    trained_on: TrainedOn
    list_biases: Mapping[Composition, float]


def train_blend(
    problem: TrainingData, backbone: Backbone, config: TrainingConfig, run: Run
) -> Fitted:
    """`fit_default` as the first release called it. The method has no use for `config`."""
    return fit_default(problem, backbone, run)


def fit_default(
    data: TrainingData,
    backbone: Backbone,
    run: Run,
    *,
    earlier: Model | None = None,
    hashes: Sequence[str] = (),
    scenes: Collection[str] = (),
    unlabelled: Floats | None = None,
) -> Fitted:
    """`hashes` are those of the samples' photos, and `scenes` of those that taught the regions.

    `unlabelled` [N, F] has other photos' features.
    """
    dataset, vocabulary, blocks = data.dataset, data.vocabulary, backbone.recipe.blocks
    splits = np.array([each.split for each in dataset.samples], str)
    own = frozenset(compress(hashes, splits == "train")).union(scenes)
    start, heads = Start(), _prior(dataset, backbone, run, earlier)
    if earlier:
        start, heads = start_from(earlier, own), with_rare_words(heads, earlier.vocabulary)
        start = Start(heads := widened(start.heads, heads) if start.heads else heads, start.learnt)
    embed = Inputs(blocks[0], blocks[0])
    others = OtherObjects.of(vocabulary, backbone, run.on_progress).sparing(
        embed(data.train.features)
    )
    photos = data.features[:0] if unlabelled is None else unlabelled
    photos = photos[np.random.default_rng(0).permutation(len(photos))[:MOST_PHOTOS]]
    photos = photos[others.inside(embed(photos)) > 0]
    if len(photos) >= FEWEST_PHOTOS and heads.weights.any():
        run.progress("Learning from photos without labels", 0, 1)
        heads = self_train(heads, photos, blocks)
        run.note(f"It learnt from {len(photos):,} photos without labels.")
    taught = Taught(heads)
    if len(data.train.truth):
        labels = [each.composition for each in dataset.samples]
        words = membership(CompositionIds.of(labels, vocabulary), vocabulary)
        fresh = np.array([each not in start.learnt for each in hashes] or [True] * len(labels))
        used = splits != "test"
        labelled = Labelled(
            data.features[used], words[used], splits[used] == "val", fresh[used], photos
        )
        taught = teach(heads, labelled, blocks, run)
        _note_figures(taught, len(data.train.truth), run)
    feasibility = _feasibility(data, backbone, earlier, seen_in_photos(taught.heads, photos))
    threshold = mask_threshold(feasibility, data.val.ids[~data.val.seen])
    if (biases := list_biases(taught.heads, data)) is None:
        biases = earlier.list_biases if earlier else {}
    return Fitted(
        taught.heads,
        start,
        feasibility,
        threshold,
        others,
        calibrated_on=taught.held_out,
        coverage=1.0 if earlier else _coverage(dataset),
        learnt=bool(earlier or len(photos) or len(data.train.truth)),
        trained_on=TrainedOn(own, start.learnt),
        list_biases=biases,
    )


def _prior(dataset: Dataset, backbone: Backbone, run: Run, earlier: Model | None) -> WordHeads:
    """A composition that is declared only for being a training label must not count twice."""
    vocabulary = dataset.vocabulary
    named = {*vocabulary.compositions, *(earlier.manifest.unseen if earlier else ())}
    named.update(each.composition for each in dataset.samples if each.split != "train")
    labels = {each.composition for each in dataset.split("train")} - named
    listed = [each for each in dataset.declared if each not in labels]
    heads = prior_heads if dataset.samples else text_heads
    return heads(vocabulary, listed, backbone, run.on_progress)


def _note_figures(taught: Taught, labels: int, run: Run) -> None:
    run.note(f"It learnt from {labels:,} labels.")
    if taught.held_out:
        run.note(
            f"Of {taught.held_out:,} labels held out in turn or in val, {taught.after:.0%} were "
            f"tagged exactly right, against {taught.before:.0%} before learning."
        )


def _feasibility(
    data: TrainingData, backbone: Backbone, earlier: Model | None, in_photos: Floats
) -> Floats:
    dataset, vocabulary = data.dataset, data.vocabulary
    labels: list[Composition] = [each.composition for each in dataset.split("train")]
    listed = vocabulary.compositions if labels else dataset.declared
    counts = Cooccurrence.of([*labels, *listed], vocabulary)
    table = plausibility(counts, backbone, data.train if labels else None, in_photos)
    if earlier:
        known = kept_pairs(earlier.feasibility.T, earlier.vocabulary, table.T, vocabulary).T
        table = np.maximum(known, np.where((counts.pairs > 0) | (in_photos > 0), table.T, -1).T)
    table[data.seen_pairs] = 1
    return table


def _coverage(dataset: Dataset) -> float:
    """Where the labels are all that names the words, more photos will bring more words.

    As many will as there are labels with a word of their own (the Good-Turing estimate).
    """
    labels = [(*each.composition.attributes, each.composition.object) for each in dataset.samples]
    counts = Counter(word for words in labels for word in words)
    if counts.keys() != {*dataset.vocabulary.attributes, *dataset.vocabulary.objects}:
        return 1.0
    return 1 - sum(any(counts[word] == 1 for word in words) for words in labels) / (2 + len(labels))
