"""Which images a search may find."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from sqlalchemy import or_, select

from composight.arrays import Bools
from composight.vocabulary import Vocabulary
from composight_index.records import Metadata, check_id
from composight_index.search.conditions import read_condition
from composight_index.search.facets import Facets as Facets
from composight_index.search.scope import Scope
from composight_index.search.tags import Tags
from composight_index.storage.database.schema import images


@dataclass(frozen=True, slots=True)
class Filter:
    """Keeps the images that meet all of its parts. docs/reference/search.md has examples.

    An image must have each of `attributes`, and be one of `objects`. Of an inner list of attributes
    it needs only one, and so it is of those that exclude each other, as two colours do.
    `metadata` maps a top-level name to a value, to a list of which one must match, or to tests:
    `gte`, `gt`, `lte`, `lt`, `not` and `exists`. `name` is a part of the id, and `labelled` asks
    whether the label is confirmed. The images that `without` keeps are left out.
    """

    attributes: Sequence[str | Sequence[str]] = ()
    objects: Sequence[str] = ()
    metadata: Metadata = field(default_factory=dict)
    name: str | None = None
    labelled: bool | None = None
    without: "Filter | None" = None

    def __bool__(self) -> bool:
        own = self.attributes or self.objects or self.metadata or self.name
        return bool(own or self.labelled is not None or self.without)

    def fields(self) -> Iterator[str]:
        yield from self.metadata
        yield from self.without.fields() if self.without else ()


NO_FILTER = Filter()


def passing(scope: Scope, tags: Tags, filter: Filter) -> Bools:
    rows = scope.rows
    keep = rows.alive.copy()
    for name, given in filter.metadata.items():
        keep &= read_condition(name, given)(rows.field(name))
    for words in _choices(scope.planner.vocabulary, filter.attributes):
        keep &= tags.having(tags.columns(scope), "attribute", words)
    if filter.objects:
        keep &= tags.having(tags.columns(scope), "object", filter.objects)
    if filter.labelled is not None:
        keep &= (rows.label_ids != 0) == filter.labelled
    if filter.name:
        keep &= _named(scope, filter.name)
    if filter.without:
        keep &= ~passing(scope, tags, filter.without)
    return keep


def _choices(vocabulary: Vocabulary, given: Sequence[str | Sequence[str]]) -> list[Sequence[str]]:
    """Lists of attributes, of which an image needs one from each."""
    rivals: dict[object, list[str]] = {}
    for word in given:
        if isinstance(word, str):
            first = vocabulary.members(word, "attribute")[:1]
            rivals.setdefault((first and vocabulary.rivals(first[0])) or word, []).append(word)
    return [*rivals.values(), *(each for each in given if not isinstance(each, str))]


def _named(scope: Scope, part: str) -> Bools:
    # The databases fold the case of ASCII alone, so other letters are tried both ways.
    forms = sorted({check_id(part), part.lower(), part.upper(), part.title()})
    found = or_(*(images.c.id.icontains(each, autoescape=True) for each in forms))
    keys = [row[0] for row in scope.store.database.rows(select(images.c.key).where(found))]
    return scope.rows.flags(scope.rows.find(np.array(keys, np.int64))[0])
