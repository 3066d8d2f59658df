"""Saved compositions, added words and pair rules, stored whatever the current model knows."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict

from sqlalchemy import func, select

from composight.composition import Composition
from composight.customisation import AddedWord, Customisation, PairRule
from composight.errors import ConflictError, NotFoundError, UnknownWordError
from composight.vocabulary import Kind, Vocabulary, normalise
from composight_index.database import Database
from composight_index.schema import customisations

Entry = Composition | AddedWord | PairRule

# Every change builds a new recognizer from all of them, and each word costs a text-tower call.
_LIMITS = {"composition": 10_000, "word": 500, "rule": 10_000}


def load_customisation(database: Database) -> Customisation:
    rows = database.rows(select(customisations).order_by(customisations.c.sequence))
    values = {kind: [json.loads(r.value) for r in rows if r.kind == kind] for kind in _LIMITS}
    return Customisation(
        tuple(Composition(tuple(v["attributes"]), v["object"]) for v in values["composition"]),
        tuple(AddedWord(**value) for value in values["word"]),
        tuple(PairRule(**value) for value in values["rule"]),
    )


def save_entry(database: Database, entry: Entry) -> None:
    kind, identity = _identify(entry)
    with database.writing() as write:
        write.execute(customisations.delete().where(customisations.c.identity == identity))
        others = select(func.count()).where(customisations.c.kind == kind)
        if write.execute(others).scalar_one() >= _LIMITS[kind]:
            raise ConflictError(f"A gallery holds at most {_LIMITS[kind]:,} {kind}s; remove one.")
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
        case PairRule():
            kind, names = "rule", [entry.attribute, entry.object]
    # A hash, since PostgreSQL bounds the length of a key and a composition has no bound.
    return kind, hashlib.sha256(json.dumps([kind, *names]).encode()).hexdigest()
