"""The default feasibility: could this object have this attribute, given the pairs that occur?"""

import numpy as np

from composight.arrays import Floats
from composight.model.factorisation import Softmaxes
from composight.model.probability import logsumexp, sigmoid
from composight.model.prompts import prompt
from composight_training.backbones import Backbone, encode_words
from composight_training.backbones.name_vectors import word_prompts
from composight_training.datasets.cooccurrence import Cooccurrence
from composight_training.datasets.training_data import Split
from composight_training.datasets.worlds import CompositionIds
from composight_training.methods.default.word_heads import WordHeads

THRESHOLD = -0.5
CEILING = 0.95
_SHARPNESS = 5.0
_SAME_GROUP = 2.0
# An object or attribute with about this few examples has shown too little to rule anything out.
_FEW_EXAMPLES = 8.0
_VAL_KEPT = 0.98
# The log-odds of a pair rise by this for each standard deviation of its words' cosine.
_RELATED_SLOPE, _RELATED_OFFSET, _LEAST_DEVIATION = 0.9, 1.0, 0.065
_CLEAR, _PHOTOS_TO_CONVINCE = 0.7, 3.0


def plausibility(
    counts: Cooccurrence,
    backbone: Backbone,
    train: Split | None = None,
    in_photos: Floats | None = None,
) -> Floats:
    """[A, O], from -1 to `CEILING`. Any one of four reasons makes a pair plausible.

    Similar objects have the attribute; the object has several other values of the attribute's
    exclusive group; some of its photos look as if they have it; or there are too few examples to
    tell, and the text tower relates the two words.
    """
    vocabulary, met = counts.vocabulary, (counts.pairs > 0).astype(np.float32)
    objects = encode_words([prompt([name]) for name in vocabulary.objects], backbone)
    centred = objects - objects.mean(axis=0)
    centred /= np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-12)
    sizes = [len(names) for names in vocabulary.object_groups.values()]
    homes = np.repeat(np.arange(len(sizes)), sizes)
    closeness = _SHARPNESS * centred @ centred.T + _SAME_GROUP * (homes[:, None] == homes)
    closeness[np.eye(len(homes), dtype=bool) | (counts.objects == 0)] = -100
    by_neighbours = np.exp(closeness - logsumexp(closeness)) @ met

    groups = vocabulary.group_ids()
    exclusive = np.array([g.pick != "any" for g in vocabulary.attribute_groups.values()], bool)
    siblings = (groups[:, None] == groups) & exclusive[groups]
    by_siblings = 1 - 1 / np.maximum(met @ siblings, 1)

    examples = np.minimum(counts.objects[:, None], counts.pairs.sum(axis=0))
    by_ignorance = np.exp(-examples / _FEW_EXAMPLES)
    if backbone.recipe.text and vocabulary.attributes:
        by_ignorance *= _related(centred, word_prompts(vocabulary, backbone)[: len(groups)])

    doubt = (1 - by_neighbours) * (1 - by_siblings) * (1 - by_ignorance) * (1 - met)
    if train and backbone.recipe.text:
        # The root, because a few such photos are enough.
        doubt *= 1 - np.sqrt(_lookalikes(train, counts, backbone))
    if in_photos is not None:
        doubt *= 1 - in_photos
    table: Floats = (1 - 2 * doubt).T.clip(-0.99, CEILING).astype(np.float32)
    return table


def _related(objects: Floats, attributes: Floats) -> Floats:
    """[O, A]: the probability that a pair exists, from its words alone. `objects` are centred."""
    attributes = attributes - attributes.mean(axis=0)
    attributes /= np.maximum(np.linalg.norm(attributes, axis=1, keepdims=True), 1e-12)
    cosines = objects @ attributes.T
    deviations = cosines / max(float(cosines.std()), _LEAST_DEVIATION)
    return sigmoid(_RELATED_OFFSET + _RELATED_SLOPE * deviations)


def seen_in_photos(heads: WordHeads, features: Floats) -> Floats:
    """[O, A], from 0 to 1: how surely photos without labels show each pair."""
    softmaxes, (attributes, objects) = Softmaxes(heads.vocabulary), heads.logits(features)
    owners = np.exp(objects - logsumexp(objects)) > _CLEAR
    odds = np.exp((attributes + heads.pair_biases[objects.argmax(axis=1)]).clip(-60, 60))
    shown = odds > _CLEAR * (odds @ softmaxes.membership + softmaxes.optional)[:, softmaxes.ids]
    counts = owners.T.astype(np.float32) @ shown
    sure: Floats = 1 - np.exp(-counts / _PHOTOS_TO_CONVINCE)
    return sure


def _lookalikes(train: Split, counts: Cooccurrence, backbone: Backbone) -> Floats:
    """[O, A]: the share of an object's images in which the text tower sees the attribute.

    It sees it where it scores as high as on three in four of the images labelled with it. Labels
    are often incomplete: a shop may never write "striped" for a tie.
    """
    labels, shares = train.ids[train.truth], np.zeros_like(counts.pairs)
    embeddings = train.features[:, : backbone.recipe.blocks[0]]
    embeddings = embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True)
    directions = word_prompts(counts.vocabulary, backbone)
    for attribute in np.flatnonzero(counts.pairs.any(axis=0)):
        scores = embeddings @ directions[attribute]
        bar = np.quantile(scores[(labels.attributes == attribute).any(axis=1)], 0.25)
        shares[:, attribute] = np.bincount(labels.objects[scores >= bar], minlength=len(shares))
    shares /= np.maximum(counts.objects[:, None], 1)
    return shares


def mask_threshold(feasibility: Floats, true_unseen: CompositionIds) -> float:
    """`THRESHOLD`, or less if that would mask compositions that val shows to exist."""
    if not len(true_unseen):
        return THRESHOLD
    lowest = np.quantile(true_unseen.feasibility(feasibility), 1 - _VAL_KEPT, method="lower")
    return min(THRESHOLD, float(lowest) - 0.05)
