"""All that differs between SQLite and PostgreSQL."""

import shutil
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Protocol, Self

import filelock
from sqlalchemy import (
    URL,
    Connection,
    Engine,
    Executable,
    Table,
    create_engine,
    event,
    func,
    make_url,
    select,
)
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError

from composight.errors import (
    ComposightError,
    ConfigError,
    MissingExtraError,
    StorageError,
    StorageFullError,
    UnavailableError,
)
from composight_index.storage.database.reserve import Reserve
from composight_index.storage.files.local_files import disk_errors

WRITE_PATIENCE = 30
_LEAST_ROOM = 64 << 10

DriverSql = tuple[str, tuple[object, ...]]
"""A statement in the driver's own style, with its parameters."""


class Dialect(Protocol):
    engine: Engine
    begin_write: str
    begin_snapshot: str

    def insert_if_absent(self, table: Table) -> Executable: ...

    def text_search(self, clauses: Sequence[Sequence[str]], limit: int) -> DriverSql:
        """Selects the keys that have a token of every clause, as one text with commas, or null.

        A token has no quote or backslash: see `text_tokens`.
        """

    def exclusive(self, name: str, timeout: float) -> AbstractContextManager[None]:
        """A lock across processes that dies with its holder. Raises TimeoutError."""

    def explain(self, error: DBAPIError) -> ComposightError | None:
        """Our error for a fault of the engine, and None for a fault of our own SQL."""

    def keep_room(self) -> None:
        """Set aside the disk space that deleting will need. Raises StorageFullError."""

    def make_room(self) -> bool:
        """Give up some of that space. False if none is left."""

    def check(self, connection: Connection) -> None:
        """Read the whole database, and raise StorageError if it is damaged."""


class Sqlite:
    begin_write = "BEGIN IMMEDIATE"
    begin_snapshot = "BEGIN"

    def __init__(self, path: Path) -> None:
        self._path = path
        self.engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": WRITE_PATIENCE},
            max_overflow=-1,
        )
        event.listen(self.engine, "connect", self._configure)
        self._reserve = Reserve(path.with_name(f"{path.name}-reserve"))

    @classmethod
    def copy_of(cls, original: Path, path: Path) -> Self:
        """A checked copy at `path`. Nothing is written beside the original."""
        has_log = original.with_name(f"{original.name}-wal").exists()
        address = f"{original.resolve().as_uri()}?{'mode=ro' if has_log else 'immutable=1'}"
        try:
            with (
                closing(sqlite3.connect(address, uri=True)) as source,
                closing(sqlite3.connect(path)) as copy,
            ):
                source.backup(copy)
                copy.execute("SELECT name FROM state")
                [fault] = copy.execute("PRAGMA quick_check(1)").fetchone()
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_FULL:
                raise _full(path) from error
            fault = str(error)
        if fault != "ok":
            raise StorageError(f"{original} is damaged ({fault}). Use another backup.")
        return cls(path)

    def keep_room(self) -> None:
        with disk_errors(self._path.parent):
            self._reserve.fill()

    def make_room(self) -> bool:
        with disk_errors(self._path.parent):
            released = self._reserve.release()
        # A log that has been carried into the database is written over, and needs no more space.
        with suppress(sqlite3.Error), closing(sqlite3.connect(self._path, timeout=0.1)) as own:
            own.execute("PRAGMA wal_checkpoint(RESTART)")
        return released

    def check(self, connection: Connection) -> None:
        if (fault := connection.exec_driver_sql("PRAGMA quick_check(1)").scalar()) != "ok":
            raise StorageError(f"{self._path} is damaged ({fault}). Restore a backup.")

    def _configure(self, connection: sqlite3.Connection, _: object) -> None:
        # A change of journal mode fails at once if another process is making it too.
        if connection.execute("PRAGMA journal_mode").fetchone()[0] != "wal":
            with self.exclusive("journal", WRITE_PATIENCE):
                connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")

    def insert_if_absent(self, table: Table) -> Executable:
        return sqlite.insert(table).on_conflict_do_nothing()

    def text_search(self, clauses: Sequence[Sequence[str]], limit: int) -> DriverSql:
        query = " AND ".join('("' + '" OR "'.join(clause) + '")' for clause in clauses)
        found = "SELECT rowid AS key FROM texts_index WHERE texts_index MATCH ? LIMIT ?"
        return f"SELECT group_concat(key) FROM ({found})", (query, limit)

    @contextmanager
    def exclusive(self, name: str, timeout: float) -> Iterator[None]:
        with filelock.FileLock(self._path.parent / "locks" / name, timeout=timeout):
            yield

    def explain(self, error: DBAPIError) -> ComposightError | None:
        code = getattr(error.orig, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
        if code in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT):
            return None
        # With no room for its shared memory, SQLite reports only that the disk has failed.
        if code == sqlite3.SQLITE_FULL or (code == sqlite3.SQLITE_IOERR and self._has_no_room()):
            return _full(self._path)
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            return UnavailableError(f"Another process holds {self._path} locked. Try again.")
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return StorageError(f"{self._path} is damaged ({error.orig}). Restore a backup.")
        return StorageError(
            f"{self._path} cannot be used ({error.orig}). Check its permissions and free space."
        )

    def _has_no_room(self) -> bool:
        with suppress(OSError):
            return shutil.disk_usage(self._path.parent).free < _LEAST_ROOM
        return False


def _full(path: Path) -> StorageFullError:
    return StorageFullError(f"The disk of {path} is full. Free some space.")


class Postgres:
    begin_write = f"SET LOCAL lock_timeout = '{WRITE_PATIENCE}s'"
    begin_snapshot = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"

    def __init__(self, address: str) -> None:
        try:
            url = make_url(address)
        except (ArgumentError, ValueError):
            url = None
        if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
            raise ConfigError("The database URL must be like postgresql://user@host:5432/name.")
        defaults = {"connect_timeout": "3", "tcp_user_timeout": "10000", "client_encoding": "utf8"}
        url = url.set(drivername="postgresql+psycopg", query={**defaults, **url.query})
        try:
            self.engine = create_engine(
                url,
                pool_pre_ping=True,
                pool_size=8,
                max_overflow=24,
                # Under a stricter default of the server's, a lock would keep its snapshot.
                isolation_level="READ COMMITTED",
            )
        except ImportError as error:
            raise MissingExtraError("PostgreSQL needs composight[scale].") from error

    def insert_if_absent(self, table: Table) -> Executable:
        from sqlalchemy.dialects import postgresql  # Slow to import, and seldom needed.

        return postgresql.insert(table).on_conflict_do_nothing()

    def text_search(self, clauses: Sequence[Sequence[str]], limit: int) -> DriverSql:
        query = " & ".join("('" + "' | '".join(clause) + "')" for clause in clauses)
        # Materialised, or a small limit would make the planner read the table and not its index.
        return (
            "WITH found AS MATERIALIZED (SELECT key FROM texts WHERE"
            " array_to_tsvector(string_to_array(tokens, ' ')) @@ CAST(%s AS tsquery))"
            " SELECT string_agg(CAST(key AS text), ',') FROM (SELECT key FROM found LIMIT %s) k"
        ), (query, limit)

    def keep_room(self) -> None:
        """The server's disk, like its soundness, is its administrator's to watch."""

    def make_room(self) -> bool:
        return False

    def check(self, connection: Connection) -> None:
        pass

    @contextmanager
    def exclusive(self, name: str, timeout: float) -> Iterator[None]:
        with self.engine.connect() as connection:
            connection.exec_driver_sql(f"SET LOCAL lock_timeout = {max(int(timeout * 1000), 1)}")
            try:
                connection.execute(select(func.pg_advisory_xact_lock(zlib.crc32(name.encode()))))
            except DBAPIError as error:
                if getattr(error.orig, "sqlstate", None) == "55P03":
                    raise TimeoutError(name) from error
                raise
            # The last query's snapshot holds vacuum back until another statement comes. This one
            # takes none, and keeps the server from ending the lock as an idle transaction.
            connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
            yield

    def explain(self, error: DBAPIError) -> ComposightError | None:
        code = getattr(error.orig, "sqlstate", None) or "08"  # A lost connection has no code.
        cause = str(error.orig).partition("\n")[0]
        if code == "53100":
            return StorageFullError("PostgreSQL's disk is full. Free some space.")
        if code in ("42501", "42P07"):
            return StorageError(f"Composight needs a database of its own to write to: {cause}")
        if code[:2] in ("08", "25", "28", "3D", "40", "53", "55", "57", "58"):
            return UnavailableError(f"PostgreSQL is not available: {cause}")
        return None
