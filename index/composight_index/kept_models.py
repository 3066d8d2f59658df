"""The models that a gallery has used. It keeps its own copies, so a switch can be undone."""

import re
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import select

from composight.errors import ModelError, NotFoundError
from composight.model import Model
from composight_index.schema import models
from composight_index.store import Store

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


def check_model_id(model: Model) -> Model:
    if not _FIT_ID.fullmatch(model.id):
        raise ModelError(f"The manifest in {model.path} is damaged: its id is {model.id!r}.")
    return model


def kept_models(store: Store) -> tuple[KeptModel, ...]:
    """The active model, and then those before it."""
    rows = store.database.rows(select(models).order_by(models.c.sequence.desc()))
    return tuple(
        KeptModel(row.id, row.method, row.fingerprint, datetime.fromtimestamp(row.activated, UTC))
        for row in rows
    )


def model_folder(store: Store, id: str) -> Path:
    folder = store.files.fetch(model_name(id)) if _FIT_ID.fullmatch(id) else None
    if folder is None:
        raise NotFoundError(f"The gallery keeps no model {id!r}. Name a model folder instead.")
    return folder


def record_model(store: Store, model: Model, *, named: bool) -> None:
    """Make this the active model of every process. `named` also notes it as the one opened with."""
    with store.database.exclusive("publish", _PUBLISH_PATIENCE):
        store.files.publish(model_name(model.id), model.path)
    with store.database.writing() as write:
        if named:
            write.state.named_model = model.id
        if write.state.model != model.id:
            write.state.model = model.id
            write.execute(models.delete().where(models.c.id == model.id))
            write.execute(
                models.insert().values(
                    id=model.id,
                    method=model.manifest.method,
                    fingerprint=model.fingerprint,
                    activated=time.time(),
                    sequence=write.number(),
                )
            )
