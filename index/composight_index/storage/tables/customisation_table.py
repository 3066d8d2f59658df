"""Saved compositions, added words, aliases and rules, stored whatever the current model knows."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import lru_cache

import numpy as np
from sqlalchemy import func, select

from composight.errors import (
    ConflictError,
    NotFoundError,
    StorageError,
    UnavailableError,
    UnknownWordError,
)
from composight.model import Model
from composight.model.lexicon import word_prompts
from composight.vocabulary import Kind, Vocabulary, normalise
from composight.vocabulary.composition import Composition
from composight.vocabulary.customisation import AddedWord, Alias, Customisation, PairRule
from composight_index.storage.database.schema import customisations, text_vectors
from composight_index.storage.database.transactions import Database

Entry = Composition | AddedWord | Alias | PairRule

_LIMITS = {"composition": 10_000, "word": 500, "alias": 5_000, "rule": 10_000}
_IN_ORDER = select(customisations.c.kind, customisations.c.value).order_by(
    customisations.c.sequence
)


def load_customisation(database: Database) -> Customisation:
    entries = [_parse(kind, value) for kind, value in database.rows(_IN_ORDER)]
    return Customisation(
        tuple(each for each in entries if isinstance(each, Composition)),
        tuple(each for each in entries if isinstance(each, AddedWord)),
        tuple(each for each in entries if isinstance(each, PairRule)),
        tuple(each for each in entries if isinstance(each, Alias)),
    )


def load_words(database: Database) -> tuple[Entry, ...]:
    """The `wording` of the stored customisation."""
    rows = database.rows(_IN_ORDER.where(customisations.c.kind.in_(("word", "alias"))))
    entries = (_parse(kind, value) for kind, value in rows)
    return tuple(sorted(entries, key=lambda each: isinstance(each, Alias)))


@contextmanager
def text_vectors_kept(database: Database, model: Model, stored: Customisation) -> Iterator[None]:
    """Gives the model the added words' stored vectors, and stores those that it then reads."""
    own = text_vectors.c.fingerprint == model.fingerprint
    texts = {row.text for row in database.rows(select(text_vectors.c.text).where(own))}
    if texts - model.text_vectors.keys():
        for _, text, packed in database.rows(select(text_vectors).where(own)):
            model.text_vectors[text] = np.frombuffer(packed, "<f4")
    yield
    used = {
        text for word in stored.words for text in word_prompts(word)
    } & model.text_vectors.keys()
    if used == texts:
        return
    # They are derived, so a start on a full disk goes on without them.
    with suppress(StorageError, UnavailableError), database.writing() as write:
        write.execute(text_vectors.delete().where(own, text_vectors.c.text.in_(texts - used)))
        for text in used - texts:
            vector = model.text_vectors[text].astype("<f4").tobytes()
            row = {"fingerprint": model.fingerprint, "text": text, "vector": vector}
            write.execute(database.insert_if_absent(text_vectors), row)


@lru_cache(sum(_LIMITS.values()))
def _parse(kind: str, text: str) -> Entry:
    """Cached, since each change reads them all again."""
    value = json.loads(text)
    if kind == "composition":
        return Composition(tuple(value["attributes"]), value["object"])
    if kind == "alias":
        return Alias(**value)
    return AddedWord(**value) if kind == "word" else PairRule(**value)


def save_entry(database: Database, entry: Entry) -> None:
    kind, identity = _identify(entry)
    with database.writing() as write:
        write.execute(customisations.delete().where(customisations.c.identity == identity))
        others = select(func.count()).where(customisations.c.kind == kind)
        if write.execute(others).scalar_one() >= _LIMITS[kind]:
            plural = "aliases" if kind == "alias" else f"{kind}s"
            raise ConflictError(f"A gallery holds at most {_LIMITS[kind]:,} {plural}; remove one.")
        row = {"identity": identity, "kind": kind, "value": json.dumps(asdict(entry))}
        write.execute(customisations.insert(), {**row, "sequence": write.number()})
        write.state.customised = write.state.token


def remove_entry(database: Database, entry: Entry, name: str) -> None:
    kind, identity = _identify(entry)
    with database.writing() as write:
        own = customisations.delete().where(customisations.c.identity == identity)
        if not write.execute(own).rowcount:
            raise NotFoundError(f"There is no saved {kind} {name!r}.")
        write.number()
        write.state.customised = write.state.token


def stored_name(vocabulary: Vocabulary, word: str, kind: Kind) -> str:
    """The name that a word was saved under, even if this model does not know it."""
    with suppress(UnknownWordError):
        return vocabulary.resolve(word, kind)
    return normalise(word)


def _identify(entry: Entry) -> tuple[str, str]:
    match entry:
        case Composition():
            kind, names = "composition", [*sorted(set(entry.attributes)), entry.object]
        case AddedWord():
            kind, names = "word", [entry.kind, entry.name]
        case Alias():
            kind, names = "alias", [entry.alias]
        case PairRule():
            kind, names = "rule", [entry.attribute, entry.object]
    # A hash, since PostgreSQL bounds the length of a key and a composition has no bound.
    return kind, hashlib.sha256(json.dumps([kind, *names]).encode()).hexdigest()
