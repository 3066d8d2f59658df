"""Groups a gallery's images by the photo that they are copies of."""

import logging
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from PIL import Image
from sqlalchemy import select

from composight.arrays import Ints
from composight.errors import ImageError, StorageError
from composight.images import decode
from composight.images.miniature import FINGERPRINT, SIDE, miniature, unpack_miniatures
from composight.parallel import cpu_count
from composight.progress import Progress
from composight_index.records import MAX_PAGE, ImageRecord
from composight_index.storage.database.schema import images
from composight_index.storage.database.transactions import AnyRow
from composight_index.storage.store import Store

_DECODED = 5 * SIDE
_PAIRS_A_STEP = 2048
_IMAGES = select(images.c.id, images.c.sha256, images.c.width, images.c.height, images.c.size)

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Copies:
    """The ids of one photo, from the most pixels to the fewest."""

    ids: tuple[str, ...]


class Duplicates:
    """Needs no model. What it finds is remembered until the gallery gains a new file."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._finding = threading.Lock()
        self._compared: frozenset[str] = frozenset()
        self._pairs: list[tuple[str, str]] = []

    def groups(self, *, on_progress: Progress | None = None) -> list[Copies]:
        """The largest group first."""
        # SciPy is slow to import, and most servers are never asked.
        from scipy.cluster.hierarchy import DisjointSet

        rows = self._store.database.rows(_IMAGES)
        contents = {row[1]: row for row in rows}
        with self._finding:
            if not self._compared.issuperset(contents):
                self._pairs = self._find_pairs(contents, on_progress or (lambda *_: None))
                self._compared = frozenset(contents)
            pairs = [pair for pair in self._pairs if pair[0] in contents and pair[1] in contents]
        linked = DisjointSet(sha256 for pair in pairs for sha256 in pair)
        for pair in pairs:
            linked.merge(*pair)
        found: dict[str, list[AnyRow]] = {}
        for row in rows:
            found.setdefault(linked[row[1]] if row[1] in linked else row[1], []).append(row)
        groups = [_best_first(own) for own in found.values() if len(own) > 1]
        return sorted(groups, key=lambda group: (-len(group.ids), group.ids))

    def records(self, ids: Sequence[str]) -> dict[str, ImageRecord]:
        """Those that are still in the gallery."""
        return self._store.images.by_ids(ids)

    def _find_pairs(self, contents: dict[str, AnyRow], report: Progress) -> list[tuple[str, str]]:
        from composight_index.duplicates.candidates import PARTS, candidate_pairs
        from composight_index.duplicates.comparison import are_copies

        stored = self._miniatures(sorted(contents), report)
        # Equal miniatures would crowd each other's neighbours out, so one stands for them all.
        first: dict[bytes, str] = {}
        pairs = [(first.setdefault(data, sha256), sha256) for sha256, data in stored.items()]
        pairs, hashes = [pair for pair in pairs if pair[0] != pair[1]], list(first.values())
        if len(hashes) < 2:
            return pairs
        miniatures = unpack_miniatures(list(first))
        sides = np.sqrt([contents[h][2] * contents[h][3] for h in hashes], dtype=np.float32)
        near: list[Ints] = []
        for own in candidate_pairs(miniatures):
            near.append(own)
            report("finding alike photos", len(near), len(PARTS))
        candidates = np.unique(np.vstack(near), axis=0)
        for start in range(0, len(candidates), _PAIRS_A_STEP):
            own = candidates[start : start + _PAIRS_A_STEP]
            pairs += [(hashes[a], hashes[b]) for a, b in own[are_copies(miniatures, sides, own)]]
            report("comparing them", start + len(own), len(candidates))
        return pairs

    def _miniatures(self, hashes: list[str], report: Progress) -> dict[str, bytes]:
        """Those that ingest did not make, as in the first release, are made here, once."""
        table, stored = self._store.images, dict[str, bytes]()
        for start in range(0, len(hashes), MAX_PAGE):
            stored |= table.features(FINGERPRINT, hashes[start : start + MAX_PAGE])
        lacking = [sha256 for sha256 in hashes if sha256 not in stored]
        with ThreadPoolExecutor(cpu_count(), "decode") as pool:
            for start in range(0, len(lacking), MAX_PAGE):
                own = lacking[start : start + MAX_PAGE]
                made = {h: m for h, m in zip(own, pool.map(self._make, own), strict=True) if m}
                with suppress(StorageError), self._store.database.writing() as write:
                    table.add_features(write, FINGERPRINT, made)
                stored |= made
                report("reading photos", start + len(own), len(lacking))
        return {sha256: stored[sha256] for sha256 in hashes if sha256 in stored}

    def _make(self, sha256: str) -> bytes | None:
        try:
            image = decode(self._store.images.content(sha256) or b"", at_least=_DECODED)
        except (ImageError, StorageError):
            _log.warning("The stored file %s cannot be read, so no copy of it is found.", sha256)
            return None
        return miniature(np.asarray(image.resize((_DECODED, _DECODED), Image.Resampling.BILINEAR)))


def _best_first(rows: list[AnyRow]) -> Copies:
    rows.sort(key=lambda row: (-row.width * row.height, -row.size, len(row.id), row.id))
    return Copies(tuple(row.id for row in rows))
