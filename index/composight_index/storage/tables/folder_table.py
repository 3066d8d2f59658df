"""The records of the images that came from folders and feeds."""

import json
from collections.abc import Collection, Mapping
from functools import partial

from sqlalchemy import select

from composight.errors import NotFoundError
from composight_index.storage.database.schema import absent, arrivals, feeds, images
from composight_index.storage.database.transactions import AnyRow, Database, Write
from composight_index.storage.tables import absences
from composight_index.storage.tables.contents import Contents
from composight_index.storage.tables.image_table import ImageTable
from composight_index.storage.tables.sources import share_files

_BATCH = 100


class FolderTable:
    def __init__(self, database: Database, table: ImageTable, contents: Contents) -> None:
        self._database = database
        self._table = table
        self._contents = contents

    def sources(self) -> list[str]:
        named = select(images.c.source).where(images.c.source.is_not(None)).distinct()
        return sorted(row.source for row in self._database.rows(named))

    def neighbours(self, source: str) -> list[str]:
        """The other sources whose ids name the same files."""
        return [each for each in self.sources() if each != source and share_files(each, source)]

    def feed_fields(self, source: str) -> tuple[set[str], set[str]]:
        """The metadata fields that a feed has set, and those of the feeds beside it."""
        own, others = set[str](), set[str]()
        for row in self._database.rows(select(feeds)):
            if share_files(row.source, source):
                (own if row.source == source else others).update(json.loads(row.fields))
        return own, others

    def record_feed(self, source: str, fields: Collection[str]) -> None:
        def record(write: Write) -> None:
            write.execute(feeds.delete().where(feeds.c.source == source))
            write.execute(feeds.insert(), {"source": source, "fields": json.dumps(sorted(fields))})

        self._database.write_with_room(record)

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
            own = feeds.c.source.in_([*earlier, source])
            if listed := write.execute(select(feeds.c.fields).where(own)).scalars().all():
                fields = json.dumps(sorted(set().union(*map(json.loads, listed))))
                write.execute(feeds.delete().where(own))
                write.execute(feeds.insert(), {"source": source, "fields": fields})

    def remove(self, source: str) -> int:
        """Remove every image that came from a folder, as if it had been emptied. Counts them."""
        if not (stamps := self.stamps(source)):
            raise NotFoundError(f"No image came from {source}. {self.describe_sources()}")
        return self.prune(source, stamps)[0]

    def describe_sources(self) -> str:
        return f"The indexed folders and feeds are: {', '.join(self.sources()) or 'none'}."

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
