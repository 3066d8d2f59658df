"""Finds the gallery and the model that a command is to use."""

import hashlib
import shutil
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from composight.errors import ModelError, NotFoundError
from composight.files.folders import cache_folder
from composight.memory import release_memory
from composight.model.integrity import verify_model
from composight.progress import Progress
from composight.recognition.recognizer import Recognizer
from composight.vocabulary.vocabulary_file import builtin_vocabulary
from composight_cli.terminal import progress, tell
from composight_index import Gallery
from composight_index.settings import GallerySettings
from composight_index.storage.store import Store, has_gallery
from composight_training.backbones.exports import (
    DEFAULT_BACKBONE,
    PROFILES_VERSION,
    exported_folder,
)


def builtin_folder() -> Path:
    words = hashlib.sha256(builtin_vocabulary().model_dump_json().encode()).hexdigest()[:8]
    name = f"builtin-{version('composight')}-{PROFILES_VERSION}-{words}"
    return cache_folder() / "models" / name


def builtin_model(on_progress: Progress | None = None) -> Path:
    """The model of the built-in vocabulary, which is made on first use, and after damage."""
    folder = builtin_folder()
    if not _is_sound(folder):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not _is_sound(folder):
                shutil.rmtree(folder, ignore_errors=True)
                _make_builtin(folder, on_progress)
    return folder


def _is_sound(folder: Path) -> bool:
    try:
        verify_model(folder)
    except ModelError:
        return False
    return True


def _make_builtin(folder: Path, on_progress: Progress | None) -> None:
    from composight_training.pipeline.zero_shot import init_model

    tell("Making the built-in model. This happens once: a download of 1.5 GB, and half a minute.")
    with progress() as show:

        def report(stage: str, done: int, total: int) -> None:
            show(stage, done, total)
            if on_progress:
                on_progress(stage, done, total)

        try:
            exported_folder(DEFAULT_BACKBONE, "balanced", None, report, keep_download=False)
        except ModelError as error:
            advice = "Without a network, pass a model folder with --model."
            raise ModelError(f"The built-in model was not made. {error} {advice}") from error
        init_model(folder, on_progress=report)
    release_memory()


def require_gallery(settings: GallerySettings) -> None:
    if not has_gallery(settings.data, settings.engines):
        raise NotFoundError(
            f"There is no gallery in {settings.data}. Fill one with `composight index FOLDER`, "
            "or name another with --data."
        )


def open_store(settings: GallerySettings) -> Store:
    """For work that needs no model."""
    require_gallery(settings)
    return Store(settings.data, settings.engines)


def open_gallery(
    settings: GallerySettings, on_progress: Progress, *, activate: bool = True
) -> Gallery:
    return Gallery.open(
        settings.data,
        settings.model,
        default_model=builtin_model,
        activate=activate,
        device=settings.device,
        engines=settings.engines,
        on_progress=on_progress,
        price_field=settings.price_field,
    )


def open_recognizer(settings: GallerySettings, on_progress: Progress) -> Recognizer:
    """The model named; else the gallery's, with what users added to it; else the built-in one."""
    if settings.model is None and has_gallery(settings.data, settings.engines):
        with open_gallery(settings, on_progress, activate=False) as gallery:
            return gallery.recognizer
    return Recognizer.load(settings.model or builtin_model(), settings.device)
