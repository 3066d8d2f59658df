"""A gallery's durable parts, opened: its data folder, database and files."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from sqlalchemy import exists, select

from composight.errors import FormatVersionError, NotFoundError, StorageError, UnavailableError
from composight.files.folders import remove_abandoned
from composight_index.storage.database import schema
from composight_index.storage.database.dialects import Postgres, Sqlite
from composight_index.storage.database.transactions import Database
from composight_index.storage.files.local_files import Files, LocalFiles, disk_errors, replacing
from composight_index.storage.files.remote_files import open_files
from composight_index.storage.tables.contents import Contents
from composight_index.storage.tables.folder_table import FolderTable
from composight_index.storage.tables.image_table import ImageTable
from composight_index.storage.tables.kept_models import KeptModels

FORMAT_VERSION = 1
FORMAT_FILE = "format.json"
DATABASE_FILE = "gallery.db"
# Among the files while they are being filled, so that every replica sees it.
UNFINISHED_FILE = "copy-unfinished"
HOLDS_SOMETHING = select(
    exists(schema.images.select())
    | exists(schema.customisations.select())
    | exists(schema.absent.select())
    | exists(schema.waiting.select())
)


@dataclass(frozen=True, slots=True)
class Engines:
    """What is not named here stays in the data folder. The addresses may hold passwords."""

    database_url: str | None = field(default=None, repr=False)
    milvus_uri: str | None = field(default=None, repr=False)
    files_url: str | None = field(default=None, repr=False)


EMBEDDED = Engines()


class Parts:
    """The tables of a database, with the files that they name. Closes the database with itself."""

    def __init__(self, database: Database, files: Files) -> None:
        self.database = database
        self.files = files
        self.contents = Contents(database, files)
        self.images = ImageTable(database, files, self.contents)
        self.folders = FolderTable(database, self.images, self.contents)
        self.models = KeptModels(database, files)

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Store(Parts):
    """Makes a gallery if there is none. It loads no model.

    With `filling`, the gallery refuses everyone else until it has records, or is `finished`.
    """

    def __init__(self, folder: Path, engines: Engines = EMBEDDED, *, filling: bool = False) -> None:
        self.folder = folder = Path(folder).resolve()
        with disk_errors(folder):
            _claim(folder)
            remove_abandoned(folder)
            remove_abandoned(folder / "models")
        files = open_files(engines.files_url, folder) if engines.files_url else LocalFiles(folder)
        if filling:
            files.write(UNFINISHED_FILE, b"A restore or migration has not finished.\n")
        if not (url := engines.database_url) and not (folder / UNFINISHED_FILE).exists():
            _check_database_is_there(folder)
        super().__init__(Database(Postgres(url) if url else Sqlite(folder / DATABASE_FILE)), files)
        try:
            if not filling:
                self._check_finished()
        except BaseException:
            self.close()
            raise

    @classmethod
    def existing(cls, folder: Path, engines: Engines = EMBEDDED) -> Self:
        if not has_gallery(folder, engines):
            raise no_gallery(folder)
        return cls(folder, engines)

    def finished(self) -> None:
        self.files.delete(UNFINISHED_FILE)

    def _check_finished(self) -> None:
        with suppress(UnavailableError):  # A gallery can be searched without its files.
            if not self.files.exists(UNFINISHED_FILE):
                return
            if not self.database.rows(HOLDS_SOMETHING)[0][0]:
                raise unfinished(self.folder)
            self.finished()  # The records come last, and all at once.


def has_gallery(folder: Path, engines: Engines = EMBEDDED) -> bool:
    """Or what is left of one, which opening it will explain."""
    marked = any((folder / name).is_file() for name in (DATABASE_FILE, UNFINISHED_FILE))
    return bool(engines.database_url) or marked or _has_image_files(folder)


def no_gallery(folder: Path) -> NotFoundError:
    return NotFoundError(f"{folder} holds no gallery: it has no {DATABASE_FILE}.")


def unfinished(folder: Path) -> StorageError:
    return StorageError(
        f"A restore or migration into {folder} has not finished, so the gallery is not whole. "
        "Run the same command again, or use another folder."
    )


def check_format(folder: Path) -> None:
    path = folder / FORMAT_FILE
    try:
        version = int(json.loads(path.read_bytes())["format_version"])
    except FileNotFoundError:
        return
    except (ValueError, KeyError, TypeError) as error:
        raise StorageError(
            f"{path} is damaged, or this is not a data folder. If it is one, delete that file."
        ) from error
    if version > FORMAT_VERSION:
        raise FormatVersionError(
            f"The data folder {folder} has format version {version}, and this Composight "
            f"reads up to {FORMAT_VERSION}. Upgrade Composight."
        )


def _claim(folder: Path) -> None:
    check_format(folder)
    if not (folder / FORMAT_FILE).exists():
        with replacing(folder / FORMAT_FILE) as file:
            file.write(json.dumps({"format_version": FORMAT_VERSION}).encode())


def _has_image_files(folder: Path) -> bool:
    return any(folder.glob(f"images/??/{'[0-9a-f]' * 64}"))


def _check_database_is_there(folder: Path) -> None:
    """SQLite would start a new one in its place, and the gallery would look sound and empty."""
    path = folder / DATABASE_FILE
    if not (path.exists() and path.stat().st_size) and _has_image_files(folder):
        raise StorageError(
            f"{folder} holds a gallery's images, but {DATABASE_FILE} is missing or empty. Put it "
            "back, set COMPOSIGHT_DATABASE_URL if the gallery uses one, or restore a backup."
        )
