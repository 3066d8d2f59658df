"""Files at an fsspec URL, such as an S3 bucket."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from composight.errors import ComposightError, ConfigError, MissingExtraError, UnavailableError
from composight.folders import staged_folder
from composight_index.files import Files, LocalFiles, disk_errors, folder_files

# Written last, so that a folder with a listing is whole.
_LISTING = "files.json"
_CHECK_SECONDS = 4
# The defaults retry for minutes, and a request should learn of an outage in seconds.
_S3_CLIENT = {"connect_timeout": 3, "read_timeout": 20, "retries": {"total_max_attempts": 2}}


def open_files(url: str, cache: Path) -> Files:
    try:
        import fsspec
        from fsspec.implementations.local import LocalFileSystem

        options = {"config_kwargs": _S3_CLIENT} if url.startswith("s3://") else {}
        # Other processes write here too, so no listing may be remembered.
        system, root = fsspec.url_to_fs(
            url, use_listings_cache=False, skip_instance_cache=True, **options
        )
    except ImportError as error:
        raise MissingExtraError(f"The files URL needs composight[scale]: {error}") from error
    except ValueError as error:
        raise ConfigError(f"The files URL cannot be used: {error}.") from error
    if isinstance(system, LocalFileSystem):  # fsspec's own local writes are not flushed.
        with disk_errors(Path(root)):
            Path(root).mkdir(parents=True, exist_ok=True)
        return LocalFiles(Path(root))
    if options:
        system.retries = 1
    return RemoteFiles(system, root.rstrip("/"), cache)


class RemoteFiles:
    """Published folders are downloaded into `cache`."""

    def __init__(self, system: Any, root: str, cache: Path) -> None:
        self._system = system
        self._root = root
        self._cache = cache

    def write(self, name: str, data: bytes) -> None:
        with self._reaching():
            self._system.pipe_file(self._place(name), data)

    def read(self, name: str) -> bytes | None:
        with self._reaching(), suppress(FileNotFoundError):
            return bytes(self._system.cat_file(f"{self._root}/{name}"))
        return None

    def exists(self, name: str) -> bool:
        # fsspec's own `exists` answers False to an outage.
        with self._reaching(), suppress(FileNotFoundError):
            self._system.info(f"{self._root}/{name}")
            return True
        return False

    def delete(self, name: str) -> None:
        with self._reaching(), suppress(FileNotFoundError):
            self._system.rm_file(f"{self._root}/{name}")

    def publish(self, name: str, folder: Path) -> None:
        if self.exists(f"{name}/{_LISTING}"):
            return
        paths = [path.as_posix() for path in folder_files(folder)]
        with self._reaching():
            for path in paths:
                self._system.put_file(str(folder / path), self._place(f"{name}/{path}"))
        self.write(f"{name}/{_LISTING}", json.dumps(paths).encode())

    def fetch(self, name: str) -> Path | None:
        folder = self._cache / name
        with disk_errors(self._cache), FileLock(self._cache / "locks" / "download"):
            if folder.is_dir():
                return folder
            if (listing := self.read(f"{name}/{_LISTING}")) is None:
                return None
            with staged_folder(folder) as staged, self._reaching():
                for path in json.loads(listing):
                    (staged / path).parent.mkdir(parents=True, exist_ok=True)
                    self._system.get_file(f"{self._root}/{name}/{path}", str(staged / path))
        return folder

    def check(self) -> None:
        hurry = {"timeout": _CHECK_SECONDS} if self._system.async_impl else {}
        with self._reaching(), suppress(FileNotFoundError):
            self._system.cat_file(f"{self._root}/probe", **hurry)

    def _place(self, name: str) -> str:
        """The path to write to. Object stores have no folders to make, and SFTP has."""
        path = f"{self._root}/{name}"
        if not self._system.async_impl:
            self._system.makedirs(path.rpartition("/")[0], exist_ok=True)
        return path

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except ComposightError:
            raise
        except Exception as error:  # Each file system raises its own client's errors.
            cause = str(error) or type(error).__name__
            raise UnavailableError(f"The file store is not available: {cause}") from error
