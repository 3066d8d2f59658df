"""Labels with their images, written as a data set."""

import csv
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from composight.errors import ConflictError, NotFoundError, StorageError, UnknownWordError
from composight.files.folders import check_empty, staged_folder
from composight.files.spreadsheet import safe_cell
from composight.progress import Progress
from composight.vocabulary import Vocabulary
from composight.vocabulary.composition import Instance
from composight.vocabulary.vocabulary_file import dump_vocabulary
from composight_index.curation.labels.label import check_instances, is_scene, to_label
from composight_index.records import Failure
from composight_index.storage.database.transactions import AnyRow
from composight_index.storage.files.local_files import disk_errors
from composight_index.storage.tables.image_table import ImageTable


@dataclass(frozen=True, slots=True)
class Export:
    path: Path
    images: int
    left_out: tuple[Failure, ...]


@dataclass(frozen=True, slots=True)
class _Photo:
    file: str
    id: str
    instances: tuple[Instance, ...]


def write_dataset(
    folder: Path,
    rows: Sequence[AnyRow],
    images: ImageTable,
    vocabulary: Vocabulary,
    on_progress: Progress | None,
) -> Export:
    """`rows` are those of `labels`, each with its image's `sha256` and `media_type`.

    A label goes whole or not at all, since a missing row would say that the object is not there.
    """
    photos, left_out, copies = [], [], Counter[str]()
    with disk_errors(folder), staged_folder(folder, check=check_empty) as staged:
        (staged / "images").mkdir()
        for done, row in enumerate(rows, 1):
            try:
                instances = check_instances(to_label(row).instances, vocabulary)
                data = images.read(row.id, row.sha256)
            except (UnknownWordError, NotFoundError, ConflictError, StorageError) as error:
                left_out.append(Failure(row.id, str(error)))
            else:
                copies[row.sha256] += 1
                file = _file_name(row, copies[row.sha256])
                (staged / file).write_bytes(data)
                photos.append(_Photo(file, row.id, instances))
            if on_progress:
                on_progress("exporting", done, len(rows))
        _write_labels(staged / "labels.csv", photos)
        (staged / "vocabulary.yaml").write_text(dump_vocabulary(vocabulary), encoding="utf-8")
    return Export(folder, len(photos), tuple(left_out))


def _file_name(row: AnyRow, copy: int) -> str:
    """Under one name, the labels of two copies would read as the objects of one photo."""
    suffix = f"-{copy}" if copy > 1 else ""
    return f"images/{row.sha256}{suffix}.{row.media_type.removeprefix('image/')}"


def _write_labels(path: Path, photos: Sequence[_Photo]) -> None:
    boxes = ["box"] if any(is_scene(photo.instances) for photo in photos) else []
    columns = ["image", "attributes", "object", *boxes, "id"]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        for photo in photos:
            for each in photo.instances:
                cells = {
                    "image": photo.file,
                    "attributes": ";".join(each.composition.attributes),
                    "object": each.composition.object,
                    "box": " ".join(map(str, each.box or ())),
                    "id": photo.id,
                }
                writer.writerow(safe_cell(cells[name]) for name in columns)
