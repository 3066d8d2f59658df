"""Checksums of a model's files.

The manifest has those of the pathways, as SHA-256. The backbone's are in its own folder, which
models copy from each other. It is large, so they are XXH3, which is ten times as fast, and a recent
check of unchanged files is trusted.
"""

import hashlib
import json
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError
from xxhash import xxh3_128

from composight.errors import ModelError
from composight.files.folders import cache_folder
from composight.model.manifest import ARRAYS, BACKBONE, COMPOSER, VISUAL, Manifest, read_manifest
from composight.model.recipe import BACKBONE_FILES, CHECKSUMS_FILE, CUDA_GRAPH, read_recipe

TRUSTED_SECONDS = 7 * 24 * 3600
# Less is read in a few milliseconds, within which a file's times may not even show a change.
TRUSTED_FROM_BYTES = 64_000_000

_CHECKSUMS = TypeAdapter(dict[str, str])
REMEDY = "Copy the model folder again."


def checksum(path: Path, algorithm: Any = hashlib.sha256) -> str:
    with path.open("rb") as file:
        return str(hashlib.file_digest(file, algorithm).hexdigest())


def verify_model(folder: Path, *, reread: bool = False) -> Manifest:
    """Raises ModelError, naming the file. With `reread`, no earlier check is trusted."""
    manifest = read_manifest(folder)
    expected = {name: manifest.checksums.get(name) for name in (VISUAL, COMPOSER, ARRAYS)}
    _compare(folder, expected, hashlib.sha256)
    verify_backbone(folder / BACKBONE, reread=reread)
    if has_checksums(folder / BACKBONE):
        check_fingerprint(folder, manifest)
    return manifest


def check_fingerprint(folder: Path, manifest: Manifest) -> None:
    if read_recipe(folder / BACKBONE).fingerprint != manifest.fingerprint:
        raise ModelError(f"{folder / BACKBONE} is not the backbone of model {manifest.id}.")


def has_checksums(backbone: Path) -> bool:
    """The backbones of the first release have none."""
    return (backbone / CHECKSUMS_FILE).exists()


def backbone_checksums(backbone: Path) -> bytes:
    """The content for CHECKSUMS_FILE, from the files as they are now."""
    present = (name for name in BACKBONE_FILES if (backbone / name).exists())
    digests = {name: checksum(backbone / name, xxh3_128) for name in present}
    return _CHECKSUMS.dump_json(digests, indent=1)


def verify_backbone(backbone: Path, *, reread: bool = False) -> None:
    if not has_checksums(backbone):
        return
    try:
        expected = _CHECKSUMS.validate_json((backbone / CHECKSUMS_FILE).read_bytes())
        if not (backbone / CUDA_GRAPH).exists():  # Only a GPU needs it.
            expected.pop(CUDA_GRAPH, None)
        files = [(backbone / name).stat() for name in expected]
    except ValidationError as error:
        raise ModelError(f"{backbone / CHECKSUMS_FILE} is damaged. {REMEDY}") from error
    except OSError as error:
        raise _unreadable(error) from error
    looks = [(each.st_ino, each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in files]
    name = hashlib.sha256(json.dumps([expected, looks]).encode()).hexdigest()
    record = cache_folder() / "verified" / name
    if not reread and _is_recent(record):
        return
    with suppress(OSError):
        record.unlink()
    _compare(backbone, expected, xxh3_128)
    if sum(each.st_size for each in files) >= TRUSTED_FROM_BYTES:
        _note_check(record)


def _compare(folder: Path, expected: Mapping[str, str | None], algorithm: Any) -> None:
    for name, digest in expected.items():
        try:
            intact = checksum(folder / name, algorithm) == digest
        except OSError as error:
            raise _unreadable(error) from error
        if not intact:
            raise ModelError(
                f"{folder / name} is damaged: it does not match its checksum. {REMEDY}"
            )


def _unreadable(error: OSError) -> ModelError:
    return ModelError(f"{error.filename or 'A file'} cannot be read: {error.strerror}. {REMEDY}")


def _is_recent(record: Path) -> bool:
    with suppress(OSError):
        return time.time() - record.stat().st_mtime < TRUSTED_SECONDS
    return False


def _note_check(record: Path) -> None:
    with suppress(OSError):  # Without a cache to write to, each start reads the files.
        record.parent.mkdir(parents=True, exist_ok=True)
        record.touch()
        for other in record.parent.iterdir():
            if not _is_recent(other):
                other.unlink()
