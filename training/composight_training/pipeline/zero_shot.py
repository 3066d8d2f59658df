"""A model from words alone."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from composight.model import Model
from composight.model.sessions import Device
from composight.progress import Progress
from composight.vocabulary.vocabulary_file import builtin_vocabulary, read_vocabulary
from composight_training.backbones import DEFAULT_BACKBONE, Backbone
from composight_training.backbones.exports import default_profile
from composight_training.datasets import Dataset, read_dataset
from composight_training.datasets.training_data import TrainingData
from composight_training.engine.run import Run
from composight_training.export import check_destination, export_model
from composight_training.methods.default import fit_default
from composight_training.methods.regions.prior import region_prior
from composight_training.pipeline.unlabelled import unlabelled_features


def init_model(
    out: str | os.PathLike[str],
    vocabulary: str | os.PathLike[str] | None = None,
    *,
    backbone: str | os.PathLike[str] = DEFAULT_BACKBONE,
    profile: str | None = None,
    regions: bool = True,
    photos: Sequence[str | os.PathLike[str]] = (),
    device: Device = "auto",
    on_progress: Progress | None = None,
    on_note: Callable[[str], None] | None = None,
) -> Model:
    """Make a model that needs no labels, in the folder `out`.

    `vocabulary` is a YAML file, or a data set of which only the names are read. Without it the
    built-in vocabulary is used. Without `regions`, the model sees each photo as one object,
    and by default at a smaller size. It learns from `photos`, which are image files without labels.
    """
    check_destination(Path(out))
    names = _names(None if vocabulary is None else Path(vocabulary))
    profile = default_profile(regions=regions) if profile is None else profile
    extractor = Backbone.prepare(backbone, profile=profile, device=device, on_progress=on_progress)
    data = TrainingData(names, np.empty((0, extractor.recipe.width), np.float32))
    run = Run(on_progress=on_progress, on_note=on_note)
    unlabelled = unlabelled_features(photos, names, extractor, run)
    fitted = fit_default(data, extractor, run, unlabelled=unlabelled)
    head = (
        region_prior(names.vocabulary, extractor) if regions and extractor.recipe.regions else None
    )
    return export_model(
        fitted,
        data,
        extractor,
        Path(out),
        method="zero-shot",
        seed=0,
        notes=run.notes,
        regions=head,
    )


def _names(source: Path | None) -> Dataset:
    if source is None or source.suffix.lower() in (".yaml", ".yml"):
        vocabulary = builtin_vocabulary() if source is None else read_vocabulary(source)
        return Dataset(Path(), (), vocabulary, vocabulary.compositions, frozenset())
    return replace(read_dataset(source), samples=(), seen=frozenset(), listed={})
