"""What one attempt at a search reads: an index as it stood, and the database behind it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

from composight.arrays import Ints
from composight.model import Model
from composight.search.planner import QueryPlanner
from composight_index.engines.filtering.filter_index import Rows
from composight_index.engines.image_index import ImageIndex
from composight_index.models.active_model import View
from composight_index.records import ImageRecord
from composight_index.storage.database.transactions import AnyRow
from composight_index.storage.store import Store

_Row = TypeVar("_Row")


class StaleRowsError(Exception):
    """These images were removed or replaced since the index caught up."""

    def __init__(self, keys: list[int]) -> None:
        self.keys = keys


@dataclass(frozen=True)
class Scope:
    """A `thorough` search needs its matches one by one, and not just their number."""

    store: Store
    view: View
    index: ImageIndex
    rows: Rows
    thorough: bool = True

    @property
    def model(self) -> Model:
        return self.view.model

    @property
    def planner(self) -> QueryPlanner:
        return self.view.recognizer.planner

    def records(self, rows: Ints) -> list[ImageRecord]:
        keys = self.rows.keys[rows].tolist()
        return _in_order(keys, self.store.images.by_keys(keys))

    def features(self, rows: Ints) -> list[AnyRow]:
        keys = self.rows.keys[rows].tolist()
        return _in_order(keys, self.view.indexer.rows.by_keys(keys))


def _in_order(keys: list[int], found: Mapping[int, _Row]) -> list[_Row]:
    if gone := [key for key in keys if key not in found]:
        raise StaleRowsError(gone)
    return [found[key] for key in keys]
