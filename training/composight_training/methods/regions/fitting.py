"""Fits the heads to labelled photos, without being told which region is which object.

A photo shows an object if its best region does. A box only narrows down the regions that may.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from composight.arrays import Floats, Ints
from composight.images.boxes import WHOLE
from composight.model.region_head import RegionHead
from composight.model.regions import Regions
from composight.vocabulary.composition import Instance
from composight_training.engine.optimise import minimise

_RANK = 256
_SHARPNESS = 2.0  # Of the soft maximum over a photo's regions.
_ATTRIBUTE_SHARPNESS = 1.5
_OUTSIDE = 0.15  # A region with less of itself in an object's boxes is not that object.
_INSIDE = 0.7
_OUTSIDE_WEIGHT = 0.5
# Of all the regions in a box. Without it, only an object's most telling part would be found.
_PARTS_WEIGHT = 0.3
_PHOTOS_AT_ONCE = 512
# How far labels are expected to move each weight from the text tower's. Chosen by cross-validation.
_SPREADS = {
    "objects": 0.7,
    "shapes": 0.15,
    "object_biases": 1.0,
    "offsets": 1.0,
    "attributes": 0.5,
    "colours": 3.5,
    "attribute_biases": 1.0,
}


@dataclass(frozen=True)
class _Batch:
    """N photos with K regions, and their I labelled objects."""

    object_logits: Tensor  # [N, K, O]: the prior's
    background: Tensor  # [N, K, 1]: the log-sum-exp of the background words' logits
    attribute_logits: Tensor  # [N, K, A]: the prior's
    inputs: Tensor  # [N, K, rank]
    shapes: Tensor
    colours: Tensor
    absent: Tensor  # [N, O]
    outside: Tensor  # [N, K, O]: the regions that are not an object which the photo has
    photos: Tensor  # [I]
    objects: Tensor  # [I]
    fits: Tensor  # [I, K]: the log-weight of each region for being the object
    parts: Tensor  # [I, K]: each region's share of the object, or 0 without a box
    attributes: Tensor  # [I, A]
    lacking: Tensor  # [I, softmaxes]: the optional groups that apply, and have no value


def fit_region_head(
    prior: RegionHead,
    context: Floats,
    regions: Regions,
    labels: Sequence[Sequence[Instance]],
    device: torch.device,
) -> RegionHead:
    """`context` [N, O] has the whole photos' logits. An object that is not labelled is absent."""
    sample = regions[:: max(len(regions) // _PHOTOS_AT_ONCE, 1)]
    mean, projection = _projection(sample.embeddings)
    colours = sample.colours.mean(axis=(0, 1))
    batches = []
    for start in range(0, len(regions), _PHOTOS_AT_ONCE):
        own = slice(start, start + _PHOTOS_AT_ONCE)
        part = regions[own]
        inputs = (part.embeddings - mean) @ projection, part.shapes, part.colours - colours
        logits = *prior.object_logits(part, context[own]), prior.attribute_logits(part)
        arrays = (*logits, *inputs, *_targets(prior, part, labels[own]))
        batches.append(_Batch(*(torch.as_tensor(array, device=device) for array in arrays)))

    weights, (count, width) = prior.weights, prior.applicable.shape
    sizes = {name: getattr(weights, name).shape for name in _SPREADS}
    sizes |= {"objects": (projection.shape[1], count), "attributes": (projection.shape[1], width)}
    steps = {name: torch.zeros(size, device=device) for name, size in sizes.items()}
    # An object without labels keeps the text tower's head: it has been shown only what it is not.
    named = torch.cat([batch.objects for batch in batches]).bincount(minlength=count) > 0

    def changes() -> dict[str, Tensor]:
        scaled = {name: _SPREADS[name] * step for name, step in steps.items()}
        return scaled | {
            n: scaled[n] * named for n in ("objects", "shapes", "object_biases", "offsets")
        }

    def terms() -> Iterator[Tensor]:
        yield torch.stack([step.square().sum() for step in steps.values()]).sum() / 2 / len(regions)
        for batch in batches:
            yield _loss(prior, batch, changes()) / len(regions)

    minimise(list(steps.values()), terms, steps=60)
    change = {name: tensor.cpu().numpy() for name, tensor in changes().items()}
    objects, attributes = projection @ change["objects"], projection @ change["attributes"]
    change["objects"] = np.pad(objects, ((0, 0), (0, weights.objects.shape[1] - count)))
    change["attributes"] = attributes
    change["object_biases"] -= mean @ objects
    change["attribute_biases"] -= mean @ attributes + colours @ change["colours"]
    fitted = {name: getattr(weights, name) + array for name, array in change.items()}
    return replace(prior, weights=replace(weights, **fitted))


def _loss(prior: RegionHead, batch: _Batch, change: dict[str, Tensor]) -> Tensor:
    logits = batch.object_logits + batch.inputs @ change["objects"]
    logits = logits + batch.shapes @ change["shapes"] + change["object_biases"]
    shares = logits - torch.logaddexp(logits.logsumexp(-1, keepdim=True), batch.background)
    logits = (
        prior.settings.slope * shares + logits.new_tensor(prior.weights.offsets) + change["offsets"]
    )
    own = logits[batch.photos, :, batch.objects] + batch.fits
    loss = F.softplus(-_best(own)).sum() + (F.softplus(_best(logits)) * batch.absent).sum()
    parts = F.softplus(-logits[batch.photos, :, batch.objects]) * batch.parts
    loss = loss + _PARTS_WEIGHT * parts.sum()
    elsewhere = F.softplus(_best(logits - 30 * ~batch.outside))
    loss = loss + _OUTSIDE_WEIGHT * (elsewhere * batch.outside.any(1)).sum()

    logits = batch.attribute_logits + batch.inputs @ change["attributes"]
    logits = (logits + batch.colours @ change["colours"] + change["attribute_biases"]).clamp(
        -60, 60
    )
    membership = logits.new_tensor(prior.membership)
    partitions = (logits.exp() @ membership + logits.new_tensor(prior.optional)).log()
    counted = batch.attributes @ membership + batch.lacking
    right = logits[batch.photos] @ batch.attributes[..., None]
    right = (right - partitions[batch.photos] @ counted[..., None])[..., 0]
    return loss - ((_ATTRIBUTE_SHARPNESS * own).log_softmax(1) + right).logsumexp(1).sum()


def _best(logits: Tensor) -> Tensor:
    return (_SHARPNESS * logits).logsumexp(1) / _SHARPNESS


def _targets(
    head: RegionHead,
    regions: Regions,
    labels: Sequence[Sequence[Instance]],
) -> tuple[NDArray[Any], ...]:
    flat = [(photo, each) for photo, own in enumerate(labels) for each in own]
    photos = np.array([photo for photo, _ in flat])
    ids, objects = head.vocabulary.encode([each.composition for _, each in flat])
    boxes = np.array([each.box or WHOLE for _, each in flat], np.float32)
    inside = regions[photos].inside(boxes)
    parts = _parts(inside, photos, boxes)
    inside /= np.maximum(inside.max(axis=1, keepdims=True), 1e-6)
    covered = np.zeros((len(regions), len(head.applicable), regions.count), np.float32)
    np.maximum.at(covered, (photos, objects), inside)
    present = np.zeros(covered.shape[:2], bool)
    present[photos, objects] = True
    outside = ((covered < _OUTSIDE) & present[..., None]).transpose(0, 2, 1)
    attributes = np.zeros((len(flat), len(head.softmaxes) + 1), np.float32)
    np.put_along_axis(attributes, ids, 1, axis=1)
    applies = (head.applicable[objects] @ head.membership > 0) & head.optional
    lacking = (applies & (attributes[:, :-1] @ head.membership == 0)).astype(np.float32)
    fits = np.log(inside + 0.02, dtype=np.float32)
    return ~present, outside, photos, objects, fits, parts, attributes[:, :-1], lacking


def _parts(inside: Floats, photos: Ints, boxes: Floats) -> Floats:
    """[I, K]. Of the boxes that a region lies in, the smallest is likely to be its object's."""
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)
    claims = (inside > _INSIDE) / areas[:, None] * (areas < 1)[:, None]
    strongest = np.zeros((photos.max() + 1, inside.shape[1]), np.float32)
    np.maximum.at(strongest, photos, claims)
    parts: Floats = ((claims > 0) & (claims >= strongest[photos])).astype(np.float32)
    return parts / np.maximum(parts.sum(axis=1, keepdims=True), 1)


def _projection(embeddings: Floats) -> tuple[Floats, Floats]:
    """The mean, and the main directions about it: slightly whitened, to vectors of length 1."""
    rows = embeddings.reshape(-1, embeddings.shape[-1])
    variances, directions = np.linalg.eigh(np.cov(rows, rowvar=False))
    variances, directions = variances[-_RANK:].clip(0), directions[:, -_RANK:]
    gains = (variances + 0.05 * variances.mean() + 1e-12) ** -0.25
    spread = max(np.sqrt((variances * gains**2).sum()), 1e-3)
    return rows.mean(axis=0), (directions * gains / spread).astype(np.float32)
