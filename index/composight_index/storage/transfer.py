"""Copy a whole gallery: to a backup, from one, or onto engines. Nothing is embedded again."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from sqlalchemy import Connection, func, select, union_all

from composight.errors import (
    ConfigError,
    ConflictError,
    ModelError,
    StorageError,
    UnavailableError,
)
from composight.files.folders import check_empty, scratch_folder, staged_folder
from composight.model.integrity import REMEDY, verify_model
from composight.parallel import ahead
from composight.progress import Progress
from composight_index.records import Failure
from composight_index.storage.database import schema
from composight_index.storage.database.dialects import Sqlite
from composight_index.storage.database.transactions import Database, State
from composight_index.storage.files.local_files import (
    LocalFiles,
    disk_errors,
    image_name,
    remove_partial_files,
)
from composight_index.storage.store import (
    DATABASE_FILE,
    EMBEDDED,
    HOLDS_SOMETHING,
    UNFINISHED_FILE,
    Engines,
    Parts,
    Store,
    check_format,
    no_gallery,
    unfinished,
)
from composight_index.storage.tables.kept_models import model_name

OnDamage = Callable[[Failure], None]
"""Is told of each damaged image or model, whose file the copy then goes without."""

_COPIERS = 8
_ROWS = 500
_PATIENCE = 60


def backup(
    data: Path,
    target: Path,
    *,
    engines: Engines = EMBEDDED,
    on_progress: Progress | None = None,
    on_damage: OnDamage | None = None,
) -> int:
    """Make `target` a data folder that holds the gallery as it is now, while writers go on."""
    with (
        Store.existing(data, engines) as source,
        disk_errors(target),
        staged_folder(target, check=check_empty) as staged,
        Store(staged) as copy,
    ):
        return _Copy(source, copy, on_progress, on_damage).run()


def restore(
    backup: Path,
    data: Path,
    *,
    engines: Engines = EMBEDDED,
    on_progress: Progress | None = None,
    on_damage: OnDamage | None = None,
) -> int:
    """Fill an empty gallery from a backup, which is only read."""
    if not (backup / DATABASE_FILE).is_file():
        raise no_gallery(backup)
    if (backup / UNFINISHED_FILE).exists():
        raise unfinished(backup)
    with disk_errors(backup):
        check_format(backup)
    with _filling(data, engines) as target, _read_only(backup, target.folder) as source:
        return _Copy(source, target, on_progress, on_damage).run()


def migrate(
    data: Path,
    engines: Engines,
    *,
    on_progress: Progress | None = None,
    on_damage: OnDamage | None = None,
) -> int:
    """Copy an embedded gallery's records and files to the engines, and leave the folder as it is.

    Milvus needs no copy: the first process to open the gallery fills it from the features.
    """
    if engines == EMBEDDED:
        raise ConfigError("There is nothing to migrate to: set a database, Milvus or files URL.")
    tables, files = bool(engines.database_url), bool(engines.files_url)
    with (
        Store.existing(data) as source,
        _filling(data, engines) if tables else Store(data, engines) as target,
    ):
        return _Copy(source, target, on_progress, on_damage).run(tables=tables, files=files)


@contextmanager
def _filling(data: Path, engines: Engines) -> Iterator[Store]:
    """Until the block has succeeded, the gallery does not pass for a sound and empty one."""
    with Store(data, engines, filling=True) as target:
        if target.database.rows(HOLDS_SOMETHING)[0][0]:
            target.finished()
            raise _not_empty()
        with disk_errors(target.folder):
            remove_partial_files(target.folder)
        yield target
        target.finished()


@contextmanager
def _read_only(backup: Path, room: Path) -> Iterator[Parts]:
    """Its database is opened in a copy, since that takes locks, a log and perhaps a migration."""
    with disk_errors(room), scratch_folder(room / "backup") as scratch:
        dialect = Sqlite.copy_of(backup / DATABASE_FILE, scratch / DATABASE_FILE)
        with Parts(Database(dialect), LocalFiles(backup)) as source:
            yield source


def _not_empty() -> ConflictError:
    return ConflictError("The gallery to be filled is not empty. Use a new folder or database.")


@dataclass(frozen=True)
class _Copy:
    source: Parts
    target: Store
    on_progress: Progress | None
    on_damage: OnDamage | None

    def run(self, *, tables: bool = True, files: bool = True) -> int:
        """Files first and records in one transaction, so one that is cut short can be run again."""
        database = self.source.database
        with ExitStack() as stack:
            try:
                # With sweeps held off, the snapshot's files stay though their images are deleted.
                stack.enter_context(database.exclusive("sweep", _PATIENCE))
            except TimeoutError as error:
                raise UnavailableError("Another copy of this gallery is being made.") from error
            snapshot = stack.enter_context(database.snapshot())
            state = State(*snapshot.execute(select(schema.state)).one())
            if files:
                for id in snapshot.scalars(select(schema.models.c.id)).all():
                    self._copy_model(id)
                self._copy_images(snapshot, state.images)
            if tables:
                self._copy_tables(snapshot, state)
        return state.images

    def _copy_model(self, id: str) -> None:
        if (folder := self.source.files.fetch(model_name(id))) is None:
            self._report(Failure(id, f"The copy of model {id} is missing."))
            return
        try:
            verify_model(folder, reread=True)
        except ModelError as error:
            cause = str(error).removesuffix(REMEDY).strip()
            self._report(Failure(id, f"The copy of model {id} is of no use. {cause}"))
        else:
            self.target.files.publish(model_name(id), folder)

    def _copy_images(self, snapshot: Connection, total: int) -> None:
        def copy(image: tuple[str, str]) -> Failure | None:
            id, sha256 = image
            with suppress(StorageError):  # What an earlier try left counts only if it is sound.
                if self.target.images.content(sha256) is not None:
                    return None
            try:
                data = self.source.images.content(sha256)
            except StorageError as error:
                return Failure(id, f"The stored file of {id!r} cannot be read: {error}")
            if data is None:
                return Failure(id, f"The stored file of {id!r} is missing or damaged.")
            self.target.files.write(image_name(sha256), data)
            return None

        named = (select(table.c.id, table.c.sha256) for table in (schema.images, schema.waiting))
        images = union_all(*named).execution_options(yield_per=_ROWS)
        with ThreadPoolExecutor(_COPIERS) as pool, snapshot.execute(images) as rows:
            copies = ahead(pool, copy, ((row[0], row[1]) for row in rows), _COPIERS)
            for done, failure in enumerate(copies, 1):
                if failure:
                    self._report(failure)
                if self.on_progress:
                    self.on_progress("copying files", min(done, total), total)

    def _copy_tables(self, snapshot: Connection, state: State) -> None:
        # Sweeps belong to the files that they ran on.
        left_out = schema.state, schema.swept
        tables = [table for table in schema.tables.sorted_tables if table not in left_out]
        counts = (snapshot.execute(select(func.count()).select_from(table)) for table in tables)
        done, total = 0, sum(count.scalar_one() for count in counts)
        with self.target.database.writing() as write:
            if write.execute(HOLDS_SOMETHING).scalar_one():
                raise _not_empty()
            write.execute(schema.swept.delete())
            for table in tables:
                write.execute(table.delete())
                with snapshot.execute(select(table).execution_options(yield_per=_ROWS)) as result:
                    for rows in result.mappings().partitions():
                        write.execute(table.insert(), [dict(row) for row in rows])
                        done += len(rows)
                        if self.on_progress:
                            self.on_progress("copying records", done, total)
            # Under its own name the copy gets its own Milvus collections.
            write.state = replace(state, name=write.state.name)

    def _report(self, failure: Failure) -> None:
        if self.on_damage is None:
            raise StorageError(
                f"{failure.message} `composight doctor --all-images` says how to "
                "repair it; to copy all the rest, pass --skip-damaged."
            )
        self.on_damage(failure)
