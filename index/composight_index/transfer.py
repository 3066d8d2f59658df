"""Copy a whole gallery: to a backup, from one, or onto engines. Nothing is embedded again."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from sqlalchemy import Connection, exists, func, select, union_all

from composight.errors import ConfigError, ConflictError, NotFoundError, UnavailableError
from composight.folders import staged_folder
from composight_index import schema
from composight_index.database import State
from composight_index.files import disk_errors, image_name
from composight_index.ingest import ahead
from composight_index.kept_models import model_name
from composight_index.records import Progress
from composight_index.store import DATABASE_FILE, EMBEDDED, Engines, Store

_COPIERS = 8
_ROWS = 500
_PATIENCE = 60
_HELD = select(exists(schema.images.select()) | exists(schema.customisations.select()))


def backup(
    data: Path, target: Path, *, engines: Engines = EMBEDDED, on_progress: Progress | None = None
) -> int:
    """Make `target` a data folder that holds the gallery as it is now, while writers go on."""
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise ConflictError(f"{target} is in use. Name a new or empty folder.")
    with (
        _existing(data, engines) as source,
        disk_errors(target),
        staged_folder(target) as staged,
        Store(staged, EMBEDDED) as copy,
    ):
        return _copy(source, copy, on_progress)


def restore(
    backup: Path, data: Path, *, engines: Engines = EMBEDDED, on_progress: Progress | None = None
) -> int:
    """Fill an empty gallery from a backup."""
    with _existing(backup, EMBEDDED) as source, Store(data, engines) as target:
        return _copy(source, target, on_progress)


def migrate(data: Path, engines: Engines, *, on_progress: Progress | None = None) -> int:
    """Copy an embedded gallery's records and files to the engines, and leave the folder as it is.

    Milvus needs no copy: the first process to open the gallery fills it from the features.
    """
    if engines == EMBEDDED:
        raise ConfigError("There is nothing to migrate to: set a database, Milvus or files URL.")
    with _existing(data, EMBEDDED) as source, Store(data, engines) as target:
        tables, files = bool(engines.database_url), bool(engines.files_url)
        return _copy(source, target, on_progress, tables=tables, files=files)


def _existing(data: Path, engines: Engines) -> Store:
    if not engines.database_url and not (data / DATABASE_FILE).is_file():
        raise NotFoundError(f"{data} holds no gallery: it has no {DATABASE_FILE}.")
    return Store(data, engines)


def _copy(
    source: Store,
    target: Store,
    on_progress: Progress | None,
    *,
    tables: bool = True,
    files: bool = True,
) -> int:
    """Files first and records in one transaction, so a copy that is cut short can be run again."""
    if tables:
        with target.database.snapshot() as connection:
            _check_empty(connection.execute(_HELD).scalar_one())
    with ExitStack() as stack:
        try:
            # With sweeps held off, the files of the snapshot stay though their images are deleted.
            stack.enter_context(source.database.exclusive("sweep", _PATIENCE))
        except TimeoutError as error:
            raise UnavailableError("Another copy of this gallery is being made.") from error
        snapshot = stack.enter_context(source.database.snapshot())
        state = State(*snapshot.execute(select(schema.state)).one())
        if files:
            _copy_files(source, snapshot, target, state.images, on_progress)
        if tables:
            _copy_tables(snapshot, state, target, on_progress)
    return state.images


def _check_empty(holds_something: bool) -> None:
    if holds_something:
        raise ConflictError("The gallery to be filled is not empty. Use a new folder or database.")


def _copy_files(
    source: Store, snapshot: Connection, target: Store, total: int, on_progress: Progress | None
) -> None:
    for id in snapshot.scalars(select(schema.models.c.id)).all():
        if folder := source.files.fetch(model_name(id)):
            target.files.publish(model_name(id), folder)

    def copy(image: tuple[str, str]) -> None:
        id, sha256 = image
        if not target.files.exists(image_name(sha256)):
            target.files.write(image_name(sha256), source.images.read(id, sha256))

    named = (select(table.c.id, table.c.sha256) for table in (schema.images, schema.waiting))
    images = union_all(*named).execution_options(yield_per=_ROWS)
    with ThreadPoolExecutor(_COPIERS) as pool, snapshot.execute(images) as rows:
        for done, _ in enumerate(ahead(pool, copy, ((r[0], r[1]) for r in rows), _COPIERS), 1):
            if on_progress:
                on_progress("copying files", min(done, total), total)


def _copy_tables(
    snapshot: Connection, state: State, target: Store, on_progress: Progress | None
) -> None:
    tables = [table for table in schema.tables.sorted_tables if table is not schema.state]
    total = sum(snapshot.execute(select(func.count()).select_from(t)).scalar_one() for t in tables)
    done = 0
    with target.database.writing() as write:
        _check_empty(write.execute(_HELD).scalar_one())
        for table in tables:
            write.execute(table.delete())
            with snapshot.execute(select(table).execution_options(yield_per=_ROWS)) as result:
                for rows in result.mappings().partitions():
                    write.execute(table.insert(), [dict(row) for row in rows])
                    done += len(rows)
                    if on_progress:
                        on_progress("copying records", done, total)
        # Under its own name the copy gets its own Milvus collections.
        write.state = replace(state, name=write.state.name)
