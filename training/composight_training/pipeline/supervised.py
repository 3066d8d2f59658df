"""From a data set on disk to a model folder."""

import hashlib
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from composight.errors import ConfigError
from composight.files.folders import cache_folder
from composight.model import Model
from composight.model.manifest import read_manifest
from composight.model.sessions import Device
from composight.progress import Progress
from composight_training.backbones import DEFAULT_BACKBONE, Backbone
from composight_training.config import TrainingConfig, read_config
from composight_training.datasets import check_dataset, read_dataset
from composight_training.datasets.training_data import TrainingData
from composight_training.engine.run import Run, torch_device
from composight_training.export import check_destination, export_model
from composight_training.methods.default import train_blend
from composight_training.methods.regions.training import check_scene_training, train_scenes
from composight_training.methods.registry import train_method

PathLike = str | os.PathLike[str]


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
    device: Device = "auto",
    on_progress: Progress | None = None,
    on_note: Callable[[str], None] | None = None,
) -> Model:
    """Train a model into the folder `out`. The arguments override the config.

    `inherit` is a model folder whose backbone to use, so that a gallery's features stay valid.
    After a kill, the same call goes on from the last finished epoch.
    """
    if not isinstance(config, TrainingConfig):
        config = TrainingConfig() if config is None else read_config(Path(config))
    name = None if backbone is None else os.fspath(backbone)
    config = config.updated(method=method, backbone=name, profile=profile, seed=seed)
    out = Path(out)
    _check_paths(out, config)
    checkpoints = cache_folder() / "runs" / hashlib.sha256(bytes(out.resolve())).hexdigest()[:16]
    run = Run(torch_device(device), checkpoints, on_progress, on_note)

    dataset, findings = check_dataset(read_dataset(dataset_path, config.seed), on_progress)
    for message in (*dataset.notes, *findings):
        run.tell(str(message))
    extractor = _backbone(config, inherit, device, run)
    head = None
    if dataset.has_scenes:
        check_scene_training(extractor, config)
        photos = extractor.regions(list(dataset.photos()), on_progress)
        pathways, data, head = train_scenes(dataset, *photos, extractor, config, run)
    else:
        features = extractor.features([sample.image for sample in dataset.samples], on_progress)
        data = TrainingData(dataset, features)
        if config.method == "default":
            pathways = train_blend(data, extractor, config, run)
        else:
            pathways = train_method(config.method, data, extractor, config, run)
    run.progress("Exporting the model", 0, 1)
    model = export_model(
        pathways,
        data,
        extractor,
        out,
        method=config.method,
        seed=config.seed,
        notes=run.notes,
        regions=head,
    )
    run.progress("Exporting the model", 1, 1)
    shutil.rmtree(checkpoints, ignore_errors=True)
    return model


def _check_paths(out: Path, config: TrainingConfig) -> None:
    """Refuse now what would otherwise fail after the features are extracted."""
    check_destination(out)
    if config.words.path and not config.words.path.is_file():
        raise ConfigError(f"The word vectors {config.words.path} (`words.path`) are not a file.")


def _backbone(
    config: TrainingConfig, inherit: PathLike | None, device: Device, run: Run
) -> Backbone:
    if inherit is None:
        return Backbone.prepare(
            config.backbone or DEFAULT_BACKBONE,
            profile=config.profile or "balanced",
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
