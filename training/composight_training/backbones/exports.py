"""The cache of exported backbone folders."""

import hashlib
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from filelock import FileLock

from composight.errors import ConfigError, ModelError, StorageError
from composight.files.cached_copies import copy_or_link, is_cached
from composight.files.folders import cache_folder, scratch_folder, staged_folder
from composight.model.integrity import backbone_checksums, has_checksums, verify_backbone
from composight.model.recipe import BACKBONE_FILES, CHECKSUMS_FILE, RECIPE_FILE, FeatureRecipe
from composight.model.sessions import require_runtime
from composight.progress import Progress
from composight_training.backbones.registry import Exporter, Profile
from composight_training.backbones.weights import Checkpoint, find_checkpoint

DEFAULT_BACKBONE = "google/siglip2-base-patch16-224"
REVISION = 1  # See FeatureRecipe.revision.
PROFILES_VERSION = 8  # It rises whenever the same settings would give other files.
MIN_SIZE, MAX_SIZE = 16, 1024


PROFILES = {
    "accurate": Profile("fp32", None),
    "balanced": Profile("int8", 10),
    "detailed": Profile("int8", None),
    "fast": Profile("int8", 8),
    "fp16": Profile("fp16", None),
    "scenes": Profile("int8", 13),
}


def default_profile(*, regions: bool) -> str:
    """A small object needs patches of its own. One that fills the photo does with far fewer."""
    return "scenes" if regions else "balanced"


def exported_folder(
    name: str, profile: str, size: int | None, on_progress: Progress, *, keep_download: bool = True
) -> Path:
    """The backbone folder for these settings. Of several processes, one makes it and all use it.

    Without `keep_download`, what the hub's cache lacks is deleted once it is exported.
    """
    if profile not in PROFILES:
        raise ConfigError(f"The profile must be one of {', '.join(PROFILES)}, not {profile!r}.")
    if size is not None and not MIN_SIZE <= size <= MAX_SIZE:
        raise ConfigError(f"The input size must be from {MIN_SIZE} to {MAX_SIZE}, not {size}.")
    checkpoint = cache(lambda: find_checkpoint(name))
    # A folder's files can change under its name. A hub name is trusted, so no network is needed.
    identity = f"{name} {checkpoint().digest}" if Path(name).is_dir() else name

    def export(folder: Path) -> None:
        require_runtime()  # Before a download that would be in vain.
        with scratch_folder(folder.with_name("download")) as scratch:
            on_progress("Fetching the backbone", 0, 1)
            source = checkpoint() if keep_download else find_checkpoint(name, scratch)
            on_progress("Fetching the backbone", 1, 1)
            on_progress("Exporting the backbone", 0, 1)
            _export(source, PROFILES[profile], size, folder)
        on_progress("Exporting the backbone", 1, 1)

    return _cached_folder(f"{identity} {profile} {size} {PROFILES_VERSION}", export)


def exported_again(recipe: FeatureRecipe, name: str, on_progress: Progress | None) -> Path:
    """A backbone folder with the features of an earlier export, and with regions."""

    def export(folder: Path) -> None:
        if on_progress:
            on_progress("Exporting the backbone", 0, 1)
        checkpoint = find_checkpoint(name)
        if checkpoint.digest != recipe.weights:
            raise ModelError(f"{name} does not have the weights that the model was made from.")
        exporter = checkpoint.load()
        _complete(checkpoint, exporter, exporter.export_recipe(recipe, folder), folder)
        if on_progress:
            on_progress("Exporting the backbone", 1, 1)

    return _cached_folder(f"{recipe.backbone} {recipe.fingerprint} {PROFILES_VERSION}", export)


def copy_backbone(source: Path, destination: Path) -> None:
    """Give `destination` the files of a backbone folder, with their checksums.

    They are copies, except inside the cache: whoever writes to a linked file changes all its names.
    """
    verify_backbone(source)
    destination.mkdir(parents=True, exist_ok=True)
    for name in BACKBONE_FILES:
        file, target = source / name, destination / name
        if file.exists() and file.resolve() != target.resolve():
            target.unlink(missing_ok=True)
            (copy_or_link if is_cached(target) else shutil.copyfile)(file, target)
    _seal(destination)


def _seal(folder: Path) -> None:
    (folder / CHECKSUMS_FILE).write_bytes(backbone_checksums(folder))


def _is_sound(folder: Path) -> bool:
    """One without checksums is not trusted: users' model folders may hold links to its files."""
    with suppress(ModelError):
        verify_backbone(folder)
        return has_checksums(folder)
    return False


def _export(checkpoint: Checkpoint, profile: Profile, size: int | None, folder: Path) -> None:
    exporter = checkpoint.load()
    _complete(checkpoint, exporter, exporter.export_images(profile, size, folder), folder)


def _complete(
    checkpoint: Checkpoint, exporter: Exporter, recipe: FeatureRecipe, folder: Path
) -> None:
    if recipe.text:  # All profiles share one.
        key = f"{checkpoint.digest} text {PROFILES_VERSION}"
        copy_backbone(_cached_folder(key, exporter.export_texts), folder)
    recipe = recipe.model_copy(update={"revision": REVISION})
    (folder / RECIPE_FILE).write_text(recipe.model_dump_json(indent=2), encoding="utf-8")


def _cached_folder(key: str, make: Callable[[Path], None]) -> Path:
    name = hashlib.sha256(os.fsencode(f"{REVISION} {key}")).hexdigest()[:16]
    folder = cache_folder() / "backbones" / name
    if _is_sound(folder):
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not _is_sound(folder):
                with staged_folder(folder) as staged:
                    make(staged)
                    _seal(staged)
    except OSError as error:
        raise StorageError(
            f"The backbone cannot be written to {folder.parent}: {error}. "
            "Make room there, or set COMPOSIGHT_CACHE to another folder."
        ) from error
    return folder
