"""A sample for each annotation."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from composight.errors import DatasetError
from composight.images.boxes import Box
from composight.vocabulary import AttributeGroup
from composight.vocabulary.composition import Composition
from composight_training.datasets.coco.attributes import AttributeReader, name_of, tilt
from composight_training.datasets.coco.document import Annotation, Category, Photo, read_document
from composight_training.datasets.coco.folders import locate, photo_folders, split_of
from composight_training.datasets.coco.frames import Frame, frame_of
from composight_training.datasets.dataset import Sample

_Entry = TypeVar("_Entry", Photo, Category)

_EMPTY = "Images with no annotation were left out"
_CROWD = "Crowds were read as objects without a box"
_OUTSIDE = "Boxes that cover no part of their image were left out, and their objects kept"
_UNPLACED = (
    "Boxes were left out, and their objects kept, where the image's size is unknown or its "
    "width and height are swapped"
)


class Coco(NamedTuple):
    """Without `has_splits`, all the samples are `train`."""

    samples: list[Sample]
    has_splits: bool
    groups: dict[str, AttributeGroup]
    notes: list[str]


def read_coco(root: Path, files: Sequence[Path]) -> Coco:
    attributes, tally = AttributeReader(), Counter[str]()
    samples: list[Sample] = []
    notes = []
    for file in files:
        split, before = split_of(file), len(samples)
        for image, composition, box in _objects(root, file, attributes, tally):
            samples.append(Sample(image, composition, split or "train", len(samples) + 1, box))
        shown = file.relative_to(root) if file.is_relative_to(root) else file
        role = f", as the {split} split" if split else ""
        notes.append(f"Annotations read from {shown.as_posix()}{role}: {len(samples) - before}.")
    if not samples:
        raise DatasetError(f"{files[0]} has no annotations.")
    notes += [f"{what}: {count}." for what, count in tally.items() if count]
    if attributes.numeric:
        keys = ", ".join(sorted(attributes.numeric))
        notes.append(f"Numbers are not attributes, so those under these keys were skipped: {keys}.")
    return Coco(samples, any(map(split_of, files)), attributes.groups(), notes)


def _objects(
    root: Path, file: Path, attributes: AttributeReader, tally: Counter[str]
) -> Iterator[tuple[Path, Composition, Box | None]]:
    document, folders = read_document(file), photo_folders(root, file)
    photos = _by_id(file, "images", document.images)
    categories = _by_id(file, "categories", document.categories)
    boxes = [each.bbox for each in document.annotations if each.bbox and any(each.bbox)]
    if boxes and all(max(box) <= 1 for box in boxes):
        raise DatasetError(
            f"{file} has every `bbox` in fractions, such as {boxes[0]}. COCO's are the left, top, "
            "width and height in pixels."
        )
    found: dict[str, tuple[Path, Frame | None]] = {}
    for number, annotation in enumerate(document.annotations, 1):
        place = f"{file}: annotations > item {number}"
        photo = _look_up(place, "images", photos, annotation.image_id)
        category = _look_up(place, "categories", categories, annotation.category_id)
        if not (object := name_of(category.name)):
            raise DatasetError(f"{place}: its category, {category.id}, has an empty name.")
        if photo.id not in found:
            path = locate(photo.file_name, folders)
            found[photo.id] = path, frame_of(path, photo.width, photo.height)
        path, frame = found[photo.id]
        composition = Composition(attributes.read(annotation, object), object)
        yield path, composition, _box(annotation, frame, tally)
    tally[_EMPTY] += len(photos) - len(found)


def _box(annotation: Annotation, frame: Frame | None, tally: Counter[str]) -> Box | None:
    if annotation.iscrowd:  # Its box is round many objects, and would teach the wrong size.
        tally[_CROWD] += 1
        return None
    if annotation.bbox is None:
        return None
    box = frame.box(annotation.bbox, tilt(annotation)) if frame else None
    tally[_OUTSIDE if frame else _UNPLACED] += box is None
    return box


def _by_id(file: Path, section: str, entries: Sequence[_Entry]) -> dict[str, _Entry]:
    known: dict[str, _Entry] = {}
    for entry in entries:
        if known.setdefault(entry.id, entry) != entry:
            raise DatasetError(f"{file}: two {section} have the id {entry.id}; give each its own.")
    return known


def _look_up(place: str, section: str, known: Mapping[str, _Entry], id: str) -> _Entry:
    if id not in known:
        raise DatasetError(f"{place}: none of the `{section}` has the id {id}.")
    return known[id]
