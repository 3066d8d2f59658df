"""A CSV file, as a script or a spreadsheet saves it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PureWindowsPath

from composight.errors import InvalidInputError

Headings = Mapping[str, Sequence[str]]
"""For each column that a reader looks for, the headings that it may have, the likeliest first."""

HEADER_WITHIN = 50
IMAGE_HEADINGS = (
    *("image", "images", "image path", "path", "file", "filename", "file name"),
    *("image file", "photo", "picture", "image link", "image url"),
)


@dataclass(frozen=True)
class Table:
    """`header` is as written, and `headings` as `heading` spells it.

    `columns` has the places of those that were looked for and found. A row has the number that a
    spreadsheet shows, and at least as many cells as the header.
    """

    delimiter: str
    header: list[str]
    headings: list[str]
    columns: dict[str, int]
    rows: list[tuple[int, list[str]]]

    def overflow(self, cells: Sequence[str]) -> str | None:
        """What is wrong with a row that has more cells than the header."""
        if not any(cells[len(self.header) :]):
            return None
        return (
            "it has more cells than the header; put quotes round a cell that holds "
            f"{self.delimiter!r}"
        )


def read_text(path: Path) -> str:
    try:
        return decode_text(path.read_bytes(), str(path))
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be read: {error.strerror}.") from error


def decode_text(data: bytes, name: str) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise InvalidInputError(f'{name} is not UTF-8 text; save it as "CSV UTF-8".') from error


def parse_table(text: str, name: str, wanted: Headings) -> Table:
    """Without the rows above the header, the empty ones, and those that repeat the header."""
    delimiter, header_row, header = _find_header(text, name, wanted)
    headings = list(map(heading, header))
    columns = {}
    for column, forms in wanted.items():
        if found := next((form for form in forms if form in headings), None):
            if headings.count(found) > 1:
                raise InvalidInputError(f"{name} has two columns named {found!r}; keep one.")
            columns[column] = headings.index(found)
    rows = [
        (row, cells + [""] * (len(header) - len(cells)))
        for row, cells in (_records(text, name, delimiter) if columns else ())
        if row > header_row
        and any(cells)
        and not all(heading(cell) == own for cell, own in zip(cells, headings, strict=False))
    ]
    return Table(delimiter, header, headings, columns, rows)


def heading(cell: str) -> str:
    """In lower case, with single spaces between its words."""
    words = unicodedata.normalize("NFKC", cell).replace("_", " ").lower().split()
    return " ".join(words).strip("\ufeff#*: ")


def heading_words(cell: str) -> list[str]:
    """Those of "salePrice (EUR)" are sale, price and eur."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell).lower())


def locate(root: Path, cell: str) -> Path:
    """The file that a cell names, in a table that lies in `root`."""
    image = root / cell.replace("\\", "/")
    if cell.startswith(("/", "\\")) or cell[1:2] == ":":
        with suppress(OSError, ValueError):
            if not image.exists():
                # A full path from another machine: its end still leads from the table to the file.
                parts = PureWindowsPath(cell).parts
                ends = (root.joinpath(*parts[i:]) for i in range(1, len(parts)))
                return next((end for end in ends if end.exists()), image)
    return image


def _records(text: str, name: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    row = 0
    try:
        for row, cells in enumerate(reader, 1):
            yield row, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise InvalidInputError(f"{name}, row {row + 1}: {error}; is a quote left open?") from error


def _find_header(text: str, name: str, wanted: Headings) -> tuple[str, int, list[str]]:
    """The header also tells the delimiter, which `;` inside the cells hides from a sniffer."""
    best: tuple[tuple[int, int], str, int, list[str]] = ((0, 0), ",", 0, [])
    for delimiter in ",;\t|":
        with suppress(InvalidInputError):
            for row, cells in islice(_records(text, name, delimiter), HEADER_WITHIN):
                headings = set(map(heading, cells)) - {""}
                found = sum(not headings.isdisjoint(forms) for forms in wanted.values())
                # A title such as "Images" stands alone in its row.
                if found and (fit := (found, min(len(headings), 2))) > best[0]:
                    best = fit, delimiter, row, cells
    _, delimiter, row, header = best
    while header and not heading(header[-1]):
        header.pop()
    return delimiter, row, header
