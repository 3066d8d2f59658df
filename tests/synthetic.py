"""Training problems with made-up features: the sum of a vector for each word, plus noise."""

from pathlib import Path

import numpy as np

from composight.vocabulary import AttributeGroup, Vocabulary
from composight_training.datasets import Dataset, Sample
from composight_training.datasets.training_data import TrainingData
from composight_training.datasets.worlds import World

VOCABULARY = Vocabulary(
    attribute_groups={
        "colour": AttributeGroup(pick="one", values=("red", "green", "blue", "grey")),
        "detail": AttributeGroup(pick="any", values=("striped", "large"), applies_to=("clothes",)),
    },
    object_groups={"clothes": ("shirt", "sock", "hat"), "fruit": ("apple", "pear")},
)


def listed(vocabulary, ids):
    return [vocabulary.decode(*row) for row in zip(ids.attributes, ids.objects, strict=True)]


def synthetic_data(val=("seen", "unseen"), declare_unseen=True, noise=0.7):
    """One colour never meets each object in training. `val` says which images val gets."""
    rng = np.random.default_rng(0)
    world = listed(VOCABULARY, World(VOCABULARY, 2).everything())
    unseen = [
        each
        for each in world
        if VOCABULARY.attribute_ids[each.attributes[0]] == VOCABULARY.object_ids[each.object] % 4
    ]
    seen = [each for each in world if each not in unseen]
    labels = [(each, "train") for each in seen * 8]
    labels += [
        (each, "val") for each in seen * 2 * ("seen" in val) + unseen * 5 * ("unseen" in val)
    ]
    names = (*VOCABULARY.attributes, *VOCABULARY.objects)
    meanings = dict(zip(names, rng.normal(size=(len(names), 24)), strict=True))
    features = np.array(
        [sum(meanings[name] for name in (*each.attributes, each.object)) for each, _ in labels]
    )
    features += noise * rng.normal(size=features.shape)
    samples = tuple(Sample(Path(f"{row}.png"), *label, row) for row, label in enumerate(labels))
    declared = tuple(world if declare_unseen else seen)
    dataset = Dataset(Path(), samples, VOCABULARY, declared, frozenset(seen))
    return TrainingData(dataset, features.astype(np.float32))
