"""Where a model may be written: a new or empty folder, or one that holds only a model of ours."""

import os
from pathlib import Path

from composight.errors import ConfigError, ModelError
from composight.model.manifest import BACKBONE, CARD, MODEL_FILES, read_manifest
from composight_training.export.card import model_card

_DESKTOP_LITTER = (".DS_Store", "Thumbs.db")


def check_destination(out: Path) -> None:
    """Refuse now what would otherwise fail, or replace a user's files, after the long work."""
    if out.exists() and (cause := _why_not_ours(out)):
        raise ConfigError(
            f"{out} exists and is not a model folder that can be replaced: {cause}. "
            "Choose another place."
        )
    parent = next(folder for folder in out.resolve().parents if folder.exists())
    if not parent.is_dir() or not os.access(parent, os.W_OK):
        raise ConfigError(f"Cannot write {out}: {parent} is not a writable folder.")


def _why_not_ours(out: Path) -> str | None:
    if not out.is_dir():
        return "it is a file"
    held = [
        path
        for folder in (out, out / BACKBONE)
        for path in sorted(folder.glob("*"))
        if path.name not in _DESKTOP_LITTER
    ]
    for path in held:
        name = path.relative_to(out).as_posix()
        if not (name == BACKBONE if path.is_dir() else name in MODEL_FILES):
            return f"it holds {name}"
    if not held:
        return None
    try:
        card = model_card(read_manifest(out))
    except ModelError:
        return "it has no manifest of a Composight model"
    if (out / CARD).exists() and (out / CARD).read_text("utf-8", "replace") != card:
        return f"its {CARD} has been edited"
    return None
