"""Writes a model folder, and chooses on val how the model is deployed."""

import hashlib
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file, save

from composight.arrays import Floats
from composight.errors import StorageError
from composight.files.folders import staged_folder
from composight.model import Model
from composight.model.integrity import checksum
from composight.model.manifest import (
    ARRAYS,
    BACKBONE,
    CARD,
    COMPOSER,
    FORMAT_VERSION,
    MANIFEST,
    TRAINED_ON,
    VISUAL,
    Manifest,
)
from composight.model.region_head import RegionHead
from composight_training.backbones import Backbone
from composight_training.backbones.name_vectors import word_prompts
from composight_training.datasets.cooccurrence import Cooccurrence
from composight_training.datasets.training_data import TrainingData
from composight_training.datasets.worlds import CompositionIds, World
from composight_training.engine.pathways import Pathways
from composight_training.evaluation.operating_point import choose_operating_point
from composight_training.export.card import model_card
from composight_training.export.confidence import fit_ranking, fit_softmax
from composight_training.export.destination import check_destination
from composight_training.export.graphs import export_graph
from composight_training.export.readout import calibrate_words, word_vectors

# The lowest threshold that still masks what `applies_to` and users rule out, which has -1.
_LOOSEST_MASK = -0.999
_UNDECLARED_MAX_ATTRIBUTES = 3
_READOUT_SAMPLE = 8000


def export_model(
    pathways: Pathways,
    problem: TrainingData,
    backbone: Backbone,
    out: Path,
    *,
    method: str,
    seed: int,
    notes: Sequence[str] = (),
    open_world: bool = False,
    regions: RegionHead | None = None,
) -> Model:
    if not len(problem.val.truth):
        notes = (*notes, "No val images calibrated this model, so its probabilities are estimates.")
    manifest = Manifest(
        id="",
        method=method,
        seed=seed,
        fingerprint=backbone.recipe.fingerprint,
        recipe=backbone.recipe,
        vocabulary=problem.vocabulary,
        seen=problem.seen,
        unseen=problem.unseen,
        max_attributes=_max_attributes(problem),
        feasibility_threshold=max(
            -1 if pathways.threshold is None else pathways.threshold, _LOOSEST_MASK
        ),
        open_world=open_world,
        notes=tuple(notes),
        regions=regions.settings if regions else None,
        format_version=FORMAT_VERSION if regions else 1,
    )
    world = World(problem.vocabulary, manifest.max_attributes)
    sample = world.sample(_READOUT_SAMPLE, np.random.default_rng(0))
    arrays = _arrays(pathways, problem, backbone, sample)
    if regions:
        arrays |= regions.weights.arrays()
    with _model_folder(out, backbone, arrays) as folder:
        _export_graphs(pathways, problem, sample, folder)
        if len(problem.val.truth):
            manifest = _tuned(Model(folder, manifest, arrays, "cpu"), problem, pathways)
        _describe(manifest, folder)
    return Model.load(out)


def export_with_regions(model: Model, regions: RegionHead, backbone: Backbone, out: Path) -> Model:
    """`backbone` has the model's own features."""
    changes = {
        "format_version": FORMAT_VERSION,
        "recipe": backbone.recipe,
        "regions": regions.settings,
    }
    arrays = load_file(model.path / ARRAYS) | regions.weights.arrays()
    with _model_folder(out, backbone, arrays) as folder:
        for name in (VISUAL, COMPOSER, TRAINED_ON):
            if (model.path / name).exists():
                shutil.copyfile(model.path / name, folder / name)
        _describe(model.manifest.model_copy(update={**changes, "id": ""}), folder)
    return Model.load(out)


@contextmanager
def _model_folder(out: Path, backbone: Backbone, arrays: dict[str, Floats]) -> Iterator[Path]:
    try:
        with staged_folder(out, check=check_destination) as folder:
            backbone.install(folder / BACKBONE)
            (folder / ARRAYS).write_bytes(save(arrays))
            yield folder
    except OSError as error:
        raise StorageError(f"The model cannot be written to {out}: {error.strerror}.") from error


def _describe(manifest: Manifest, folder: Path) -> None:
    manifest = _sealed(manifest, folder)
    (folder / MANIFEST).write_text(manifest.model_dump_json(indent=1), encoding="utf-8")
    (folder / CARD).write_text(model_card(manifest), encoding="utf-8")


def _max_attributes(data: TrainingData) -> int:
    """As many as any label has and, without labels, a few; always enough for required groups."""
    required = sum(group.pick == "one" for group in data.vocabulary.attribute_groups.values())
    longest = max((len(each.attributes) for each in data.dataset.declared), default=0)
    return max(required, longest, 1 if data.seen else _UNDECLARED_MAX_ATTRIBUTES)


@torch.no_grad()
def _arrays(
    pathways: Pathways, data: TrainingData, backbone: Backbone, sample: CompositionIds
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
    reference = CompositionIds.join([declared, sample, bare])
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


def _export_graphs(
    pathways: Pathways, data: TrainingData, sample: CompositionIds, folder: Path
) -> None:
    # Noise stands in where there are no images, and the tracer needs sizes above 1.
    noise = np.random.default_rng(0).standard_normal((2, data.features.shape[1]), np.float32)
    export_graph(pathways.visual, folder / VISUAL, features=np.vstack([noise, data.features[:64]]))
    attributes = np.pad(sample.attributes[:256], ((2, 0), (0, 1)), constant_values=-1)
    objects = np.pad(sample.objects[:256], (2, 0))
    export_graph(pathways.composer, folder / COMPOSER, attributes=attributes, objects=objects)


def _tuned(model: Model, data: TrainingData, pathways: Pathways) -> Manifest:
    vectors = model.image_vectors(data.val.features)
    point = choose_operating_point(
        model.joint(vectors),
        model.compose(data.dataset.declared),
        model.compose_ids,
        data,
        model.feasibility,
        max_attributes=model.manifest.max_attributes,
        threshold=pathways.threshold,
        open_joint=model.joint(vectors, open_world=True),
    )
    deployed = {
        "bias": point.bias,
        "open_bias": point.open_bias,
        "feasibility_threshold": max(point.feasibility_threshold, _LOOSEST_MASK),
        "metrics": point.metrics,
    }
    model = model.with_manifest(model.manifest.model_copy(update=deployed))
    calibrated = {
        "softmax": fit_softmax(model, data.val, open_world=False),
        "open_softmax": fit_softmax(model, data.val, open_world=True),
        "ranking": fit_ranking(model, data.val),
    }
    return model.manifest.model_copy(update=calibrated)


def _sealed(manifest: Manifest, folder: Path) -> Manifest:
    """With checksums, and an id that changes whenever any answer could."""
    checksums = {name: checksum(folder / name) for name in (VISUAL, COMPOSER, ARRAYS)}
    manifest = manifest.model_copy(update={"checksums": checksums})
    digest = hashlib.sha256(manifest.model_dump_json(exclude={"notes"}).encode()).hexdigest()
    return manifest.model_copy(update={"id": digest[:12]})
