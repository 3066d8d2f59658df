"""Fits the heads to labelled photos, without being told which region is which object."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from composight.arrays import Floats
from composight.model.regions.features import Regions
from composight.model.regions.head import RegionHead
from composight.vocabulary.composition import Instance
from composight_training.engine.posterior import most_probable
from composight_training.methods.regions.loss import Batch, region_loss
from composight_training.methods.regions.targets import region_targets

_RANK = 256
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


def fit_region_head(
    prior: RegionHead,
    context: Floats,
    regions: Regions,
    labels: Sequence[Sequence[Instance]],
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
        embeddings, shapes, shades = (each.reshape(-1, each.shape[-1]) for each in inputs)
        logits = *prior.object_logits(part, context[own]), prior.attribute_logits(part)
        targets = region_targets(prior, part, labels[own])
        batches.append(Batch(*logits, embeddings, shapes, shades, targets))

    change = _best_change(prior, batches)
    weights = prior.weights
    objects, attributes = projection @ change["objects"], projection @ change["attributes"]
    change["objects"] = np.pad(objects, ((0, 0), (0, weights.objects.shape[1] - objects.shape[1])))
    change["attributes"] = attributes
    change["object_biases"] -= mean @ objects
    change["attribute_biases"] -= mean @ attributes + colours @ change["colours"]
    fitted = {name: getattr(weights, name) + array for name, array in change.items()}
    return replace(prior, weights=replace(weights, **fitted))


def _best_change(prior: RegionHead, batches: Sequence[Batch]) -> dict[str, Floats]:
    """The likeliest change of each weight, if it is Gaussian with the width in `_SPREADS`."""
    rank, (count, width) = batches[0].inputs.shape[1], prior.applicable.shape
    sizes = {name: getattr(prior.weights, name).shape for name in _SPREADS}
    sizes |= {"objects": (rank, count), "attributes": (rank, width)}
    # An object without labels keeps the text tower's head: it has been shown only what it is not.
    named = np.isin(np.arange(count), np.concatenate([each.targets.objects for each in batches]))
    spreads = {name: np.full(sizes[name], each, np.float32) for name, each in _SPREADS.items()}
    for name in ("objects", "shapes", "object_biases", "offsets"):
        spreads[name] *= named

    def changes(steps: Sequence[Floats]) -> dict[str, Floats]:
        return {name: spreads[name] * step for name, step in zip(spreads, steps, strict=True)}

    def loss(*steps: Floats) -> tuple[float, list[Floats]]:
        change = changes(steps)
        losses, slopes = zip(*(region_loss(prior, each, change) for each in batches), strict=True)
        return sum(losses), [spreads[name] * sum(own[name] for own in slopes) for name in spreads]

    return changes(most_probable(loss, [each.shape for each in spreads.values()]))


def _projection(embeddings: Floats) -> tuple[Floats, Floats]:
    """The mean, and the main directions about it: slightly whitened, to vectors of length 1."""
    rows = embeddings.reshape(-1, embeddings.shape[-1])
    variances, directions = np.linalg.eigh(np.cov(rows, rowvar=False))
    variances, directions = variances[-_RANK:].clip(0), directions[:, -_RANK:]
    gains = (variances + 0.05 * variances.mean() + 1e-12) ** -0.25
    spread = max(np.sqrt((variances * gains**2).sum()), 1e-3)
    return rows.mean(axis=0), (directions * gains / spread).astype(np.float32)
