"""Find a backbone's files, in a local folder or on the Hugging Face hub."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from composight.errors import ModelError
from composight_training.backbones.registry import (
    Exporter,
    Family,
    Source,
    family_of,
    require_train_extra,
)

WEIGHTS_FILE = "model.safetensors"  # Never a pickle, which could run code.
# The models that we choose, so that a push to the hub cannot change anyone's features.
_COMMITS = {
    "google/siglip2-base-patch16-224": "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}


@dataclass(frozen=True)
class Checkpoint:
    name: str
    folder: Path
    family: Family

    def load(self) -> Exporter:
        return self.family.load(Source(self.name, self.folder, self.digest))

    @cached_property
    def digest(self) -> str:
        whole = hashlib.sha256()
        for name in (WEIGHTS_FILE, *self.family.files):
            with (self.folder / name).open("rb") as file:
                whole.update(hashlib.file_digest(file, "sha256").digest())
        # A library that saves the same model again stamps its own version into the file.
        config = read_json(self.folder / "config.json")
        config.pop("transformers_version", None)
        whole.update(json.dumps(config, sort_keys=True).encode())
        return whole.hexdigest()


def find_checkpoint(name: str, scratch: Path | None = None) -> Checkpoint:
    """`name` is a folder, a hub name, or a name from `timm.list_pretrained()`.

    With `scratch`, the download goes there, unless the hub's cache has the weights already.
    """
    if scratch and _is_downloaded(name):
        scratch = None
    config_file = fetch(name, "config.json", scratch)
    config = read_json(config_file)
    family = family_of(name, config)
    for file in (WEIGHTS_FILE, *family.files):
        fetch(name, file, scratch)
    return Checkpoint(name, config_file.parent, family)


def fetch(name: str, file: str, cache: Path | None = None) -> Path:
    if Path(name).is_dir():
        if not (Path(name) / file).is_file():
            raise ModelError(f"The backbone folder {name} has no {file}.")
        return Path(name) / file
    from huggingface_hub import hf_hub_download

    repository = _repository(name)
    commit = _COMMITS.get(repository)
    try:
        return Path(hf_hub_download(repository, file, revision=commit, cache_dir=cache))
    except Exception as error:  # Network, disk and naming errors share no base class.
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(
            f"{name} is not a folder, and its {file} cannot be downloaded: {cause}"
        ) from error


def read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, TypeError, ValueError) as error:
        raise ModelError(f"{path} cannot be read: {error}") from error


def _is_downloaded(name: str) -> bool:
    from huggingface_hub import try_to_load_from_cache

    return isinstance(try_to_load_from_cache(name, WEIGHTS_FILE, revision=_COMMITS.get(name)), str)


def _repository(name: str) -> str:
    if "/" in name:
        return name
    require_train_extra(f"{name} is not a folder, and looking it up", "timm")
    import timm

    try:
        repository = timm.models.get_pretrained_cfg(name, allow_unregistered=False).hf_hub_id
    except RuntimeError:
        repository = None
    if not repository:
        raise ModelError(f"The backbone {name} is neither a folder nor a pretrained timm model.")
    return str(repository)
