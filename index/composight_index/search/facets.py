"""How many of a set of images, or of their groups, have each word and each value of a field."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from composight.arrays import Ints
from composight.vocabulary import KINDS, Kind
from composight_index.engines.filtering.filter_index import Bits
from composight_index.engines.filtering.values import NESTED
from composight_index.search.groups import group_ids
from composight_index.search.rankers.sorting import as_text, values_of
from composight_index.search.scope import Scope
from composight_index.search.tags import Tags

MAX_FACET_VALUES = 100
MAX_FIELDS = 64
_MIX = np.int64(0x2545_F491_4F6C_DD1D)


class ValueCount(NamedTuple):
    value: Any
    count: int  # type: ignore[assignment]


@dataclass(frozen=True, slots=True)
class FieldSummary:
    """`min` and `max` are None unless most values of the field are numbers or dates."""

    name: str
    images: int
    min: float | None
    max: float | None


@dataclass(frozen=True, slots=True)
class Facets:
    """How many of the `images`, or groups, have each word and each value, commonest first.

    A word counts the words nested in it too. `parents` are those that are no tag themselves.
    """

    images: int
    attributes: dict[str, int]
    objects: dict[str, int]
    metadata: dict[str, tuple[ValueCount, ...]] = field(default_factory=dict)
    parents: dict[Kind, dict[str, int]] = field(default_factory=dict)
    fields: tuple[FieldSummary, ...] = ()


class Counter:
    """For some rows, in order. With `group_by`, it counts their groups."""

    def __init__(self, scope: Scope, rows: Ints, group_by: str | None = None) -> None:
        self._scope, self._rows = scope, rows
        self._groups = None if group_by is None else group_ids(scope.rows, group_by, rows)

    @cached_property
    def total(self) -> int:
        return len(self._rows if self._groups is None else _starts(np.sort(self._groups)))

    def facets(self, tags: Tags | None, fields: Sequence[str]) -> Facets:
        """Without `tags`, no words are counted."""
        own: dict[Kind, dict[str, int]] = {kind: {} for kind in KINDS}
        parents: dict[Kind, dict[str, int]] = {kind: {} for kind in KINDS}
        if tags and len(self._rows):
            columns, vocabulary = self._words(tags), self._scope.planner.vocabulary
            present = [int(np.bitwise_or.reduce(column)) for column in columns]
            for kind in KINDS:
                counts = {
                    name: int(np.count_nonzero(tags.having(columns, kind, [name])))
                    for name, masks in tags.all_masks[kind].items()
                    if any(present[column] & mask for column, mask in masks.items())
                }
                for name in sorted(counts, key=lambda name: -counts[name]):
                    (own if name in vocabulary.ids(kind) else parents)[kind][name] = counts[name]
        metadata = {name: self._values(name) for name in fields}
        return Facets(self.total, own["attribute"], own["object"], metadata, parents)

    def fields(self) -> tuple[FieldSummary, ...]:
        """The fields that most of the rows have."""
        rows, found = self._scope.rows, []
        chosen = rows.flags(self._rows)
        for name in rows.field_names():
            own = rows.field(name)
            if images := int(np.count_nonzero(own.present & chosen)):
                numbers = own.places[chosen[own.rows] & ~np.isnan(own.places)]
                if 2 * len(numbers) > images:
                    found.append(FieldSummary(name, images, numbers.min(), numbers.max()))
                else:
                    found.append(FieldSummary(name, images, None, None))
        return tuple(sorted(found, key=lambda each: (-each.images, each.name))[:MAX_FIELDS])

    def _words(self, tags: Tags) -> list[Bits]:
        columns = tags.columns(self._scope)
        if self._groups is None:
            return [column[self._rows] for column in columns]
        order = np.argsort(self._groups)
        rows, starts = self._rows[order], _starts(self._groups[order])
        return [np.bitwise_or.reduceat(column[rows], starts) for column in columns]

    def _values(self, name: str) -> tuple[ValueCount, ...]:
        own = self._scope.rows.field(name)
        owners, places = own.of(self._rows)
        codes = counted = own.codes[places]
        if self._groups is not None or (owners[1:] == owners[:-1]).any():
            # Each pair of a value and its group, or its image, counts once.
            units = owners if self._groups is None else self._groups[owners]
            pairs = (units ^ (units >> 29)) * _MIX + codes
            order = np.argsort(pairs)
            counted = codes[order[_starts(pairs[order])]]
        starts = _starts(ordered := np.sort(counted[counted != NESTED]))
        counts = np.diff(starts, append=len(ordered))
        best = np.argsort(-counts, kind="stable")[:MAX_FACET_VALUES]
        shown = ordered[starts[best]]
        values = values_of(self._scope, name, np.unique(self._rows[owners[_firsts(codes, shown)]]))
        found = zip(shown.tolist(), counts[best].tolist(), strict=True)
        listed = [ValueCount(values[code], count) for code, count in found if code in values]
        return tuple(sorted(listed, key=lambda each: (-each.count, as_text(each.value))))


def _starts(ordered: Ints) -> Ints:
    """Where each run of equal numbers begins."""
    begins = np.ones(len(ordered), bool)
    begins[1:] = ordered[1:] != ordered[:-1]
    return np.flatnonzero(begins)


def _firsts(codes: Ints, wanted: Ints) -> Ints:
    """A place of each wanted code. Those are common, so most are among the first few."""
    found, start = [np.empty(0, np.int64)], 0
    while len(wanted):
        part = codes[start : 4 * start + 4096]
        places = np.flatnonzero(np.isin(part, wanted, kind="sort"))
        seen, firsts = np.unique(part[places], return_index=True)
        found.append(start + places[firsts])
        wanted, start = np.setdiff1d(wanted, seen), start + len(part)
    return np.concatenate(found)
