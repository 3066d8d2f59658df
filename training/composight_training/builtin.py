"""The model of the built-in vocabulary, which needs no labels."""

import hashlib
import shutil
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from composight.errors import ModelError
from composight.files.folders import cache_folder
from composight.memory import release_memory
from composight.model.integrity import verify_model
from composight.progress import Progress
from composight.vocabulary.vocabulary_file import builtin_vocabulary
from composight_training.backbones.exports import (
    DEFAULT_BACKBONE,
    PROFILES_VERSION,
    default_profile,
    exported_folder,
)

_NOTE = "Making the built-in model. This happens once: a download of 1.5 GB, and half a minute."


def builtin_folder() -> Path:
    words = hashlib.sha256(builtin_vocabulary().model_dump_json().encode()).hexdigest()[:8]
    name = f"builtin-{version('composight')}-{PROFILES_VERSION}-{words}"
    return cache_folder() / "models" / name


def builtin_model(
    on_progress: Progress | None = None, on_note: Callable[[str], None] | None = None
) -> Path:
    """Its folder in the cache. It is made on first use, and after damage."""
    folder = builtin_folder()
    if not _is_sound(folder):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not _is_sound(folder):
                shutil.rmtree(folder, ignore_errors=True)
                if on_note:
                    on_note(_NOTE)
                _make(folder, on_progress or (lambda *_: None))
    return folder


def _is_sound(folder: Path) -> bool:
    try:
        verify_model(folder)
    except ModelError:
        return False
    return True


def _make(folder: Path, on_progress: Progress) -> None:
    from composight_training.pipeline.zero_shot import init_model

    profile = default_profile(regions=True)
    try:
        exported_folder(DEFAULT_BACKBONE, profile, None, on_progress, keep_download=False)
    except ModelError as error:
        advice = "Without a network, pass a model folder with --model."
        raise ModelError(f"The built-in model was not made. {error} {advice}") from error
    init_model(folder, on_progress=on_progress)
    release_memory()
