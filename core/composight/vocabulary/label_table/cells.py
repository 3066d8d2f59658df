"""The words in a cell."""

import re

from composight.files.spreadsheet import plain_cell
from composight.vocabulary.names import normalise

YES = frozenset({"true", "yes", "y", "1", "x"})
NO = frozenset({"false", "no", "n", "0"})
_BLANKS = {"", "-", "–", "—", "n/a", "#n/a", "na", "nan", "none", "null"}


def text_of(cell: str) -> str:
    """Empty for each way of saying that there is nothing."""
    text = plain_cell(cell)
    return "" if text.lower() in _BLANKS else text


def name_of(text: str) -> str:
    """Without quotes round it or a full stop after it, either of which would make a new word."""
    return re.sub(r"^(['\"])(.*)\1$", r"\2", normalise(text)).rstrip(". ")


def names_of(text: str) -> tuple[str, ...]:
    listed = re.sub(r"^\[(.*)\]$", r"\1", text)  # pandas writes a list as ['red', 'striped'].
    return tuple(filter(None, map(name_of, re.split(r"[;,|\n]", listed))))
