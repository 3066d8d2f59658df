"""What filters and facets count, as integers, so that no index ever parses a user's text.

A predicted attribute's term is its id, an object's is its id after the attributes', and a
metadata value's is a negative hash of its name and value.
"""

import hashlib
import json
from collections.abc import Iterator, Sequence

import numpy as np

from composight.arrays import Floats
from composight.model import Model
from composight.model.instances import photo_tags
from composight.model.scenes import Scenes

Clauses = tuple[tuple[int, ...], ...]
"""An image passes if it has at least one term of every clause."""


def image_terms(
    model: Model, vectors: Floats, metadata: Sequence[str], scenes: Scenes | None = None
) -> list[list[int]]:
    """The terms of each image, from its vector, its stored JSON and any regions."""
    tags, objects = model.tags(vectors)
    if scenes is None:
        terms = [[term] for term in (objects + tags.shape[1]).tolist()]
    else:
        tags, terms = photo_tags(scenes, tags, objects), [[] for _ in objects]
    for row, term in np.argwhere(tags).tolist():
        terms[row].append(term)
    for own, text in zip(terms, metadata, strict=True):
        own += {term for pair in json.loads(text).items() for term in value_terms(*pair)}
    return terms


def word_count(model: Model) -> int:
    return len(model.vocabulary.attributes) + len(model.vocabulary.objects)


def list_members(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def value_terms(name: str, value: object) -> Iterator[int]:
    for member in list_members(value):
        if not isinstance(member, dict | list):
            plain = int(member) if isinstance(member, float) and member.is_integer() else member
            digest = hashlib.blake2b(json.dumps([name, plain]).encode(), digest_size=8).digest()
            yield -1 - (int.from_bytes(digest) >> 2)
