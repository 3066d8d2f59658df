"""Joins the regions that show one object, so that each object of a photo is named once."""

from dataclasses import dataclass

import numpy as np

from composight.arrays import Bools, Floats, Ints
from composight.model.regions.features import SAME_OBJECT_GAP, Regions
from composight.model.regions.scenes import Scenes

NAMED_FROM = 0.3
"""The probability from which an object is named. F1 on validation photos peaks near it."""

_PART_FROM = 0.15
# A region is part of a likelier neighbour if it is at least this likely, against its own best
# name, to be what the neighbour is. For close names, as "girl" and "woman" are, less will do.
_NAME_SIMILARITIES, _CONFUSABLE = (0.45, 0.75), (0.8, 0.25)
_SURE, _LEAST_SALIENCE = 0.8, 0.04


@dataclass(frozen=True)
class Instances:
    """Each object has a leading region. All arrays go by photo and region."""

    named: Bools  # [N, K]: whether the region leads an object that is likely enough to name
    objects: Ints  # [N, K]
    probabilities: Floats  # [N, K]
    parts: Floats  # [N, K, K]: the weight of each region in each leader's object
    attributes: Floats  # [N, K, A]: probabilities, over the object's parts


def find_instances(
    regions: Regions, objects: Floats, attributes: Floats, names: Floats
) -> Instances:
    """From the regions' log-probabilities of each word. `names` [O, O] has the objects' cosines."""
    best, places = objects.argmax(axis=-1), np.arange(regions.count)
    # [n, r, s]: how likely region r is to be what region s most likely is.
    cross = np.exp(np.take_along_axis(objects, best[:, None], axis=2))
    own, shown = cross[:, places, places], np.exp(attributes)
    same = (best[:, :, None] == best[:, None]) & regions.within(SAME_OBJECT_GAP)
    bars = np.interp(names[best[..., None], best[:, None]], _NAME_SIMILARITIES, _CONFUSABLE)
    confusable = (cross >= bars * own[..., None]) & regions.within(0)
    ranks = np.argsort(np.argsort(-own, axis=1, kind="stable"), axis=1)
    joins = (same | confusable) & (ranks[:, None] < ranks[..., None])
    joins &= ~_differ(regions, own, shown)
    leaders = np.where(joins.any(axis=-1), np.where(joins, cross, -1).argmax(axis=-1), places)
    for _ in range(regions.count.bit_length()):
        leaders = np.take_along_axis(leaders, leaders, axis=1)
    likely = cross.transpose(0, 2, 1)
    parts = (leaders[:, None] == places[:, None]) * likely
    parts *= (likely >= _PART_FROM) | (places[:, None] == places)
    votes = parts**2 * regions.salience[:, None]
    votes /= np.maximum(votes.sum(axis=-1, keepdims=True), 1e-30)
    return Instances((leaders == places) & (own >= NAMED_FROM), best, own, parts, votes @ shown)


def photo_tags(scenes: Scenes, whole_attributes: Bools, whole_objects: Ints) -> Bools:
    """[N, A + O]: the words of all of each photo's objects, given those of the whole photo.

    The whole photo's stand for a product shot, for scenery, and where nothing else is found.
    """
    head, count = scenes.head, whole_attributes.shape[1]
    found = find_instances(scenes.regions, scenes.objects, scenes.attributes, head.similarities)
    named = found.named & ~head.scenery[found.objects] & (scenes.single <= 0.5)[:, None]
    present = (found.attributes > 0.5) & head.applicable[found.objects] & named[..., None]
    tags = np.zeros((len(scenes), count + len(head.scenery)), bool)
    tags[:, :count] = present.any(axis=1)
    tags[np.nonzero(named)[0], count + found.objects[named]] = True
    whole = head.scenery[whole_objects] | ~named.any(axis=1) | (scenes.product_shot > 0.5)
    tags[whole, :count] |= whole_attributes[whole]
    tags[whole, count + whole_objects[whole]] = True
    return tags


def _differ(regions: Regions, own: Floats, attributes: Floats) -> Bools:
    """[N, K, K]: two large, clear regions that each have an attribute which the other lacks."""
    clear = (own >= _SURE) & (regions.salience >= _LEAST_SALIENCE)
    has = ((attributes >= _SURE) & clear[..., None]).astype(np.float32)
    lacks = (attributes <= (1 - _SURE) / 4).astype(np.float32)
    one_way = has @ lacks.transpose(0, 2, 1) > 0
    both: Bools = one_way & one_way.transpose(0, 2, 1)
    return both
