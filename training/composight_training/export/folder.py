"""Writes a model folder, whichever method trained it."""

import hashlib
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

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
from composight.model.regions.head import RegionHead
from composight_training.backbones import Backbone
from composight_training.datasets.training_data import TrainingData
from composight_training.engine.pathways import Pathways
from composight_training.evaluation.operating_point import LOOSEST_MASK, operating_point
from composight_training.export.card import model_card
from composight_training.export.destination import check_destination
from composight_training.export.factorised import (
    factorised_arrays,
    factorised_manifest,
    write_factorised,
)
from composight_training.methods.default import Fitted

_UNDECLARED_MAX_ATTRIBUTES = 3
_UNCALIBRATED = "No held-out labels calibrated this model, so its probabilities are estimates."


def export_model(
    pathways: Fitted | Pathways,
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
    if not (pathways.calibrated_on if isinstance(pathways, Fitted) else len(problem.val.truth)):
        notes = (*notes, _UNCALIBRATED)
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
            -1 if pathways.threshold is None else pathways.threshold, LOOSEST_MASK
        ),
        open_world=open_world,
        notes=tuple(notes),
        regions=regions.settings if regions else None,
        format_version=FORMAT_VERSION if regions else 1,
    )
    of_regions = regions.weights.arrays() if regions else {}
    if isinstance(pathways, Fitted):
        _export_factorised(pathways, problem, manifest, backbone, of_regions, out)
    else:
        _export_embedding(pathways, problem, manifest, backbone, of_regions, out)
    return Model.load(out)


def _export_factorised(
    fitted: Fitted,
    data: TrainingData,
    manifest: Manifest,
    backbone: Backbone,
    of_regions: dict[str, Floats],
    out: Path,
) -> None:
    manifest = factorised_manifest(fitted, manifest)
    arrays = factorised_arrays(fitted, manifest, backbone) | of_regions
    with _model_folder(out, backbone, arrays) as folder:
        write_factorised(fitted, manifest, folder)
        if len(data.val.truth):
            point = operating_point(Model(folder, manifest, arrays, "cpu"), data, fitted.threshold)
            manifest = manifest.model_copy(update={"metrics": point.metrics})
        _describe(manifest, folder)


def _export_embedding(
    pathways: Pathways,
    data: TrainingData,
    manifest: Manifest,
    backbone: Backbone,
    of_regions: dict[str, Floats],
    out: Path,
) -> None:
    # It imports PyTorch, which the default method does without.
    from composight_training.export.embedding import embedding_arrays, tuned, write_pathways

    arrays = embedding_arrays(pathways, data, manifest, backbone) | of_regions
    with _model_folder(out, backbone, arrays) as folder:
        write_pathways(pathways, data, manifest, folder)
        if len(data.val.truth):
            manifest = tuned(Model(folder, manifest, arrays, "cpu"), data, pathways)
        _describe(manifest, folder)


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


def _sealed(manifest: Manifest, folder: Path) -> Manifest:
    """With checksums, and an id that changes whenever any answer could."""
    checksums = {name: checksum(folder / name) for name in (VISUAL, COMPOSER, ARRAYS)}
    manifest = manifest.model_copy(update={"checksums": checksums})
    digest = hashlib.sha256(manifest.model_dump_json(exclude={"notes"}).encode()).hexdigest()
    return manifest.model_copy(update={"id": digest[:12]})
