"""A model from words alone."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from composight.model import Model
from composight.runtime import Device
from composight.vocabulary_file import builtin_vocabulary, read_vocabulary
from composight_training.backbones import DEFAULT_BACKBONE, Backbone
from composight_training.blend.plausibility import THRESHOLD, plausibility
from composight_training.blend.terms import BlendedComposer, BlendedVisual
from composight_training.blend.text_prior import fit_text_prior
from composight_training.datasets import Dataset, read_dataset
from composight_training.export import check_destination, export_model
from composight_training.pathways import Pathways
from composight_training.problem import Problem
from composight_training.usage import Usage

# In nats. The text tower likes longer prompts, so an optional attribute must earn its place.
OPTIONAL_COST = 1.0


def init_model(
    out: str | os.PathLike[str],
    vocabulary: str | os.PathLike[str] | None = None,
    *,
    backbone: str | os.PathLike[str] = DEFAULT_BACKBONE,
    profile: str = "balanced",
    device: Device = "auto",
    on_progress: Callable[[str, int, int], None] | None = None,
) -> Model:
    """Make a model that needs no labels, in the folder `out`.

    `vocabulary` is a YAML file, or a data set of which only the names are read. Without it the
    built-in vocabulary is used.
    """
    check_destination(Path(out))
    names = _names(None if vocabulary is None else Path(vocabulary))
    extractor = Backbone.prepare(backbone, profile=profile, device=device, on_progress=on_progress)
    problem = Problem(names, np.empty((0, extractor.recipe.width), np.float32))
    pathways = _pathways(names, extractor, on_progress)
    return export_model(pathways, problem, extractor, Path(out), method="zero-shot", seed=0)


def _names(source: Path | None) -> Dataset:
    if source is None or source.suffix.lower() in (".yaml", ".yml"):
        vocabulary = builtin_vocabulary() if source is None else read_vocabulary(source)
        return Dataset(Path(), (), vocabulary, vocabulary.compositions, frozenset())
    return replace(read_dataset(source), samples=(), seen=frozenset(), listed={})


@torch.no_grad()
def _pathways(
    names: Dataset, backbone: Backbone, on_progress: Callable[[str, int, int], None] | None
) -> Pathways:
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
        feasibility=plausibility(Usage.of(declared, vocabulary), backbone),
        declared=vectors.numpy(),
        open_shift=open_shift,
        threshold=THRESHOLD,
    )
