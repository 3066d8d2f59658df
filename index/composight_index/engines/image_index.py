"""The seam between the gallery and whatever searches its image vectors."""

import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Literal, Protocol

from composight.arrays import Bools, Floats, Ints
from composight.errors import UnavailableError
from composight.model import Model
from composight.search.region_terms import SparseVectors
from composight_index.engines.filtering.filter_index import FilterIndex, Rows
from composight_index.engines.ranking import Ranking, Scoring
from composight_index.storage.database.transactions import Mark

IndexKind = Literal["flat", "compressed", "milvus"]


class IndexLostError(UnavailableError):
    """The index is damaged or gone, and must be built again."""


@dataclass(frozen=True, slots=True)
class Entries:
    """Images in order of key, with their vectors, predicted words and any regions' terms.

    `packed` has the vectors in the form of the index that has prepared them.
    """

    keys: Ints
    vectors: Floats
    words: Bools
    regions: SparseVectors | None = None
    packed: object = None


class ImageIndex(Protocol):
    """Derived data of one model. Reads are thread-safe, and `apply` needs `updating`.

    It searches the rows that `filters` lists, and a search's flags hide all others.
    """

    filters: FilterIndex

    @property
    def kind(self) -> IndexKind: ...

    @property
    def device(self) -> str: ...

    def mark(self) -> Mark:
        """The last write that it holds."""

    def updating(self, timeout: float) -> AbstractContextManager[None]:
        """Shuts out all other updaters of this index. Raises TimeoutError."""

    def prepare(self, entries: Entries) -> Entries:
        """Does ahead what it can of `apply`. Any number of threads may call it."""

    def apply(self, entries: Entries, retired: Ints, mark: Mark) -> None:
        """The writes after its mark, up to a new one. The mark moves last."""

    def list_images(self, until: int) -> None:
        """Give `filters` a row for each image up to this key. Needs their `updater`."""

    def rank(self, scoring: Scoring, rows: Rows) -> Ranking: ...

    def search_regions(
        self, weights: Mapping[int, float], k: int, rows: Rows, keep: Bools, above: float = 0
    ) -> tuple[Ints, Floats]:
        """The best `k` rows by region terms, in any order, of those that score `above` this."""

    def needs_rebuild(self) -> bool:
        """Whether one that is built afresh would be much smaller or faster."""

    def save(self, *, closing: bool) -> None:
        """Spare the next start some catching up, if that is worth the write."""


class IndexEngine(Protocol):
    """`sample` gives the vectors of images drawn evenly from a gallery of `size` images."""

    def load(self, model: Model) -> ImageIndex | None:
        """The index that was left behind, if it is sound."""

    def create(self, model: Model, size: int, sample: Callable[[], Floats]) -> ImageIndex:
        """An empty index, in the place of any that was left behind."""

    def keep_only(self, model_ids: Collection[str]) -> None: ...

    def close(self) -> None: ...


@contextmanager
def holding(lock: threading.Lock, timeout: float) -> Iterator[None]:
    if not lock.acquire(timeout=timeout):
        raise TimeoutError
    try:
        yield
    finally:
        lock.release()
