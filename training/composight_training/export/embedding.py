"""What the papers' methods put in a model folder, and how val tunes them for serving."""

from pathlib import Path

import numpy as np
import torch

from composight.arrays import Floats
from composight.model import Model
from composight.model.manifest import COMPOSER, VISUAL, Manifest
from composight_training.backbones import Backbone
from composight_training.backbones.name_vectors import word_prompts
from composight_training.datasets.cooccurrence import Cooccurrence
from composight_training.datasets.training_data import TrainingData
from composight_training.datasets.worlds import CompositionIds, World
from composight_training.engine.pathways import Pathways
from composight_training.evaluation.operating_point import LOOSEST_MASK, operating_point
from composight_training.export.confidence import fit_ranking, fit_softmax
from composight_training.export.graphs import export_graph
from composight_training.export.readout import calibrate_words, word_vectors

_READOUT_SAMPLE = 8000


@torch.no_grad()
def embedding_arrays(
    pathways: Pathways, data: TrainingData, manifest: Manifest, backbone: Backbone
) -> dict[str, Floats]:
    vocabulary, names = data.vocabulary, data.dataset.declared

    def compose(ids: CompositionIds) -> Floats:
        vectors: Floats = pathways.composer(
            torch.from_numpy(ids.attributes), torch.from_numpy(ids.objects)
        ).numpy()
        return vectors

    declared = CompositionIds.of(names, vocabulary)
    vectors = compose(declared) if pathways.declared is None else pathways.declared
    rows = {each: row for row, each in enumerate(names)}
    bare = CompositionIds(
        np.full((len(vocabulary.objects), 1), -1), np.arange(len(vocabulary.objects))
    )
    reference = CompositionIds.join([declared, _sample(manifest), bare])
    words = word_vectors(reference, compose(reference), vocabulary)
    shift = (
        np.zeros(words.shape[1], np.float32) if pathways.open_shift is None else pathways.open_shift
    )
    if labels := [each.composition for each in data.dataset.split("train")]:
        prior = Cooccurrence.of(labels, vocabulary).optional_odds()[0]
    else:
        prior = np.tile(words[: len(vocabulary.attributes)] @ shift, (len(vocabulary.objects), 1))
    val = data.val
    scores = pathways.visual(torch.from_numpy(val.features)).numpy() @ words.T
    calibration = calibrate_words(scores, val.ids[val.truth], prior, vocabulary)
    arrays = {
        "compositions": vectors[[rows[each] for each in (*data.seen, *data.unseen)]],
        "feasibility": np.where(vocabulary.applicable(), pathways.feasibility, -1),
        "open_shift": shift,
        "word_vectors": words,
        "word_scales": calibration.scales,
        "word_biases": calibration.biases,
        "pair_biases": calibration.pair_biases,
        "word_prompts": word_prompts(vocabulary, backbone),
    }
    if pathways.graph is not None:
        arrays["graph"] = pathways.graph
    return {name: np.ascontiguousarray(array, np.float32) for name, array in arrays.items()}


def write_pathways(
    pathways: Pathways, data: TrainingData, manifest: Manifest, folder: Path
) -> None:
    sample = _sample(manifest)
    # Noise stands in where there are no images, and the tracer needs sizes above 1.
    noise = np.random.default_rng(0).standard_normal((2, data.features.shape[1]), np.float32)
    export_graph(pathways.visual, folder / VISUAL, features=np.vstack([noise, data.features[:64]]))
    attributes = np.pad(sample.attributes[:256], ((2, 0), (0, 1)), constant_values=-1)
    objects = np.pad(sample.objects[:256], (2, 0))
    export_graph(pathways.composer, folder / COMPOSER, attributes=attributes, objects=objects)


def tuned(model: Model, data: TrainingData, pathways: Pathways) -> Manifest:
    point = operating_point(model, data, pathways.threshold)
    deployed = {
        "bias": point.bias,
        "open_bias": point.open_bias,
        "feasibility_threshold": max(point.feasibility_threshold, LOOSEST_MASK),
        "metrics": point.metrics,
    }
    model = model.with_manifest(model.manifest.model_copy(update=deployed))
    calibrated = {
        "softmax": fit_softmax(model, data.val, open_world=False),
        "open_softmax": fit_softmax(model, data.val, open_world=True),
        "ranking": fit_ranking(model, data.val),
    }
    return model.manifest.model_copy(update=calibrated)


def _sample(manifest: Manifest) -> CompositionIds:
    world = World(manifest.vocabulary, manifest.max_attributes)
    return world.sample(_READOUT_SAMPLE, np.random.default_rng(0))
