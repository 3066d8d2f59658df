"""A gallery's durable parts, opened: its data folder, database and files."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from composight.errors import FormatVersionError, StorageError
from composight_index.database import Database
from composight_index.dialects import Postgres, Sqlite
from composight_index.files import LocalFiles, disk_errors, replacing
from composight_index.image_table import ImageTable
from composight_index.remote_files import open_files

FORMAT_VERSION = 1
FORMAT_FILE = "format.json"
DATABASE_FILE = "gallery.db"


@dataclass(frozen=True, slots=True)
class Engines:
    """What is not named here stays in the data folder. The addresses may hold passwords."""

    database_url: str | None = field(default=None, repr=False)
    milvus_uri: str | None = field(default=None, repr=False)
    files_url: str | None = field(default=None, repr=False)


EMBEDDED = Engines()


class Store:
    def __init__(self, folder: Path, engines: Engines) -> None:
        self.folder = folder = Path(folder).resolve()
        with disk_errors(folder):
            _check_format(folder / FORMAT_FILE)
        url = engines.files_url
        self.files = open_files(url, folder) if url else LocalFiles(folder)
        url = engines.database_url
        self.database = Database(Postgres(url) if url else Sqlite(folder / DATABASE_FILE))
        self.images = ImageTable(self.database, self.files)

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _check_format(path: Path) -> None:
    if not path.exists():
        with replacing(path) as file:
            file.write(json.dumps({"format_version": FORMAT_VERSION}).encode())
    try:
        version = int(json.loads(path.read_bytes())["format_version"])
    except (ValueError, KeyError, TypeError) as error:
        raise StorageError(f"{path} is damaged, or this is not a data folder.") from error
    if version > FORMAT_VERSION:
        raise FormatVersionError(
            f"The data folder {path.parent} has format version {version}, and this Composight "
            f"reads up to {FORMAT_VERSION}. Upgrade Composight."
        )
