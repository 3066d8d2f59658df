"""Where an export keeps its annotation files and its photos, and which split a file is."""

import re
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from composight.files.system_files import is_system_name
from composight_training.datasets.dataset import SPLIT_NAMES, Split

_ANNOTATIONS = "annotations"
_SNIFFED_BYTES = 1 << 20


def find_files(root: Path) -> list[Path]:
    """The annotation files in a folder, in its `annotations` and in its splits' folders."""
    inner = (f for f in root.glob("*") if f.name.lower() == _ANNOTATIONS or _folder_split(f))
    files = sorted(
        file
        for folder in (root, *inner)
        for file in folder.glob("*")
        if file.suffix.lower() == ".json" and not is_system_name(file.name) and file.is_file()
    )
    # COCO keeps captions and key points for the same photos beside the objects.
    objects = [file for file in files if file.name.lower().startswith("instances")]
    return objects or [file for file in files if _looks_like_coco(file)]


def root_of(file: Path) -> Path:
    """The data set's folder, given one of its annotation files."""
    folder = file.parent if file.parent.name else file.absolute().parent
    return folder.parent if folder.name.lower() == _ANNOTATIONS else file.parent


def split_of(file: Path) -> Split | None:
    """From `instances_train2017.json`, or `valid/_annotations.coco.json`."""
    named = {SPLIT_NAMES.get(word) for word in re.findall("[a-z]+", file.stem.lower())} - {None}
    return named.pop() if len(named) == 1 else _folder_split(file.absolute().parent)


def photo_folders(root: Path, file: Path) -> list[Path]:
    """Where this file's photos may lie, the most particular place first."""
    subset = file.stem.partition("_")[2] or file.stem
    split = split_of(file)
    bases = [folder for folder in (root / "images", root / "data", root) if folder.is_dir()]
    own = [
        folder
        for base in bases
        for folder in sorted(base.glob("*"))
        if folder.name == subset or (split and _folder_split(folder) == split)
    ]
    own.sort(key=lambda folder: folder.name != subset)
    places = (*own, file.parent, file.parent / "images", *bases)
    return [folder for folder in dict.fromkeys(places) if folder.is_dir()]


def locate(name: str, folders: list[Path]) -> Path:
    """A name may be a path or URL on the labelling server, whose end still leads to the photo."""
    written = name.replace("\\", "/")
    parts = PureWindowsPath(name).parts
    ends = ["/".join(parts[start:]) for start in range(1, len(parts))]
    for end in (written, *ends, unquote(written.rpartition("/")[2])):
        for folder in folders:
            with suppress(OSError):
                if (folder / end).is_file():
                    return folder / end
    return folders[0] / written


def _folder_split(folder: Path) -> Split | None:
    return SPLIT_NAMES.get(folder.name.lower().rstrip("0123456789_-"))


def _looks_like_coco(file: Path) -> bool:
    """Other JSON files are left alone, and a damaged export is not mistaken for one."""
    with suppress(OSError), file.open("rb") as stream:
        start = stream.read(_SNIFFED_BYTES).replace(b"\0", b"")  # UTF-16 has a NUL in each letter.
        return any(
            outer in start and inner in start
            for outer, inner in ((b'"images"', b'"file_name"'), (b'"annotations"', b'"image_id"'))
        )
    return False
