"""Files at an fsspec URL, such as an S3 bucket."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from composight.errors import ComposightError, ConfigError, MissingExtraError, UnavailableError
from composight.files.folders import scratch_folder, staged_folder
from composight.images import MAX_BYTES
from composight_index.storage.files.local_files import Files, LocalFiles, disk_errors, folder_files
from composight_index.storage.files.s3_upload import upload

# Written last, so that a folder with a listing is whole.
_LISTING = "files.json"
_CHECK_SECONDS = 4
_PATIENCE = 20
_SLOWEST = 10_000  # bytes a second
_S3_CLIENT = {
    # The defaults retry for minutes, and a request should learn of an outage in seconds.
    "connect_timeout": 3,
    "read_timeout": _PATIENCE,
    "retries": {"total_max_attempts": 2},
    # No timeout covers the wait for a free connection, so there is one for every thread.
    "max_pool_connections": 1024,
}


def open_files(url: str, cache: Path) -> Files:
    try:
        import fsspec
        from fsspec.implementations.local import LocalFileSystem

        options = {"config_kwargs": _S3_CLIENT} if url.startswith(("s3://", "s3a://")) else {}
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
    return (S3Files if options else RemoteFiles)(system, root.rstrip("/"), cache)


class RemoteFiles:
    """Published folders are downloaded into `cache`."""

    def __init__(self, system: Any, root: str, cache: Path) -> None:
        self._system = system
        self._root = root
        self._cache = cache

    def write(self, name: str, data: bytes) -> None:
        with self._reaching():
            self._system.pipe_file(self._place(name), data, **self._deadline(len(data)))

    def read(self, name: str) -> bytes | None:
        with self._looking():
            return bytes(self._system.cat_file(f"{self._root}/{name}", **self._deadline(MAX_BYTES)))
        return None

    def exists(self, name: str) -> bool:
        # fsspec's own `exists` answers False to an outage.
        with self._looking():
            self._system.info(f"{self._root}/{name}", **self._deadline())
            return True
        return False

    def delete(self, name: str) -> None:
        with self._looking():
            self._system.rm_file(f"{self._root}/{name}", **self._deadline())

    def publish(self, name: str, folder: Path) -> None:
        if self.exists(f"{name}/{_LISTING}"):
            return
        paths = [path.as_posix() for path in folder_files(folder)]
        with self._reaching():
            for path in paths:
                self._put(folder / path, self._place(f"{name}/{path}"))
        self.write(f"{name}/{_LISTING}", json.dumps(paths).encode())

    def unpublish(self, name: str) -> None:
        """Remove a published folder, or what is left of one, here and in the store."""
        self.delete(f"{name}/{_LISTING}")
        with self._looking():
            for path in self._system.find(f"{self._root}/{name}", **self._deadline()):
                with self._looking():
                    self._system.rm_file(path, **self._deadline())
        self.forget(name)

    def forget(self, name: str) -> None:
        """Remove this machine's copy of a published folder. `fetch` downloads it again."""
        folder = self._cache / name
        with disk_errors(self._cache), self._downloading():
            if folder.is_dir():
                # Moved first: half a folder under this name would pass for a whole one.
                with scratch_folder(folder) as scratch:
                    folder.rename(scratch / "forgotten")

    def fetch(self, name: str) -> Path | None:
        folder = self._cache / name
        with disk_errors(self._cache), self._downloading():
            if folder.is_dir():
                return folder
            if (listing := self.read(f"{name}/{_LISTING}")) is None:
                return None
            with staged_folder(folder) as staged, self._reaching():
                for path in json.loads(listing):
                    (staged / path).parent.mkdir(parents=True, exist_ok=True)
                    source = f"{self._root}/{name}/{path}"
                    size = self._system.info(source, **self._deadline())["size"]
                    self._system.get_file(source, str(staged / path), **self._deadline(size))
        return folder

    def check(self) -> None:
        hurry = {"timeout": _CHECK_SECONDS} if self._system.async_impl else {}
        with self._looking():
            self._system.cat_file(f"{self._root}/probe", **hurry)

    def _put(self, file: Path, path: str) -> None:
        self._system.put_file(str(file), path, **self._deadline(file.stat().st_size))

    def _deadline(self, size: int = 0) -> dict[str, float]:
        """For a call that moves `size` bytes. fsspec can end only an asynchronous one."""
        return {"timeout": _PATIENCE + size / _SLOWEST} if self._system.async_impl else {}

    def _downloading(self) -> FileLock:
        return FileLock(self._cache / "locks" / "download")

    def _place(self, name: str) -> str:
        """The path to write to. Object stores have no folders to make, and SFTP has."""
        path = f"{self._root}/{name}"
        if not self._system.async_impl:
            self._system.makedirs(path.rpartition("/")[0], exist_ok=True)
        return path

    @contextmanager
    def _looking(self) -> Iterator[None]:
        """For a call to which a missing file is no error."""
        with self._reaching():
            try:
                yield
            except FileNotFoundError as error:
                # s3fs raises this for a missing bucket too, from the client's own error.
                answer = getattr(error.__cause__, "response", None)
                if isinstance(answer, dict) and answer["Error"].get("Code") == "NoSuchBucket":
                    raise UnavailableError(
                        f"The file store is not available: the bucket of {self._root} does not "
                        "exist. Create it, or correct the files URL."
                    ) from error

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except ComposightError:
            raise
        except Exception as error:  # Each file system raises its own client's errors.
            late = isinstance(error, TimeoutError)
            cause = str(error) or ("it did not answer in time" if late else type(error).__name__)
            raise UnavailableError(f"The file store is not available: {cause}") from error


class S3Files(RemoteFiles):
    """A write may take any time, so long as it keeps moving."""

    def write(self, name: str, data: bytes) -> None:
        with self._reaching():
            upload(self._system, self._place(name), io.BytesIO(data), _PATIENCE)

    def _put(self, file: Path, path: str) -> None:
        with file.open("rb") as source:
            upload(self._system, path, source, _PATIENCE)
