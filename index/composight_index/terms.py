"""Filters and facets as integers, so that no index ever parses a user's text.

A predicted attribute's term is its id, an object's is its id after the attributes', and a
metadata value's is a negative hash of its name and value.
"""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from composight.arrays import Floats, Ints
from composight.errors import InvalidInputError, QueryError
from composight.model import Model
from composight.recognizer import Recognizer
from composight.vocabulary import Kind
from composight_index.records import Metadata, dump_metadata

Clauses = tuple[tuple[int, ...], ...]
"""An image passes if it has at least one term of every clause."""


@dataclass(frozen=True, slots=True)
class Filter:
    """Keeps the images predicted to have all of `attributes` and to be one of `objects`.

    `metadata` maps a top-level name to a value, or to a list of values of which one must match.
    A stored list matches each of its members.
    """

    attributes: Sequence[str] = ()
    objects: Sequence[str] = ()
    metadata: Metadata = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Facets:
    """How many of the `images` are predicted to show each word, commonest first."""

    images: int
    attributes: dict[str, int]
    objects: dict[str, int]


def image_terms(model: Model, vectors: Floats, metadata: Sequence[str]) -> list[list[int]]:
    """The terms of each image, from its vector and its stored JSON."""
    attributes, objects = model.tags(vectors)
    terms = [[term] for term in (objects + attributes.shape[1]).tolist()]
    for row, term in np.argwhere(attributes).tolist():
        terms[row].append(term)
    for own, text in zip(terms, metadata, strict=True):
        own += {term for pair in json.loads(text).items() for term in _value_terms(*pair)}
    return terms


def to_clauses(recognizer: Recognizer, filter: Filter) -> Clauses:
    known = recognizer.model.vocabulary

    def term(word: str, kind: Kind) -> int:
        name = recognizer.vocabulary.resolve(word, kind)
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
        terms = tuple(_value_terms(name, value))
        if not terms or len(terms) != len(_members(value)):
            raise InvalidInputError(
                f"The filter on {name!r} must be a string, number, boolean or null, "
                "or a list of at least one."
            )
        clauses.append(terms)
    return tuple(dict.fromkeys(clauses))


def word_count(model: Model) -> int:
    return len(model.vocabulary.attributes) + len(model.vocabulary.objects)


def to_facets(model: Model, images: int, counts: Ints) -> Facets:
    def commonest(names: Sequence[str], own: Ints) -> dict[str, int]:
        return {names[i]: int(own[i]) for i in np.argsort(-own, kind="stable") if own[i]}

    attributes, objects = model.vocabulary.attributes, model.vocabulary.objects
    split = len(attributes)
    return Facets(images, commonest(attributes, counts[:split]), commonest(objects, counts[split:]))


def _members(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _value_terms(name: str, value: object) -> Iterator[int]:
    for member in _members(value):
        if not isinstance(member, dict | list):
            plain = int(member) if isinstance(member, float) and member.is_integer() else member
            digest = hashlib.blake2b(json.dumps([name, plain]).encode(), digest_size=8).digest()
            yield -1 - (int.from_bytes(digest) >> 2)
