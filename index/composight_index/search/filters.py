"""Filters in a user's words to the index's terms, and its counts back to facets."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from composight.arrays import Ints
from composight.errors import InvalidInputError, QueryError
from composight.model import Model
from composight.search.planner import QueryPlanner
from composight.vocabulary import Kind
from composight_index.engines.index_terms import Clauses, list_members, value_terms
from composight_index.records import Metadata, dump_metadata


@dataclass(frozen=True, slots=True)
class Filter:
    """Keeps the images predicted to have all of `attributes` and to be one of `objects`.

    `metadata` maps a top-level name to a value, or to a list of values of which one must match.
    A stored list matches each of its members.
    """

    attributes: Sequence[str] = ()
    objects: Sequence[str] = ()
    metadata: Metadata = field(default_factory=dict)


NO_FILTER = Filter()


@dataclass(frozen=True, slots=True)
class Facets:
    """How many of the `images` are predicted to show each word, commonest first."""

    images: int
    attributes: dict[str, int]
    objects: dict[str, int]


def to_clauses(planner: QueryPlanner, filter: Filter) -> Clauses:
    known = planner.model.vocabulary

    def term(word: str, kind: Kind) -> int:
        name = planner.vocabulary.resolve(word, kind)
        ids = known.attribute_ids if kind == "attribute" else known.object_ids
        if name not in ids:
            raise QueryError(
                f"{name!r} was added to the model, and only its own words can filter. "
                "Put it in the query instead."
            )
        return ids[name] + (0 if kind == "attribute" else len(known.attributes))

    clauses: list[tuple[int, ...]] = [(term(word, "attribute"),) for word in filter.attributes]
    if filter.objects:
        clauses.append(tuple({term(word, "object") for word in filter.objects}))
    for name, value in json.loads(dump_metadata(filter.metadata)).items():
        terms = tuple(value_terms(name, value))
        if not terms or len(terms) != len(list_members(value)):
            raise InvalidInputError(
                f"The filter on {name!r} must be a string, number, boolean or null, "
                "or a list of at least one."
            )
        clauses.append(terms)
    return tuple(dict.fromkeys(clauses))


def to_facets(model: Model, images: int, counts: Ints) -> Facets:
    def commonest(names: Sequence[str], own: Ints) -> dict[str, int]:
        return {names[i]: int(own[i]) for i in np.argsort(-own, kind="stable") if own[i]}

    attributes, objects = model.vocabulary.attributes, model.vocabulary.objects
    split = len(attributes)
    return Facets(images, commonest(attributes, counts[:split]), commonest(objects, counts[split:]))
