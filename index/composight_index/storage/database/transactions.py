"""The gallery's truth: transactions that number their writes."""

import secrets
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

from sqlalchemy import Connection, Executable, Row, column, inspect, select, table
from sqlalchemy.exc import DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from sqlalchemy.pool import PoolProxiedConnection

from composight.errors import FormatVersionError, StorageFullError, UnavailableError
from composight_index.storage.database import schema
from composight_index.storage.database.dialects import WRITE_PATIENCE, Dialect
from composight_index.storage.database.text_rows import update_texts

AnyRow = Row[*tuple[Any, ...]]

_Result = TypeVar("_Result")
_STATE = select(schema.state)
_STATE_SQL = str(_STATE)


class Mark(NamedTuple):
    """A place in the gallery's history."""

    sequence: int = 0
    token: int = 0


@dataclass
class State:
    """The row of `schema.state`."""

    name: str
    sequence: int
    token: int
    customised: int
    images: int
    sweeps: int
    model: str | None
    named_model: str | None

    @property
    def mark(self) -> Mark:
        return Mark(self.sequence, self.token)


class Write:
    """The one write transaction now open in any process. Changes to `state` are saved with it."""

    def __init__(self, connection: Connection, state: State) -> None:
        self.execute = connection.execute
        self.state = state
        self.changes: list[dict[str, int | None]] = []

    def number(self, retired: int | None = None) -> int:
        """The next sequence number. `retired` is the key of an image that this write ends."""
        self.state.sequence += 1
        self.state.token = secrets.randbits(63)
        self.changes.append({**self.state.mark._asdict(), "retired": retired, "revised": None})
        return self.state.sequence

    def revise(self, key: int) -> None:
        """Number a change to an image's metadata or label. It keeps its key and its vectors."""
        self.number()
        self.changes[-1]["revised"] = key

    def keys(self, change: Literal["retired", "revised"]) -> set[int]:
        return {key for each in self.changes if (key := each[change]) is not None}


class Database:
    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self.insert_if_absent = dialect.insert_if_absent
        self.keep_room = dialect.keep_room
        self.placeholder = "?" if dialect.engine.dialect.paramstyle == "qmark" else "%s"
        # SQLite makes a second writer poll; threads queue better here.
        self._writer = threading.Lock()
        try:
            self._with_room(self._migrate)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._dialect.engine.dispose()

    def state(self) -> State:
        return State(*self.driver_rows(_STATE_SQL)[0])

    def text_search(self, clauses: Sequence[Sequence[str]], limit: int) -> str | None:
        """See `Dialect.text_search`."""
        keys: str | None = self.driver_rows(*self._dialect.text_search(clauses, limit))[0][0]
        return keys

    def driver_rows(self, sql: str, parameters: Sequence[object] = ()) -> Sequence[Sequence[Any]]:
        """For what every search asks. Straight to the driver, it takes half of the time."""
        engine = self._dialect.engine
        with self._translated():
            try:
                with closing(engine.raw_connection()) as connection:
                    return _fetch(connection, sql, parameters)
            except engine.dialect.loaded_dbapi.Error as error:
                raise DBAPIError(sql, None, error) from error

    def mark_at(self, sequence: int) -> Mark | None:
        changes = schema.changes
        rows = self.rows(select(changes.c.token).where(changes.c.sequence == sequence))
        return Mark(sequence, rows[0].token) if rows else None

    def has_passed(self, mark: Mark) -> bool:
        """Whether the mark is in this database's own history."""
        return mark == Mark() or self.mark_at(mark.sequence) == mark

    def rows(self, statement: Executable, **parameters: Any) -> list[AnyRow]:
        with self._connected() as connection:
            return list(connection.execute(statement, parameters).all())

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """A connection that sees no later write."""
        with self._connected() as connection:
            connection.exec_driver_sql(self._dialect.begin_snapshot)
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Write]:
        """When the block ends, what it wrote is on disk."""
        with self._writer, self._connected() as connection:
            connection.exec_driver_sql(self._dialect.begin_write)
            before = State(*connection.execute(_STATE.with_for_update()).one())
            write = Write(connection, replace(before))
            yield write
            if write.changes:
                connection.execute(schema.changes.insert(), write.changes)
                revised, retired = write.keys("revised"), write.keys("retired")
                update_texts(connection, before.sequence, revised, retired)
            if write.state != before:
                connection.execute(schema.state.update(), asdict(write.state))
            connection.commit()

    def write_with_room(self, change: Callable[[Write], _Result]) -> _Result:
        """For a write that frees space. On a full disk it is tried again, with the reserve."""

        def attempt() -> _Result:
            with self.writing() as write:
                return change(write)

        return self._with_room(attempt)

    def check(self) -> None:
        """Read it all, and raise StorageError if it is damaged."""
        with self._connected() as connection:
            self._dialect.check(connection)

    def _with_room(self, work: Callable[[], _Result]) -> _Result:
        while True:
            try:
                return work()
            except StorageFullError:
                if not self._dialect.make_room():
                    raise

    @contextmanager
    def exclusive(self, name: str, timeout: float) -> Iterator[None]:
        """Raises TimeoutError if another holder, in any process, does not let go in time."""
        with self._translated(), self._dialect.exclusive(name, timeout):
            yield

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        with self._translated(), self._dialect.engine.connect() as connection:
            yield connection

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except PoolTimeoutError as error:
            raise UnavailableError("Every database connection is busy. Try again.") from error
        except DBAPIError as error:
            if (ours := self._dialect.explain(error)) is None:
                raise
            raise ours from error

    def _revision(self) -> str | None:
        versions = table("alembic_version", column("version_num"))
        with self._connected() as connection:
            if not inspect(connection).has_table(versions.name):
                return None
            return connection.scalar(select(versions))

    def _migrate(self) -> None:
        revision = self._revision()
        if revision == schema.REVISION:
            return
        if revision is not None and revision > schema.REVISION:
            raise FormatVersionError(
                f"The gallery's database has format version {revision}, and this Composight "
                f"reads up to {schema.REVISION}. Upgrade Composight."
            )
        from alembic import command, config  # Slow to import, and seldom needed.

        with self.exclusive("migration", WRITE_PATIENCE), self._connected() as connection:
            settings = config.Config(attributes={"connection": connection})
            folder = str(Path(__file__).with_name("migrations"))
            settings.set_main_option("script_location", folder.replace("%", "%%"))
            connection.exec_driver_sql(self._dialect.begin_write)
            command.upgrade(settings, "head")
            connection.commit()


def _fetch(
    connection: PoolProxiedConnection, sql: str, parameters: Sequence[object]
) -> Sequence[Sequence[Any]]:
    try:
        with closing(connection.cursor()) as cursor:
            cursor.execute(sql, parameters)
            return cursor.fetchall()
    except BaseException:
        connection.invalidate()  # It may be broken, and the pool would try to roll it back.
        raise
