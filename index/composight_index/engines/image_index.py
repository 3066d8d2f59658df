"""The seam between the gallery and whatever searches its image vectors."""

import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Literal, Protocol

from composight.arrays import Floats, Ints
from composight.errors import UnavailableError
from composight.model import Model
from composight.search.region_terms import SparseVectors
from composight_index.engines.index_terms import Clauses
from composight_index.storage.database.transactions import Mark

IndexKind = Literal["flat", "compressed", "milvus"]


class IndexLostError(UnavailableError):
    """The index is damaged or gone, and must be built again."""


@dataclass(frozen=True, slots=True)
class Entries:
    """Images in order of key, with their vectors and terms, and any terms of their regions."""

    keys: Ints
    vectors: Floats
    terms: list[list[int]]
    regions: SparseVectors | None = None


class ImageIndex(Protocol):
    """Derived data of one model. Reads and `remove` are thread-safe; the rest needs `updating`."""

    @property
    def kind(self) -> IndexKind: ...

    @property
    def device(self) -> str: ...

    def mark(self) -> Mark:
        """The last write that it holds."""

    def updating(self, timeout: float) -> AbstractContextManager[None]:
        """Shuts out all other updaters of this index. Raises TimeoutError."""

    def apply(self, entries: Entries, retired: Ints, mark: Mark) -> None:
        """The writes after its mark, up to a new one. The mark moves last."""

    def remove(self, keys: Ints) -> None: ...

    def search(self, vector: Floats, k: int, clauses: Clauses) -> tuple[Ints, Floats]:
        """Keys and inner products, best first."""

    def search_regions(
        self, weights: Mapping[int, float], k: int, clauses: Clauses
    ) -> tuple[Ints, Floats]:
        """The same by region terms, for a model with regions. An image with none is left out."""

    def count(self, clauses: Clauses, keys: Ints | None = None) -> tuple[int, Ints]:
        """How many images pass, of all or of `keys`, and how many of them have each word."""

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
