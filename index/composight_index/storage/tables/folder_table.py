"""The records of the images that came from folders."""

from collections.abc import Collection, Mapping
from functools import partial

from sqlalchemy import select

from composight.errors import NotFoundError
from composight_index.storage.database.schema import absent, arrivals, images
from composight_index.storage.database.transactions import AnyRow, Database, Write
from composight_index.storage.tables import absences
from composight_index.storage.tables.contents import Contents
from composight_index.storage.tables.image_table import ImageTable

_BATCH = 100


class FolderTable:
    def __init__(self, database: Database, table: ImageTable, contents: Contents) -> None:
        self._database = database
        self._table = table
        self._contents = contents

    def sources(self) -> list[str]:
        named = select(images.c.source).where(images.c.source.is_not(None)).distinct()
        return sorted(row.source for row in self._database.rows(named))

    def stamps(self, source: str) -> dict[str, str]:
        statement = select(images.c.id, images.c.stamp).where(images.c.source == source)
        return {row[0]: row[1] for row in self._database.rows(statement)}

    def images(self, source: str) -> list[AnyRow]:
        columns = select(images.c.id, images.c.size, images.c.sha256)
        return self._database.rows(columns.where(images.c.source == source).order_by(images.c.id))

    def absent_ids(self) -> set[str]:
        return {row.id for row in self._database.rows(select(absent.c.id))}

    def move(self, earlier: Collection[str], source: str) -> None:
        with self._database.writing() as write:
            for table in (images, absent, arrivals):
                write.execute(table.update().where(table.c.source.in_(earlier)), {"source": source})

    def remove(self, source: str) -> int:
        """Remove every image that came from a folder, as if it had been emptied. Counts them."""
        if not (stamps := self.stamps(source)):
            raise NotFoundError(f"No image came from {source}. {self.describe_sources()}")
        return self.prune(source, stamps)[0]

    def describe_sources(self) -> str:
        return f"The indexed folders are: {', '.join(self.sources()) or 'none'}."

    def prune(self, source: str, stamps: Mapping[str, str]) -> tuple[int, int]:
        """Remove those of these images that still are as the scan knew them, and end the scan.

        Returns how many were removed, and how many of them wait for their content to return.
        """
        ids, recorded = list(stamps), dict[str, bool]()
        for start in range(0, len(ids), _BATCH):
            batch = {id: stamps[id] for id in ids[start : start + _BATCH]}
            recorded |= self._database.write_with_room(partial(self._prune, source, batch))
            self._contents.try_sweep()  # On a full disk, the next batch needs the room.
        while self._database.write_with_room(partial(absences.offer, source)):
            pass
        self._database.write_with_room(partial(absences.end_scan, source))
        waiting = self._database.rows(select(absent.c.id).where(absent.c.successor.is_(None)))
        return len(recorded), sum(recorded.get(id, False) for id in {row.id for row in waiting})

    def _prune(self, source: str, stamps: Mapping[str, str], write: Write) -> dict[str, bool]:
        recorded = {}
        for row in write.execute(select(images).where(images.c.id.in_(stamps))).all():
            if (row.source, row.stamp) == (source, stamps[row.id]):
                recorded[row.id] = absences.record(write, row)
                self._table.remove(write, row)
        return recorded
