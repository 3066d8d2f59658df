"""The images' files, by content hash, kept in step with the records that name them.

A file is written before the record that names it, and deleted after the last one has gone. The
file store is never called inside a write transaction, where its silence would stall every writer.
"""

from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial

from sqlalchemy import or_, select, union

from composight.errors import ComposightError, StorageError, UnavailableError
from composight_index.storage.database.dialects import WRITE_PATIENCE
from composight_index.storage.database.schema import features, garbage, images, swept, waiting
from composight_index.storage.database.transactions import Database, Write
from composight_index.storage.files.local_files import Files, image_name, thumbnail_name

_BATCH = 64
_WRITERS = 8
_REMEMBERED_SWEEPS = 1000
_GARBAGE = select(garbage.c.sha256).limit(_BATCH)
_CONDEMNED = select(swept.c.sha256).where(swept.c.sweep.is_(None))


class Contents:
    def __init__(self, database: Database, files: Files) -> None:
        self._database = database
        self._files = files

    @contextmanager
    def storing(self, contents: Mapping[str, bytes]) -> Iterator[Write]:
        """A write during which these files are in the store. If it fails, it leaves none."""
        self._database.keep_room()
        written: set[str] = set()

        def store(sha256: str) -> None:
            self._files.write(image_name(sha256), contents[sha256])
            written.add(sha256)

        try:
            while True:
                sweeps = self._database.state().sweeps
                with ThreadPoolExecutor(_WRITERS, "store") as pool:
                    list(pool.map(store, contents))
                with self._database.writing() as write:
                    if not _may_be_swept(write, contents, sweeps):
                        yield write
                        return
                self._delete_condemned_or_refuse()
        except Exception:
            self._abandon(written)
            raise

    def discard(self, write: Write, sha256: str) -> None:
        """Have the next sweep see whether anything still uses this content."""
        write.execute(self._database.insert_if_absent(garbage), {"sha256": sha256})

    def sweep(self) -> None:
        """Delete the files and features that no image uses. Waits its turn during a backup."""
        with suppress(TimeoutError):
            self._delete_condemned(0)  # Of a sweep that was cut short.
            while self._database.rows(_GARBAGE):
                with self._database.exclusive("sweep", 0):
                    self._database.write_with_room(self._condemn)
                self._delete_condemned(0)

    def try_sweep(self) -> None:
        """After a write, which stands whether or not its files can be deleted now."""
        with suppress(StorageError, UnavailableError):
            self.sweep()

    def _condemn(self, write: Write) -> None:
        hashes = set(write.execute(_GARBAGE).scalars())
        used = (select(t.c.sha256).where(t.c.sha256.in_(hashes)) for t in (images, waiting))
        unused = hashes - set(write.execute(union(*used)).scalars())
        write.execute(garbage.delete().where(garbage.c.sha256.in_(hashes)))
        if unused:
            write.execute(features.delete().where(features.c.sha256.in_(unused)))
            write.execute(swept.delete().where(swept.c.sha256.in_(unused)))
            write.execute(swept.insert(), [{"sha256": sha256} for sha256 in unused])

    def _delete_condemned(self, patience: float) -> None:
        while self._database.rows(_CONDEMNED.limit(1)):
            with self._database.exclusive("delete", patience):
                hashes = [row.sha256 for row in self._database.rows(_CONDEMNED.limit(_BATCH))]
                for sha256 in hashes:
                    self._files.delete(image_name(sha256))
                    self._files.delete(thumbnail_name(sha256))
                self._database.write_with_room(partial(_note_deletion, hashes))

    def _delete_condemned_or_refuse(self) -> None:
        try:
            self._delete_condemned(WRITE_PATIENCE)
        except TimeoutError as error:
            raise UnavailableError("An equal image is being deleted. Try again.") from error

    def _abandon(self, hashes: Collection[str]) -> None:
        def discard_all(write: Write) -> None:
            for sha256 in hashes:
                self.discard(write, sha256)

        if hashes:
            with suppress(ComposightError):  # The first error is the one to report.
                self._database.write_with_room(discard_all)
                self.sweep()


def _may_be_swept(write: Write, hashes: Collection[str], sweeps: int) -> bool:
    """Whether a sweep may delete one of these files, or have done so since that many had ended."""
    later = or_(swept.c.sweep.is_(None), swept.c.sweep > sweeps)
    own = select(swept.c.sha256).where(swept.c.sha256.in_(hashes), later)
    forgotten = write.state.sweeps - sweeps >= _REMEMBERED_SWEEPS
    return forgotten or write.execute(own.limit(1)).first() is not None


def _note_deletion(hashes: Collection[str], write: Write) -> None:
    write.state.sweeps += 1
    write.execute(swept.update().where(swept.c.sha256.in_(hashes)).values(sweep=write.state.sweeps))
    write.execute(swept.delete().where(swept.c.sweep <= write.state.sweeps - _REMEMBERED_SWEEPS))
