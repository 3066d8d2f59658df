"""Recognises a folder that was indexed under another path.

A path that has vanished may as well be a drive that is unplugged, whose names any camera repeats.
So the photos themselves must have turned up, too.
"""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from composight import images
from composight.errors import ImageError
from composight_index.ingest.folder_scan import FoundFile
from composight_index.storage.database.transactions import AnyRow

_LEAST_SHARE = 0.25
_SAMPLE = 16
_Item = TypeVar("_Item")


def has_moved(source: str, known: Sequence[AnyRow], new: Sequence[FoundFile]) -> bool:
    """Whether the images `known` from `source` have left it, and are among these `new` files."""
    by_look = {(_name(row.id), row.size): row.sha256 for row in known}
    alike = [file for file in new if (_name(file.id), file.size) in by_look]
    if not alike or any(_is_there(source, row.id) for row in _spread(known)):
        return False
    tried = _spread(alike)
    equal = sum(_hash(file) == by_look[_name(file.id), file.size] for file in tried)
    return len(alike) * equal / len(tried) >= _LEAST_SHARE * min(len(known), len(new))


def _name(id: str) -> str:
    return id.rpartition("/")[2]


def _spread(items: Sequence[_Item]) -> Sequence[_Item]:
    return items[:: -(-len(items) // _SAMPLE)]


def _is_there(source: str, id: str) -> bool:
    try:
        return Path(source, id).exists()
    except OSError:  # A folder that may not be read has not been shown to be gone.
        return True


def _hash(file: FoundFile) -> str | None:
    try:
        return hashlib.sha256(images.read(file.path)).hexdigest()
    except ImageError:
        return None
