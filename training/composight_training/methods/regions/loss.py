"""How badly the heads explain labelled photos, and the gradient of that.

A photo shows an object if its best region does. A box only narrows down the regions that may.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from composight.arrays import Floats
from composight.model.probability import log_sigmoid, logsumexp
from composight.model.regions.head import RegionHead
from composight_training.methods.regions.targets import Targets

_SHARPNESS = 2.0  # Of the soft maximum over a photo's regions.
_ATTRIBUTE_SHARPNESS = 1.5
_OUTSIDE_WEIGHT = 0.5
# Of all the regions in a box. Without it, only an object's most telling part would be found.
_PARTS_WEIGHT = 0.3
_LARGEST_LOGIT = 60.0


@dataclass(frozen=True)
class Batch:
    """N photos with K regions. The logits are the prior's."""

    object_logits: Floats  # [N, K, O]
    background: Floats  # [N, K, 1]: the log-sum-exp of the background words' logits
    attribute_logits: Floats  # [N, K, A]
    inputs: Floats  # [N × K, rank]
    shapes: Floats  # [N × K, columns]
    colours: Floats  # [N × K, bins]
    targets: Targets


def region_loss(
    prior: RegionHead, batch: Batch, change: Mapping[str, Floats]
) -> tuple[float, dict[str, Floats]]:
    """`change` has what is added to each of the prior's weights, and so has the gradient."""
    targets, slope = batch.targets, prior.settings.slope
    moved = batch.inputs @ change["objects"] + batch.shapes @ change["shapes"]
    logits = batch.object_logits + moved.reshape(batch.object_logits.shape)
    logits += change["object_biases"]
    shares = logits - np.logaddexp(logsumexp(logits), batch.background)
    logits = slope * shares + prior.weights.offsets + change["offsets"]

    # An object that a photo lacks is in no region, and a boxed one in none outside its boxes.
    by_object = logits.transpose(0, 2, 1)
    absent, d_absent = _in_best_region(by_object, -1)
    outside = np.where(targets.outside, by_object, by_object - 30)
    elsewhere, d_elsewhere = _in_best_region(outside, -1)
    boxed = np.float32(_OUTSIDE_WEIGHT) * targets.outside.any(axis=-1, keepdims=True)
    d_by_object = targets.absent * d_absent + boxed * d_elsewhere

    own = by_object[targets.photos, targets.objects]  # [I, K]
    present, d_own = _in_best_region(own + targets.fits, 1)
    parts = -_PARTS_WEIGHT * targets.parts * log_sigmoid(own)
    d_own -= _PARTS_WEIGHT * targets.parts * np.exp(log_sigmoid(-own))
    attributes, d_places, d_attributes = _attribute_loss(prior, batch, change, own + targets.fits)
    np.add.at(d_by_object, (targets.photos, targets.objects), d_own + d_places)

    d_logits = d_by_object.transpose(0, 2, 1)
    d_objects = slope * (d_logits - np.exp(shares) * d_logits.sum(axis=-1, keepdims=True))
    d_objects = d_objects.reshape(moved.shape)
    terms = targets.absent * absent, boxed * elsewhere, present, parts, attributes
    return sum(float(term.sum(dtype=np.float64)) for term in terms), {
        "objects": batch.inputs.T @ d_objects,
        "shapes": batch.shapes.T @ d_objects,
        "object_biases": d_objects.sum(axis=0),
        "offsets": d_logits.sum(axis=(0, 1)),
        "attributes": batch.inputs.T @ d_attributes,
        "colours": batch.colours.T @ d_attributes,
        "attribute_biases": d_attributes.sum(axis=0),
    }


def _in_best_region(logits: Floats, sign: int) -> tuple[Floats, Floats]:
    """The loss [..., 1] for logits [..., K] whose best should have this sign, and its gradient."""
    total = logsumexp(_SHARPNESS * logits)
    best = sign * total / _SHARPNESS
    return -log_sigmoid(best), -sign * np.exp(log_sigmoid(-best) + _SHARPNESS * logits - total)


def _attribute_loss(
    prior: RegionHead, batch: Batch, change: Mapping[str, Floats], places: Floats
) -> tuple[Floats, Floats, Floats]:
    """An object's attributes are those of the region that it is, by the logits `places` [I, K].

    With the gradients for `places` and for the attributes' logits [N × K, A].
    """
    targets, membership = batch.targets, prior.membership
    moved = batch.inputs @ change["attributes"] + batch.colours @ change["colours"]
    logits = batch.attribute_logits + moved.reshape(batch.attribute_logits.shape)
    logits += change["attribute_biases"]
    free = np.abs(logits) < _LARGEST_LOGIT
    logits = logits.clip(-_LARGEST_LOGIT, _LARGEST_LOGIT)
    odds = np.exp(logits)
    partitions = odds @ membership + prior.optional
    counted = targets.attributes @ membership + targets.lacking
    right = logits[targets.photos] @ targets.attributes[..., None]
    right -= np.log(partitions)[targets.photos] @ counted[..., None]

    before = _ATTRIBUTE_SHARPNESS * places
    before -= logsumexp(before)
    joint = before + right[..., 0]
    likelihood = logsumexp(joint)
    after = np.exp(joint - likelihood)

    # [N × K, I]: how likely each region is to be each labelled object.
    count, regions = after.shape
    rows = (targets.photos[:, None] * regions + np.arange(regions)).ravel()
    columns = np.arange(count).repeat(regions)
    owners = sparse.csr_array((after.ravel(), (rows, columns)), (len(moved), count))
    expected = (odds / (partitions @ membership.T)).reshape(moved.shape)
    d_logits = expected * (owners @ (counted @ membership.T)) - owners @ targets.attributes
    d_places = _ATTRIBUTE_SHARPNESS * (np.exp(before) - after)
    return -likelihood, d_places, d_logits * free.reshape(moved.shape)
