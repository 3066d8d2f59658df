"""Trains on photos that show several objects."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from composight.arrays import Floats
from composight.errors import ConfigError
from composight.model.regions.features import Regions
from composight.model.regions.head import RegionHead
from composight.vocabulary.composition import Instance
from composight_training.backbones import Backbone
from composight_training.backbones.name_vectors import word_prompts
from composight_training.config import TrainingConfig
from composight_training.engine.run import Run
from composight_training.methods.regions.fitting import fit_region_head


def check_scene_training(backbone: Backbone, config: TrainingConfig) -> None:
    cause = "The data set has boxes, or several objects in a photo"
    if config.method != "default":
        raise ConfigError(f"{cause}, which only the method default learns from.")
    if backbone.recipe.regions is None:
        raise ConfigError(
            f"{cause}, and this export of {backbone.recipe.backbone} has no regions. Use SigLIP 2, "
            "or inherit from a model that `composight add-regions` has made."
        )


def train_regions(
    prior: RegionHead,
    labels: Sequence[Sequence[Instance]],
    features: Floats,
    regions: Regions,
    backbone: Backbone,
    run: Run,
) -> RegionHead:
    """From photos that have all of their objects labelled."""
    vocabulary, pooled = prior.vocabulary, features[:, : backbone.recipe.blocks[0]]
    prompts = word_prompts(vocabulary, backbone)[len(vocabulary.attributes) :]
    context = pooled @ prompts.T / np.linalg.norm(pooled, axis=1, keepdims=True)
    run.progress("Fitting the region heads", 0, 1)
    head = fit_region_head(prior, context, regions, labels)
    run.progress("Fitting the region heads", 1, 1)
    run.note(
        f"The regions learnt from {sum(map(len, labels)):,} objects in {len(labels):,} photos."
    )
    named = {each.composition.object for own in labels for each in own}
    scenery = tuple(name for name in head.settings.scenery if name not in named)
    return replace(head, settings=head.settings.model_copy(update={"scenery": scenery}))
