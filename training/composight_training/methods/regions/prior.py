"""Heads for regions from the text tower alone."""

import math
from collections.abc import Sequence

import numpy as np

from composight.arrays import Floats
from composight.errors import ModelError
from composight.model.manifest import RegionSettings
from composight.model.prompts import prompt
from composight.model.regions.colours import COLOUR_BINS
from composight.model.regions.features import SHAPE_COLUMNS
from composight.model.regions.head import RegionHead, RegionWeights
from composight.recognition.fragments import PEOPLE
from composight.vocabulary import AttributeGroup, Vocabulary
from composight.vocabulary.vocabulary_file import builtin_vocabulary
from composight_training.backbones import Backbone
from composight_training.methods.default.text_prior import fit_text_prior
from composight_training.methods.regions.colour_prior import colour_weights

# What a region may be instead of an object. A word that the vocabulary has is left out.
_BACKGROUND = (
    *("person", "face", "hair", "skin", "hand", "arm", "leg", "neck"),
    *("street", "road", "pavement", "building", "wall", "window", "door", "fence", "sign"),
    *("room", "floor", "ceiling", "ground", "dirt", "sand", "snow", "grass", "tree", "water"),
    *("mountain", "sky", "light", "shadow", "text"),
    *("blurry background", "white background"),
)
_NOTHING = "background"  # Always a rival, so that no region has to be an object.
_PLAIN, _PLACES = ("white background",), ("street", "room")
_ONE = ("single item",)
_SEVERAL = ("whole outfit", "person standing"), ("set of different items", "variety of products")
_SCENERY_GROUPS = ("landscapes", "outdoor places", "rooms")
_PALETTE, _COLOUR_BIAS = 8, 1.0  # With this many colours, a group has one for most things.
_BESIDE_PIXELS = 0.85  # The text tower's weight for a colour that the pixels also speak for.
# Fitted on validation photos, with 14 to 306 objects: the more words, the flatter their softmax.
_OFFSET, _OFFSET_GROWTH = 3.4, 0.8
# A region of a person looks more like a face, an arm or a sleeve than like the word "person".
_ANYBODY, _ANYBODY_OFFSET = ("person", "people"), 1.3


def region_prior(vocabulary: Vocabulary, backbone: Backbone) -> RegionHead:
    text = backbone.recipe.text
    if text is None or backbone.recipe.regions is None:
        raise ModelError(
            f"The backbone {backbone.recipe.backbone} cannot find regions at "
            f"{backbone.recipe.size} pixels. That takes SigLIP, with an input of 9 patches or more."
        )
    known = {*vocabulary.objects, *vocabulary.aliases}
    names = [*vocabulary.objects, *(name for name in _BACKGROUND if name not in known), _NOTHING]
    scenery = {"grass"}.union(*(builtin_vocabulary().object_groups[g] for g in _SCENERY_GROUPS))
    settings = RegionSettings(
        offset=_OFFSET + _OFFSET_GROWTH * math.log(len(names) / 100),
        scenery=tuple(name for name in vocabulary.objects if name in scenery),
    )
    objects = backbone.texts([prompt([name]) for name in names]).T
    attributes = fit_text_prior(vocabulary, (), backbone, None).attributes
    biases = np.array([_bias(each, settings) for each in vocabulary.attribute_groups.values()])
    colours = _colours(vocabulary)
    attributes[colours.any(axis=0)] *= _BESIDE_PIXELS
    count = len(vocabulary.objects)
    shapes = np.zeros((SHAPE_COLUMNS, count), np.float32)
    shapes[0] = settings.salience
    weights = RegionWeights(
        objects=np.float32(settings.object_scale * text.scale) * objects,
        shapes=shapes,
        object_biases=np.zeros(count, np.float32),
        offsets=_offsets(vocabulary, settings),
        attributes=np.float32(settings.attribute_scale * text.scale) * attributes.T,
        colours=colours,
        attribute_biases=biases[vocabulary.group_ids()].astype(np.float32),
        plain=np.float32(text.scale) * _contrast(backbone, _PLAIN, _PLACES),
        several=np.float32(text.scale)
        * np.column_stack([_contrast(backbone, each, _ONE) for each in _SEVERAL]),
    )
    return RegionHead(vocabulary, settings, weights)


def widened_prior(head: RegionHead, vocabulary: Vocabulary, backbone: Backbone) -> RegionHead:
    """The prior for a vocabulary, with what `head` has learnt of the words that both have."""
    prior = region_prior(vocabulary, backbone)
    weights = {name: array.copy() for name, array in vars(prior.weights).items()}
    old = head.vocabulary
    for before, now, names in (
        (old.object_ids, vocabulary.object_ids, ("objects", "shapes", "object_biases", "offsets")),
        (
            old.attribute_ids,
            vocabulary.attribute_ids,
            ("attributes", "colours", "attribute_biases"),
        ),
    ):
        shared = [word for word in before if word in now]
        for name in names:
            learnt = getattr(head.weights, name)[..., [before[word] for word in shared]]
            weights[name][..., [now[word] for word in shared]] = learnt
    settings = prior.settings.model_copy(update={"whole": head.settings.whole})
    return RegionHead(vocabulary, settings, RegionWeights(**weights))


def _contrast(backbone: Backbone, these: Sequence[str], others: Sequence[str]) -> Floats:
    """[E]: from the mean of the others' prompts to the mean of these."""
    vectors = backbone.texts([prompt([name]) for name in (*these, *others)])
    contrast: Floats = vectors[: len(these)].mean(axis=0) - vectors[len(these) :].mean(axis=0)
    return contrast


def _colours(vocabulary: Vocabulary) -> Floats:
    weights = np.zeros((COLOUR_BINS, len(vocabulary.attributes)), np.float32)
    for group in vocabulary.attribute_groups.values():
        ids = [vocabulary.attribute_ids[name] for name in group.values]
        weights[:, ids] = colour_weights(group.values)
    return weights


def _offsets(vocabulary: Vocabulary, settings: RegionSettings) -> Floats:
    """Beside closer words such as "woman", "person" gets no help, or it would replace them."""
    closer = {*PEOPLE}.intersection(vocabulary.objects).difference(_ANYBODY)
    helped = np.isin(vocabulary.objects, () if closer else _ANYBODY)
    offsets: Floats = (settings.offset + _ANYBODY_OFFSET * helped).astype(np.float32)
    return offsets


def _bias(group: AttributeGroup, settings: RegionSettings) -> float:
    """Against leaving the group out. Nearly everything has a colour, so that needs no margin."""
    colours = builtin_vocabulary().attribute_groups["colour"].values
    if group.pick == "at-most-one" and len({*group.values} & {*colours}) >= _PALETTE:
        return _COLOUR_BIAS
    return 0 if group.pick == "one" else -settings.margin
