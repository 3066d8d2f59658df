"""Finds the gallery and the model that a command is to use."""

import hashlib
import os
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from composight.errors import ModelError, NotFoundError
from composight.files.folders import cache_folder
from composight.model.integrity import verify_model
from composight.progress import Progress
from composight.recognition.recognizer import Recognizer
from composight.vocabulary.vocabulary_file import builtin_vocabulary
from composight_cli.terminal import tell
from composight_index import Gallery
from composight_index.settings import GallerySettings
from composight_index.storage.store import Store, has_gallery
from composight_training.backbones.exports import PROFILES_VERSION


def builtin_folder() -> Path:
    words = hashlib.sha256(builtin_vocabulary().model_dump_json().encode()).hexdigest()[:8]
    name = f"builtin-{version('composight')}-{PROFILES_VERSION}-{words}"
    return cache_folder() / "models" / name


def builtin_model() -> Path:
    """The model of the built-in vocabulary, which is made on first use, and after damage."""
    folder = builtin_folder()
    if not _is_sound(folder):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not _is_sound(folder):
                shutil.rmtree(folder, ignore_errors=True)
                _make_builtin(folder)
    return folder


def _is_sound(folder: Path) -> bool:
    try:
        verify_model(folder)
    except ModelError:
        return False
    return True


def _make_builtin(folder: Path) -> None:
    """In a process of its own, so that torch's memory is not held while serving."""
    tell("Making the built-in model. This happens once, and takes a few minutes.")
    command = [sys.executable, "-P", "-m", "composight_cli", "init", "--out", str(folder)]
    # The user's choices for their own models must not change what the cache holds.
    environment = os.environ | {"COMPOSIGHT_BACKBONE": "", "COMPOSIGHT_PROFILE": ""}
    if subprocess.run(command, env=environment, stdout=subprocess.DEVNULL).returncode:
        raise ModelError(
            "The built-in model was not made. That needs the train extra and one download "
            "of the backbone; without them, pass a model folder with --model."
        )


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
    )


def open_recognizer(settings: GallerySettings, on_progress: Progress) -> Recognizer:
    """The model named; else the gallery's, with what users added to it; else the built-in one."""
    if settings.model is None and has_gallery(settings.data, settings.engines):
        with open_gallery(settings, on_progress, activate=False) as gallery:
            return gallery.recognizer
    return Recognizer.load(settings.model or builtin_model(), settings.device)
