"""From a data set on disk to a model folder."""

import hashlib
import os
import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from composight import images
from composight.errors import ConfigError
from composight.files.folders import cache_folder
from composight.model import Model
from composight.model.manifest import read_manifest
from composight.model.sessions import Device
from composight.progress import Progress
from composight_training.backbones import DEFAULT_BACKBONE, Backbone
from composight_training.backbones.exports import default_profile
from composight_training.backbones.registry import require_train_extra
from composight_training.config import TrainingConfig, read_config
from composight_training.datasets import Dataset, check_dataset, read_dataset
from composight_training.datasets.training_data import TrainingData
from composight_training.engine.run import Run, torch_device
from composight_training.export import check_destination, export_model
from composight_training.methods.regions.training import check_scene_training
from composight_training.pipeline.default_model import Photos, train_default
from composight_training.pipeline.unlabelled import unlabelled_features

PathLike = str | os.PathLike[str]

_PHOTOS_FOR_TEST = 300


def train(
    dataset_path: PathLike,
    out: PathLike,
    *,
    method: str | None = None,
    backbone: PathLike | None = None,
    profile: str | None = None,
    seed: int | None = None,
    config: PathLike | TrainingConfig | None = None,
    inherit: PathLike | None = None,
    start: PathLike | None = None,
    photos: Sequence[PathLike] = (),
    device: Device = "auto",
    on_progress: Progress | None = None,
    on_note: Callable[[str], None] | None = None,
) -> Model:
    """Train a model into the folder `out`. The arguments override the config.

    `inherit` is a model folder whose backbone to use, so that a gallery's features stay valid.
    `start` is one to continue from: the new model keeps its backbone, its words and what it learnt.
    `photos` are image files without labels. After a kill, the same call repeats little work.
    """
    if not isinstance(config, TrainingConfig):
        config = TrainingConfig() if config is None else read_config(Path(config))
    name = None if backbone is None else os.fspath(backbone)
    config = config.updated(method=method, backbone=name, profile=profile, seed=seed)
    out = Path(out)
    _check_paths(out, config)
    if config.method != "default" and (start is not None or photos):
        raise ConfigError(
            f"The method {config.method} can neither continue from a model nor learn from photos "
            "without labels. The method default can."
        )
    if start is not None and inherit is not None:
        raise ConfigError("A model that is continued gives its backbone too; drop `inherit`.")
    run = _run(config, out, device, on_progress, on_note)
    earlier = None if start is None else Model.load(start, "cpu")
    dataset = read_dataset(dataset_path, config.seed, earlier.manifest if earlier else None)
    dataset, findings = check_dataset(dataset, on_progress)
    for message in (*dataset.notes, *findings):
        run.tell(str(message))
    extractor = _backbone(config, dataset, inherit if start is None else start, device, run)
    if dataset.has_scenes:
        check_scene_training(extractor, config)
    if config.method != "default":
        return _train_by_paper(dataset, extractor, config, out, run)
    dataset = _with_drawn_splits_learnt(dataset, run)
    files = list(dataset.photos())
    if dataset.has_scenes:
        features, regions = extractor.regions(files, on_progress)
    else:
        features, regions = extractor.features(files, on_progress), None
    hashes = [hashlib.sha256(images.read(file)).hexdigest() for file in files]
    given = Photos(hashes, features, regions, unlabelled_features(photos, dataset, extractor, run))
    return train_default(
        dataset,
        given,
        extractor,
        out,
        run,
        earlier=earlier,
        seed=config.seed,
        open_world=bool(earlier and earlier.manifest.open_world),
    )


def _run(
    config: TrainingConfig,
    out: Path,
    device: Device,
    on_progress: Progress | None,
    on_note: Callable[[str], None] | None,
) -> Run:
    if config.method == "default":
        return Run(on_progress=on_progress, on_note=on_note)
    require_train_extra(f"The method {config.method}", "torch", "onnxscript")
    checkpoints = cache_folder() / "runs" / hashlib.sha256(bytes(out.resolve())).hexdigest()[:16]
    return Run(torch_device(device), checkpoints, on_progress, on_note)


def _with_drawn_splits_learnt(dataset: Dataset, run: Run) -> Dataset:
    """Cross-validation does the work of a val split, and a small test split tells too little."""
    few = len(dataset.photos()) < _PHOTOS_FOR_TEST
    learnt = dataset.drawn & ({"val", "test"} if few else {"val"})
    if learnt:
        run.tell(
            f"The method default cross-validates, so it learns from {' and '.join(sorted(learnt))} "
            "too. To keep photos out of training, name their split in the labels."
        )
    moved = (replace(s, split="train") if s.split in learnt else s for s in dataset.samples)
    return dataset.with_samples(tuple(moved))


def _train_by_paper(
    dataset: Dataset, backbone: Backbone, config: TrainingConfig, out: Path, run: Run
) -> Model:
    from composight_training.methods.registry import train_method  # It imports PyTorch.

    features = backbone.features([sample.image for sample in dataset.samples], run.on_progress)
    data = TrainingData(dataset, features)
    pathways = train_method(config.method, data, backbone, config, run)
    run.progress("Exporting the model", 0, 1)
    model = export_model(
        pathways, data, backbone, out, method=config.method, seed=config.seed, notes=run.notes
    )
    run.progress("Exporting the model", 1, 1)
    if run.checkpoints:
        shutil.rmtree(run.checkpoints, ignore_errors=True)
    return model


def _check_paths(out: Path, config: TrainingConfig) -> None:
    """Refuse now what would otherwise fail after the features are extracted."""
    check_destination(out)
    if config.words.path and not config.words.path.is_file():
        raise ConfigError(f"The word vectors {config.words.path} (`words.path`) are not a file.")


def _backbone(
    config: TrainingConfig, dataset: Dataset, inherit: PathLike | None, device: Device, run: Run
) -> Backbone:
    if inherit is None:
        return Backbone.prepare(
            config.backbone or DEFAULT_BACKBONE,
            profile=config.profile or default_profile(regions=dataset.has_scenes),
            size=config.size,
            device=device,
            on_progress=run.on_progress,
        )
    recipe = read_manifest(Path(inherit)).recipe
    if config.backbone or config.profile or config.size:
        run.tell(
            f"The backbone is inherited ({recipe.backbone} at {recipe.size} pixels), "
            "so the settings `backbone`, `profile` and `size` are not used."
        )
    return Backbone.from_model(inherit, device)
