"""The columns of an export: their names, and the one type that each has."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from composight.vocabulary import Vocabulary

Kind = Literal["text", "integer", "number", "boolean", "json", "word", "probability", "component"]
Batch = list[list[Any]]
"""Rows, each with a value or None for each column."""

_EXACT_INTEGERS = 2**53


@dataclass(frozen=True, slots=True)
class Column:
    """With `many`, a value is a list of that kind, or a lone member of one."""

    name: str
    kind: Kind
    many: bool = False


def tag_columns(vocabulary: Vocabulary) -> list[Column]:
    """The object, and then each attribute group, each followed by its probability."""
    columns = [Column("object", "word"), Column("object_probability", "probability")]
    taken = {"id", "object", "confirmed", "embedding"}
    for name, group in vocabulary.attribute_groups.items():
        own, many = _free(name, "attribute.", taken), group.pick == "any"
        columns += [Column(own, "word", many), Column(f"{own}_probability", "probability", many)]
    return [*columns, Column("confirmed", "boolean")]


def metadata_columns(every: Iterable[dict[str, Any]], others: list[Column]) -> dict[str, Column]:
    """By field. One that has the name of another column, such as `id`, is `metadata.id`."""
    kinds: dict[str, set[Kind]] = {}
    lists = set()
    for metadata in every:
        for name, value in metadata.items():
            if isinstance(value, list):
                lists.add(name)
            members = value if isinstance(value, list) else [value]
            kinds.setdefault(name, set()).update(_kind(e) for e in members if e is not None)
    taken, columns = {column.name.lower() for column in others}, {}
    for name, found in kinds.items():
        kind = _common(found)
        columns[name] = Column(
            _free(name, "metadata.", taken), kind, name in lists and kind != "json"
        )
    return columns


def _free(name: str, prefix: str, taken: set[str]) -> str:
    while not name or name.lower() in taken:
        name = prefix + name
    taken.add(name.lower())
    return name


def _kind(value: object) -> Kind:
    if isinstance(value, bool):
        return "boolean"
    if isinstance(value, int):
        return "integer" if abs(value) <= _EXACT_INTEGERS else "json"
    return "number" if isinstance(value, float) else "text" if isinstance(value, str) else "json"


def _common(kinds: set[Kind]) -> Kind:
    if len(kinds) > 1:
        return "number" if kinds == {"integer", "number"} else "json"
    return next(iter(kinds), "text")
