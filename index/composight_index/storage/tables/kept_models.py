"""The models that a gallery has used. It serves from its own copies, and a switch can be undone."""

import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import select

from composight.errors import (
    ConflictError,
    ModelError,
    NotFoundError,
    StorageError,
    UnavailableError,
)
from composight.model import Model
from composight.model.encoder import ImageEncoder
from composight.model.integrity import REMEDY, backbone_checksums, has_checksums, verify_model
from composight.model.manifest import BACKBONE, MANIFEST
from composight.model.recipe import CHECKSUMS_FILE
from composight_index.records import Failure
from composight_index.storage.database.schema import models
from composight_index.storage.database.transactions import Database
from composight_index.storage.files.local_files import Files, disk_errors, folder_files, replacing

# An id comes from a manifest, and goes into the names of files and collections.
_FIT_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")
_PUBLISH_PATIENCE = 3600


@dataclass(frozen=True, slots=True)
class KeptModel:
    id: str
    method: str
    fingerprint: str
    activated: datetime


def model_name(id: str) -> str:
    return f"models/{id}"


def check_model_id(id: str, folder: Path) -> str:
    if not _FIT_ID.fullmatch(id):
        raise ModelError(f"The manifest in {folder} is damaged: its id is {id!r}.")
    return id


class KeptModels:
    """No method loads the active model, so each works while that one is damaged."""

    def __init__(self, database: Database, files: Files) -> None:
        self._database = database
        self._files = files

    def all(self) -> tuple[KeptModel, ...]:
        """The active model, and then those before it."""
        rows = self._database.rows(select(models).order_by(models.c.sequence.desc()))
        return tuple(
            KeptModel(r.id, r.method, r.fingerprint, datetime.fromtimestamp(r.activated, UTC))
            for r in rows
        )

    def previous(self) -> str:
        if len(kept := self.all()) < 2:
            raise ConflictError("The gallery has had no other model to go back to.")
        return kept[1].id

    def folder(self, id: str, *, reread: bool = False) -> Path:
        """The gallery's copy, on this machine and checked."""
        try:
            folder = self._verified(id, reread)
        except ModelError as error:
            raise ModelError(
                f"The gallery's copy of model {id} is of no use. {str(error).removesuffix(REMEDY)}"
                "To repair it, name a sound copy: `composight switch FOLDER`. "
                "`composight models` lists the others to switch to."
            ) from error
        with suppress(StorageError):  # It still serves from a disk that is full.
            _make_independent(folder)
        return folder

    def faults(self, *, reread: bool = False) -> tuple[Failure, ...]:
        """The kept models that are damaged or missing."""
        faults = []
        for model in self.all():
            try:
                self.folder(model.id, reread=reread)
            except (ModelError, NotFoundError) as error:
                faults.append(Failure(model.id, str(error)))
        return tuple(faults)

    def keep(self, source: Path, *, reread: bool = False) -> Path:
        """The gallery's copy of a model folder, made or repaired if need be.

        With `reread` every byte is compared, and where the two differ the folder is right.
        """
        id = check_model_id(verify_model(source, reread=reread).id, source)
        if folder := self._equal_copy(id, source, reread):
            return folder
        if not has_checksums(source / BACKBONE):  # The best check that is left.
            ImageEncoder.load(source / BACKBONE, "cpu")
        with self._publishing():
            if folder := self._equal_copy(id, source, reread):
                return folder
            self._files.unpublish(model_name(id))
            self._files.publish(model_name(id), source)
            return self.folder(id)

    def record(self, model: Model, *, named: bool) -> None:
        """Make a kept model the active one. `named` also notes it as the one opened with."""
        with self._publishing():
            self.folder(model.id)  # It may have been removed while its index was built.
            with self._database.writing() as write:
                if named:
                    write.state.named_model = model.id
                if write.state.model != model.id:
                    write.state.model = model.id
                    write.execute(models.delete().where(models.c.id == model.id))
                    row = {"id": model.id, "fingerprint": model.fingerprint}
                    row |= {"method": model.manifest.method}
                    when = {"activated": time.time(), "sequence": write.number()}
                    write.execute(models.insert().values(**row, **when))

    def remove(self, id: str) -> None:
        """Delete the copy of a model that is not the active one."""
        with self._publishing():
            if id == self._database.state().model:
                raise ConflictError(f"Model {id} is the active one. Switch to another first.")
            if all(model.id != id for model in self.all()):
                raise NotFoundError(f"The gallery keeps no model {id!r}, so none was removed.")
            self._files.unpublish(model_name(id))
            own = models.delete().where(models.c.id == id)
            self._database.write_with_room(lambda write: write.execute(own))

    def prune(self, keep: int = 2) -> tuple[KeptModel, ...]:
        """Remove all but the `keep` models used last, and return them. The active one stays."""
        removed = self.all()[max(keep, 1) :]
        for model in removed:
            self.remove(model.id)
        return removed

    def drop_unused(self, id: str) -> None:
        """Delete the copy that a failed switch made."""
        with suppress(StorageError, UnavailableError), self._publishing():
            if all(model.id != id for model in self.all()):
                self._files.unpublish(model_name(id))

    def _verified(self, id: str, reread: bool) -> Path:
        with suppress(ModelError):
            return self._fetched(id, reread)
        self._files.forget(model_name(id))  # The damage may be in this machine's download alone.
        return self._fetched(id, reread=True)

    def _fetched(self, id: str, reread: bool) -> Path:
        folder = self._files.fetch(model_name(id)) if _FIT_ID.fullmatch(id) else None
        if folder is None:
            raise NotFoundError(f"The gallery keeps no model {id!r}. Name a model folder instead.")
        if (found := verify_model(folder, reread=reread).id) != id:
            raise ModelError(f"{folder} holds another model, {found}. ")
        return folder

    def _equal_copy(self, id: str, source: Path, reread: bool) -> Path | None:
        try:
            folder = self.folder(id, reread=reread)
        except (ModelError, NotFoundError):
            return None
        with disk_errors(source):
            equal = (folder / MANIFEST).read_bytes() == (source / MANIFEST).read_bytes()
            if equal and reread:
                equal = _checksums(folder / BACKBONE) == _checksums(source / BACKBONE)
        return folder if equal else None

    @contextmanager
    def _publishing(self) -> Iterator[None]:
        with self._database.exclusive("publish", _PUBLISH_PATIENCE):
            yield


def _checksums(backbone: Path) -> bytes:
    if has_checksums(backbone):
        return (backbone / CHECKSUMS_FILE).read_bytes()
    return backbone_checksums(backbone)


def _make_independent(folder: Path) -> None:
    """The first release's copies were hard links to the user's files, and had no checksums."""
    if has_checksums(folder / BACKBONE):
        return
    with disk_errors(folder):
        for path in (folder / name for name in folder_files(folder)):
            if path.stat().st_nlink > 1:
                with path.open("rb") as linked, replacing(path) as own:
                    shutil.copyfileobj(linked, own)
        with replacing(folder / BACKBONE / CHECKSUMS_FILE) as file:
            file.write(backbone_checksums(folder / BACKBONE))
