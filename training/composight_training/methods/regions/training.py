"""Trains on photos that show several objects."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from composight.arrays import Floats
from composight.errors import ConfigError
from composight.model.region_head import RegionHead
from composight.model.regions import Regions
from composight.vocabulary.composition import Instance
from composight_training.backbones import Backbone
from composight_training.backbones.name_vectors import word_prompts
from composight_training.config import TrainingConfig
from composight_training.datasets import Dataset
from composight_training.datasets.training_data import TrainingData
from composight_training.engine.pathways import Pathways
from composight_training.engine.run import Run
from composight_training.methods.default import train_blend
from composight_training.methods.default.retention import retain_words
from composight_training.methods.default.words_alone import text_pathways
from composight_training.methods.regions.fitting import fit_region_head
from composight_training.methods.regions.prior import region_prior

# The pathway for whole photos learns from those of one object, if they are this many and common.
_LEAST_SINGLES, _LEAST_SINGLE_SHARE = 15, 0.25
_WHOLE_WEIGHT = 0.2


def check_scene_training(backbone: Backbone, config: TrainingConfig) -> None:
    cause = "The data set has boxes, or several objects in a photo"
    if config.method != "default":
        raise ConfigError(f"{cause}, which only the method default learns from.")
    if backbone.recipe.regions is None:
        raise ConfigError(
            f"{cause}, and this export of {backbone.recipe.backbone} has no regions. Use SigLIP 2, "
            "or inherit from a model that `composight add-regions` has made."
        )


def train_scenes(
    dataset: Dataset,
    features: Floats,
    regions: Regions,
    backbone: Backbone,
    config: TrainingConfig,
    run: Run,
) -> tuple[Pathways, TrainingData, RegionHead]:
    """What to export. The arrays have a row for each of `dataset.photos()`."""
    pathways, data = whole_pathways(dataset, features, backbone, config, run)
    photos, training = dataset.photos(), dataset.photos("train")
    rows = [row for row, image in enumerate(photos) if image in training]
    labels = [own for image, own in photos.items() if image in training]
    prior = region_prior(dataset.vocabulary, backbone)
    head = train_regions(prior, labels, features[rows], regions[rows], backbone, run)
    if not len(data.features):  # The regions have learnt, and region 0 has not.
        head = replace(head, settings=head.settings.model_copy(update={"whole": _WHOLE_WEIGHT}))
    return pathways, data, head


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
    head = fit_region_head(prior, context, regions, labels, run.device)
    run.progress("Fitting the region heads", 1, 1)
    run.note(
        f"The regions learnt from {sum(map(len, labels)):,} objects in {len(labels):,} photos."
    )
    named = {each.composition.object for own in labels for each in own}
    scenery = tuple(name for name in head.settings.scenery if name not in named)
    return replace(head, settings=head.settings.model_copy(update={"scenery": scenery}))


def whole_pathways(
    dataset: Dataset, features: Floats, backbone: Backbone, config: TrainingConfig, run: Run
) -> tuple[Pathways, TrainingData]:
    """For region 0, with the data to export them with."""
    rows = {image: row for row, image in enumerate(dataset.photos())}
    counts = Counter(sample.image for sample in dataset.samples)
    singles = replace(dataset, samples=tuple(s for s in dataset.samples if counts[s.image] == 1))
    enough = max(_LEAST_SINGLES, _LEAST_SINGLE_SHARE * len(dataset.photos("train")))
    if len(singles.split("train")) >= enough or not backbone.recipe.text:
        data = TrainingData(singles, features[[rows[each.image] for each in singles.samples]])
        return retain_words(train_blend(data, backbone, config, run), data)
    data = TrainingData(replace(dataset, samples=()), features[:0])
    pathways = text_pathways(data.dataset, backbone, run.on_progress)
    pathways.feasibility[data.seen_pairs] = 1
    return pathways, data
