"""Keeps what the text tower knows, where labels cover only a part of the vocabulary.

The blend takes its prior on attributes from the labels. A few labels of shirts would so teach it
that no fruit is ever spoiled.
"""

from dataclasses import replace
from typing import cast

import numpy as np
from torch import nn

from composight.arrays import Floats
from composight_training.datasets.cooccurrence import Cooccurrence
from composight_training.datasets.training_data import TrainingData
from composight_training.engine.pathways import Pathways
from composight_training.methods.default.sum_of_terms import BlendedComposer, BlendedVisual, Term
from composight_training.methods.default.text_prior import OPTIONAL_COST


def retain_words(pathways: Pathways, data: TrainingData) -> tuple[Pathways, TrainingData]:
    """The blend and the data to export it with, unchanged if every object has labels."""
    dataset, vocabulary = data.dataset, data.vocabulary
    counts = Cooccurrence.of([each.composition for each in dataset.split("train")], vocabulary)
    if counts.objects.all():
        return pathways, data

    weights = cast(BlendedVisual, pathways.visual).weights
    if not dataset.split("val"):
        weights[-1] = 1.0  # The text term, which alone speaks for most of the words.
    groups = list(vocabulary.attribute_groups.values())
    optional = np.array([groups[i].pick != "one" for i in vocabulary.group_ids()], bool)
    untaught = optional & (vocabulary.applicable() @ counts.objects == 0)
    # By attribute and not by object: objects under different priors would take each other's photos.
    odds, bare = counts.optional_odds()
    prior_weight = cast(Floats, pathways.open_shift)[-1]
    odds[:, untaught] = -OPTIONAL_COST * weights[-1] / prior_weight
    parts = [Term(nn.Identity(), part) for part in cast(BlendedComposer, pathways.composer).parts]

    # Export too would take the words' priors from training labels, if it were shown any.
    rows = [row for row, each in enumerate(dataset.samples) if each.split == "val"]
    shown = TrainingData(replace(dataset, samples=dataset.split("val")), data.features[rows])
    return replace(pathways, composer=BlendedComposer(parts, odds, bare).eval()), shown
