"""What each column of a feed holds: text, numbers, dates or booleans.

A column has one type, so that a filter treats all of its rows alike.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from composight.errors import InvalidInputError
from composight.files.table import heading, heading_words
from composight_index.ingest.feeds.dates import date_readings
from composight_index.ingest.feeds.numbers import MARKS, Amount, Mark, read_amount

Cells = Mapping[str, int]
"""A column's distinct cells, each with the first row that has it."""
Value = str | int | float | bool | None

_PRICES = re.compile(r"prices?|costs?|msrp|rrp|\w*preis|prix|precio|pre[cç]o|prezzo|prijs")
_IDENTIFIERS = re.compile(
    r"skus?|ids?|ean|gtin|upc|isbn|asin|mpn|zip|phone|ref|reference|key|model|style|article|item"
    r"|product|no|nr|number|title|name|\w*(code|nummer)|artikel(nr)?|référence|referencia|código"
)
_CODES = {"sku", "ean", "gtin", "upc", "isbn"}
_BLANKS = {"", "-", "–", "—", "n/a", "#n/a", "null"}
_NO_NUMBER = {"na", "nan", "none"}
_BOOLEANS = {"true": True, "false": False}


@dataclass
class Typing:
    """`values` has each cell's value, by column. `notes` say what a person may want to mend."""

    values: dict[str, dict[str, Value]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def is_price(name: str) -> bool:
    return any(map(_PRICES.fullmatch, heading_words(name))) and not _is_identifier(name)


def type_columns(
    feed: str, columns: Mapping[str, Cells], decimal: Mark | None, text: Collection[str]
) -> Typing:
    """`text` names columns that stay text whatever they hold."""
    typing, amounts, as_text = Typing(), {}, set(map(heading, text))
    for name, cells in columns.items():
        filled = [cell for cell in cells if cell.lower() not in _BLANKS]
        typing.values[name] = values = dict.fromkeys(cells) | {cell: cell for cell in filled}
        if heading(name) in as_text or _is_identifier(name):
            if cut := next((c for c in filled if re.fullmatch(r"\d[.,]\d+E\+\d+", c)), None):
                typing.notes.append(
                    f"Row {cells[cut]}: {name} is {cut}, which a spreadsheet may have rounded. "
                    "Format that column as text, and export it again."
                )
        elif all(cell.lower() in _BOOLEANS for cell in filled):
            values.update({cell: _BOOLEANS[cell.lower()] for cell in filled})
        elif dates := date_readings(filled):
            if len(dates) == 1:
                values.update(dates[0])
            else:
                typing.notes.append(
                    f"Row {cells[filled[0]]}: {name} is {filled[0]}, and no row tells the day from "
                    "the month. It stays text, which no range finds. Write dates as 2025-03-31."
                )
        elif found := _amounts(name, [c for c in filled if c.lower() not in _NO_NUMBER]):
            amounts[name] = found
    marks = {name: _sure_mark(own) for name, own in amounts.items()}
    of_prices = {mark for name, mark in marks.items() if mark and is_price(name)}
    sure = {decimal} if decimal else of_prices or set(filter(None, marks.values()))
    common = next(iter(sure)) if len(sure) == 1 else None
    for name, own in amounts.items():
        if not is_price(name) and common and marks[name] not in (None, common):
            continue  # Such as the sizes 42,43 beside a price of 19.99.
        mark = decimal or marks[name] or common
        values, cells = typing.values[name], columns[name]
        values.update({cell: None for cell in cells if cell.lower() in _NO_NUMBER})
        for cell, amount in own.items():
            if amount.is_ambiguous and mark is None:
                raise InvalidInputError(
                    f"{feed}, row {cells[cell]}: {name} is {cell}, which may mean "
                    f"{amount.readings['.']} or {amount.readings[',']}. Name the decimal mark "
                    "with `--decimal .` or `--decimal ,`, or keep the column as it is with --text."
                )
            values[cell] = amount.readings.get(mark or ".", next(iter(amount.readings.values())))
        typing.notes += _notes(name, cells, values, own)
    return typing


def _is_identifier(name: str) -> bool:
    words = heading_words(name)
    return bool(words and (_IDENTIFIERS.fullmatch(words[-1]) or _CODES.intersection(words)))


def _amounts(name: str, cells: Collection[str]) -> dict[str, Amount]:
    """Empty unless it is a column of numbers. One of prices may have a few words among them."""
    found, price = {}, is_price(name)
    for cell in cells:
        amount = read_amount(cell)
        if amount and (price or not amount.currency or amount.has_symbol):
            found[cell] = amount
        elif not price:
            return {}
    return found if 2 * len(found) >= len(cells) else {}


def _sure_mark(amounts: Mapping[str, Amount]) -> Mark | None:
    possible = [mark for mark in MARKS if all(mark in each.readings for each in amounts.values())]
    return possible[0] if len(possible) == 1 else None


def _notes(
    name: str, cells: Cells, values: Mapping[str, Value], amounts: Mapping[str, Amount]
) -> list[str]:
    notes = []
    if words := [cell for cell, value in values.items() if isinstance(value, str)]:
        more = f", and so do {len(words) - 1} other values" if words[1:] else ""
        notes.append(
            f"Row {cells[words[0]]}: {name} is {words[0][:80]!r}, which is no number. "
            f"It stays text{more}, and no range finds it."
        )
    if len(currencies := {each.currency for each in amounts.values() if each.currency}) > 1:
        notes.append(
            f"The column {name} mixes {', '.join(sorted(currencies))}. Only the amounts are "
            "stored, so give the currency a column of its own."
        )
    return notes
