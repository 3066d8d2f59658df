"""The gallery as a table in a file: a row for each image, with its metadata and its tags."""

import os
from pathlib import Path

from composight.progress import Progress
from composight_index.export.formats import writer_for
from composight_index.export.rows import ExportTable
from composight_index.models.active_model import View
from composight_index.storage.store import Store


def export_gallery(
    store: Store,
    view: View,
    file: str | os.PathLike[str],
    embeddings: bool,
    on_progress: Progress | None,
) -> int:
    """The gallery as it is at one moment, while writers go on. Returns the number of rows."""
    write = writer_for(Path(file))
    with store.database.snapshot() as snapshot:
        table = ExportTable(snapshot, view, embeddings)
        write(Path(file), table.columns, table.batches(on_progress))
    return table.images
