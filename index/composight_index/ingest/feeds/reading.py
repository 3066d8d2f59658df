"""From a CSV or JSON Lines file to the photos that it lists, each with its metadata."""

import json
import os
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from composight import images
from composight.errors import InvalidInputError
from composight.files.spreadsheet import plain_cell
from composight.files.table import (
    HEADER_WITHIN,
    IMAGE_HEADINGS,
    Table,
    heading,
    locate,
    parse_table,
    read_text,
)
from composight_index.ingest.feeds.columns import is_price, type_columns
from composight_index.ingest.feeds.numbers import MARKS, Mark
from composight_index.ingest.folder_scan import as_text
from composight_index.records import Failure
from composight_index.storage.tables.sources import FEED_SUFFIXES, is_feed

_ROW_INSIDE = re.compile(rf"\n.*({'|'.join(map(re.escape, images.EXTENSIONS))})\b", re.IGNORECASE)
_URL = re.compile("(https?|ftp)://", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class _Row:
    number: int
    image: str
    values: dict[str, Any]
    fault: str | None = None


@dataclass(frozen=True)
class Feed:
    """`metadata` has the values that each id has, and `fields` the names of all its columns.

    `failures` are the rows that cannot be used, by their ids if they have any.
    """

    path: Path
    fields: tuple[str, ...]
    metadata: dict[str, dict[str, Any]] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def describe_fields(self) -> str:
        """Such as "sku, price (numbers)", so that a column that was misread shows."""

        def describe(name: str) -> str:
            first = next((row[name] for row in self.metadata.values() if name in row), None)
            kind = type(first[0] if isinstance(first, list) and first else first)
            return name + {int: " (numbers)", float: " (numbers)", bool: " (booleans)"}.get(
                kind, ""
            )

        return ", ".join(map(describe, self.fields)) or "none"


def read_feed(
    path: str | os.PathLike[str], *, decimal: Mark | None = None, text: Collection[str] = ()
) -> Feed:
    """`decimal` is the decimal mark, for a feed that leaves it in doubt.

    The columns named in `text` stay text, whatever they hold.
    """
    path = Path(path)
    if not is_feed(path.name):
        raise InvalidInputError(
            f"{path} is not a feed, whose name ends in one of {', '.join(FEED_SUFFIXES)}. "
            'Save a spreadsheet as "CSV UTF-8".'
        )
    if decimal not in (None, *MARKS):
        raise InvalidInputError(f"The decimal mark is {decimal!r}; it must be '.' or ','.")
    is_json = path.suffix.lower() in (".jsonl", ".ndjson")
    fields, rows = (_json_rows if is_json else _csv_rows)(read_text(path), str(path))
    if unknown := set(map(heading, text)) - set(map(heading, fields)):
        raise InvalidInputError(f"{path} has no column {min(unknown)!r} to keep as text.")
    if not any(row.image for row in rows):
        raise InvalidInputError(f"{path} lists no photos. The gallery is unchanged.")
    sound = [row for row in rows if row.image and not row.fault]
    # JSON has types of its own, but a price is often written as text all the same.
    columns = {name: _cells(sound, name) for name in fields if not is_json or is_price(name)}
    typing = type_columns(str(path), columns, decimal, text)
    for name, values in typing.values.items():
        for row in sound:
            if isinstance(cell := row.values.get(name), str):
                row.values[name] = values[cell]
    feed = Feed(path, fields, notes=typing.notes)
    _collect(feed, rows)
    return feed


def _cells(rows: Iterable[_Row], name: str) -> dict[str, int]:
    cells: dict[str, int] = {}
    for row in rows:
        if isinstance(cell := row.values.get(name), str):
            cells.setdefault(cell, row.number)
    return cells


def _csv_rows(text: str, name: str) -> tuple[tuple[str, ...], list[_Row]]:
    table = parse_table(text, name, {"image": IMAGE_HEADINGS})
    if not table.columns:
        raise InvalidInputError(
            f"{name} has no column named 'image' in its first {HEADER_WITHIN} rows. "
            "That column has each photo's path, from the feed's folder."
        )
    places, image = _field_places(table, name), table.columns["image"]
    rows = []
    for number, cells in table.rows:
        # An open quote swallows the rows below it, whose photos would then be removed.
        if any("\n" in c and table.delimiter in c and _ROW_INSIDE.search(c) for c in cells):
            raise InvalidInputError(
                f"{name}, row {number}: a cell runs on into other rows; is a quote left open?"
            )
        values = {field: plain_cell(cells[place]) for field, place in places.items()}
        rows.append(_Row(number, plain_cell(cells[image]), values, table.overflow(cells)))
    return tuple(places), rows


def _field_places(table: Table, name: str) -> dict[str, int]:
    places: dict[str, int] = {}
    for place, written in enumerate(table.header):
        if place != table.columns["image"] and table.headings[place]:
            field = " ".join(written.split()).strip("\ufeff#*: ")
            # A sheet's "Price" is the field `price`, while a script's "salePrice" keeps its case.
            field = field if re.search("[a-z][A-Z]", field) else field.lower()
            if places.setdefault(field, place) != place:
                raise InvalidInputError(f"{name} has two columns named {field!r}; keep one.")
    return places


def _json_rows(text: str, name: str) -> tuple[tuple[str, ...], list[_Row]]:
    rows, fields = [], dict[str, None]()
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            values = json.loads(line, parse_constant=lambda _: None)  # pandas writes NaN.
        except (ValueError, RecursionError) as error:
            values = getattr(error, "msg", "too deep or too large")
        if not isinstance(values, dict):
            cause = f" ({values[:80]})" if isinstance(values, str) else ""
            if line.lstrip().startswith("["):
                cause = ", but a list. Write each product on a line, as `jq -c '.[]'` does"
            raise InvalidInputError(
                f"{name}, line {number} is not one JSON object{cause}. The gallery is unchanged."
            )
        key = "image" if "image" in values else _image_key(values)
        image = values.pop(key, None)
        fields.update(dict.fromkeys(values))
        rows.append(_Row(number, image.strip() if isinstance(image, str) else "", values))
    if rows and not any(row.image for row in rows):
        raise InvalidInputError(f'No line of {name} has a photo\'s path under "image".')
    return tuple(fields), rows


def _image_key(values: Iterable[str]) -> str | None:
    keys = {heading(key): key for key in values}
    return next((keys[form] for form in IMAGE_HEADINGS if form in keys), None)


def _collect(feed: Feed, rows: Iterable[_Row]) -> None:
    root = feed.path.parent.absolute()
    by_id: dict[str, list[dict[str, Any]]] = {}
    for row in rows:
        if not row.image:
            feed.failures.append(Failure(f"row {row.number}", "It names no photo."))
        elif _URL.match(row.image):
            advice = "No URL is fetched. Download the photo, and give its path."
            feed.failures.append(Failure(row.image, f"Row {row.number}: {advice}"))
        elif row.fault:
            feed.failures.append(Failure(_id(root, row.image), f"Row {row.number}: {row.fault}."))
        else:
            by_id.setdefault(_id(root, row.image), []).append(row.values)
    feed.metadata.update((id, _merged(own)) for id, own in by_id.items())
    if shared := [id for id, own in by_id.items() if len(own) > 1]:
        feed.notes.append(
            f"Photos with several rows: {len(shared):,}, such as {shared[0]}. "
            "Where their rows differ, the field is a list of the values."
        )


def _id(root: Path, cell: str) -> str:
    """As a scan of the feed's folder would name the file."""
    if not re.search(r"^[./]|[\\:]|/[./]", cell):
        return cell
    path = locate(root, cell)
    return as_text((path.relative_to(root) if path.is_relative_to(root) else path).as_posix())


def _merged(rows: list[dict[str, Any]]) -> dict[str, Any]:
    """The sizes of one product often share a photo."""
    if len(rows) == 1:
        return {name: value for name, value in rows[0].items() if value is not None}
    distinct: dict[str, dict[str, Any]] = {}
    for row in rows:
        for name, value in row.items():
            for each in value if isinstance(value, list) else [] if value is None else [value]:
                distinct.setdefault(name, {}).setdefault(repr(each), each)
    lists = {name: list(own.values()) for name, own in distinct.items()}
    return {name: own if len(own) > 1 else own[0] for name, own in lists.items()}
