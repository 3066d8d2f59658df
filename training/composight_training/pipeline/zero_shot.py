"""A model from words alone."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from composight.model import Model
from composight.model.sessions import Device
from composight.progress import Progress
from composight.vocabulary.vocabulary_file import builtin_vocabulary, read_vocabulary
from composight_training.backbones import DEFAULT_BACKBONE, Backbone
from composight_training.datasets import Dataset, read_dataset
from composight_training.datasets.cooccurrence import Cooccurrence
from composight_training.datasets.training_data import TrainingData
from composight_training.engine.pathways import Pathways
from composight_training.export import check_destination, export_model
from composight_training.methods.default.plausibility import THRESHOLD, plausibility
from composight_training.methods.default.sum_of_terms import BlendedComposer, BlendedVisual
from composight_training.methods.default.text_prior import OPTIONAL_COST, fit_text_prior


def init_model(
    out: str | os.PathLike[str],
    vocabulary: str | os.PathLike[str] | None = None,
    *,
    backbone: str | os.PathLike[str] = DEFAULT_BACKBONE,
    profile: str = "balanced",
    device: Device = "auto",
    on_progress: Progress | None = None,
) -> Model:
    """Make a model that needs no labels, in the folder `out`.

    `vocabulary` is a YAML file, or a data set of which only the names are read. Without it the
    built-in vocabulary is used.
    """
    check_destination(Path(out))
    names = _names(None if vocabulary is None else Path(vocabulary))
    extractor = Backbone.prepare(backbone, profile=profile, device=device, on_progress=on_progress)
    data = TrainingData(names, np.empty((0, extractor.recipe.width), np.float32))
    pathways = _pathways(names, extractor, on_progress)
    return export_model(pathways, data, extractor, Path(out), method="zero-shot", seed=0)


def _names(source: Path | None) -> Dataset:
    if source is None or source.suffix.lower() in (".yaml", ".yml"):
        vocabulary = builtin_vocabulary() if source is None else read_vocabulary(source)
        return Dataset(Path(), (), vocabulary, vocabulary.compositions, frozenset())
    return replace(read_dataset(source), samples=(), seen=frozenset(), listed={})


@torch.no_grad()
def _pathways(names: Dataset, backbone: Backbone, on_progress: Progress | None) -> Pathways:
    vocabulary, declared = names.vocabulary, names.declared
    text = fit_text_prior(vocabulary, declared, backbone, on_progress, keep_exact=bool(declared))
    groups = list(vocabulary.attribute_groups.values())
    optional = np.array([groups[i].pick != "one" for i in vocabulary.group_ids()], np.float32)
    costs = np.tile(-OPTIONAL_COST * optional, (len(vocabulary.objects), 1))
    composer = BlendedComposer([text.term], costs, np.zeros(len(costs), np.float32)).eval()
    vectors = composer(*map(torch.from_numpy, vocabulary.encode(declared)))
    for vector, composition in zip(vectors, declared, strict=True):
        vector[:-1] = text.exact.get(composition, vector[:-1])
    open_shift = np.zeros(vectors.shape[1], np.float32)
    open_shift[-1] = 1
    return Pathways(
        visual=BlendedVisual([text.term], [1.0]).eval(),
        composer=composer,
        feasibility=plausibility(Cooccurrence.of(declared, vocabulary), backbone),
        declared=vectors.numpy(),
        open_shift=open_shift,
        threshold=THRESHOLD,
    )
