"""`labels.csv`, as a script or a spreadsheet saves it."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path, PureWindowsPath

from composight.errors import DatasetError, InvalidInputError
from composight.files.spreadsheet import plain_cell
from composight.images.boxes import parse_box
from composight.vocabulary import normalise
from composight.vocabulary.composition import Composition
from composight_training.datasets.dataset import SPLIT_NAMES, Sample

_HEADINGS = {
    "image": ("image", "images", "image path", "path", "file", "filename", "file name"),
    "attributes": ("attributes", "attribute", "attrs", "attr"),
    "object": ("object", "objects", "obj"),
    "box": ("box",),
    "split": ("split", "set"),
}
_BLANKS = {"", "-", "–", "—", "n/a", "#n/a", "na", "nan", "none", "null"}
_NUMBERS = re.compile(r"\d[.,]\d|\d\D+\d+\D+\d")
_HEADER_WITHIN = 50
_FAULTS_SHOWN = 10


def read_labels(path: Path) -> tuple[list[Sample], bool]:
    """The rows, and whether they name their splits. If not, all are `train`."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise DatasetError(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise DatasetError(f'{path} is not UTF-8 text; save it as "CSV UTF-8".') from error

    delimiter, header_row, header = _find_header(path, text)
    columns = _columns(path, header)
    rows = [
        (row, cells)
        for row, cells in _records(path, text, delimiter)
        if row > header_row and any(cells) and _headings(cells) != header
    ]
    if not rows:
        raise DatasetError(f"{path} has a header but no rows.")
    has_splits = "split" in columns and any(_cell(cells, columns["split"]) for _, cells in rows)
    if not has_splits:
        columns.pop("split", None)
    # A shop's own column of that name may say which carton a product is in.
    if "box" in columns and not any(
        _NUMBERS.search(_cell(cells, columns["box"])) for _, cells in rows
    ):
        del columns["box"]

    samples, faults = [], []
    for row, cells in rows:
        try:
            if any(cells[len(header) :]):
                raise ValueError(
                    f"it has more cells than the header; put quotes round a cell that holds "
                    f"{delimiter!r}"
                )
            fields = {name: _cell(cells, place) for name, place in columns.items()}
            samples.append(_sample(path.parent, row, fields))
        except (ValueError, InvalidInputError) as error:
            faults.append(f"  row {row}: {error}")
    if faults:
        more = len(faults) - _FAULTS_SHOWN
        lines = faults[:_FAULTS_SHOWN] + ([f"  and {more} more"] if more > 0 else [])
        raise DatasetError("\n".join([f"{path} has rows that cannot be read:", *lines]))
    return samples, has_splits


def _records(path: Path, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    row = 0
    try:
        for row, cells in enumerate(reader, 1):
            yield row, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise DatasetError(f"{path}, row {row + 1}: {error}; is a quote left open?") from error


def _headings(cells: list[str]) -> list[str]:
    headings = [normalise(cell.replace("_", " ")).strip("\ufeff#*: ") for cell in cells]
    while headings and not headings[-1]:
        headings.pop()
    return headings


def _find_header(path: Path, text: str) -> tuple[str, int, list[str]]:
    """The header also tells the delimiter, which `;` between attributes hides from a sniffer."""
    best: tuple[list[str], str, int, list[str]] = ([], ",", 0, [])
    for delimiter in ",;\t|":
        with suppress(DatasetError):
            for row, cells in islice(_records(path, text, delimiter), _HEADER_WITHIN):
                header = _headings(cells)
                found = [name for name, forms in _HEADINGS.items() if set(forms) & set(header)]
                if len(found) > len(best[0]):
                    best = found, delimiter, row, header
    if missing := [name for name in ("image", "attributes", "object") if name not in best[0]]:
        raise DatasetError(
            f"{path} has no column named {' or '.join(map(repr, missing))}. It needs the header "
            "`image,attributes,object` (`box` and `split` are optional) in its first "
            f"{_HEADER_WITHIN} rows."
        )
    return best[1:]


def _columns(path: Path, header: list[str]) -> dict[str, int]:
    columns = {}
    for name, forms in _HEADINGS.items():
        if heading := next((form for form in forms if form in header), None):
            if header.count(heading) > 1:
                raise DatasetError(f"{path} has two columns named {heading!r}; keep one.")
            columns[name] = header.index(heading)
    return columns


def _cell(cells: list[str], place: int) -> str:
    cell = plain_cell(cells[place]) if place < len(cells) else ""
    return "" if cell.lower() in _BLANKS else cell


def _sample(root: Path, row: int, fields: dict[str, str]) -> Sample:
    for name, cell in fields.items():
        # An open quote swallows the rows below it into one cell.
        if "\n" in cell and (name != "attributes" or re.search(r"\n.*[,;\t|].*[,;\t|]", cell)):
            raise ValueError(f"the {name} cell runs over several lines; is a quote left open?")
        if control := re.search(r"[\x00-\x08\x0e-\x1f]", cell):
            raise ValueError(f"the {name} cell holds the control character {control[0]!r}")
        if not cell and name not in ("attributes", "box"):
            raise ValueError(f"the {name} cell is empty")
    if ";" in fields["object"]:
        raise ValueError(f"{fields['object']!r} names several objects; a row takes one")
    if not (object := _name(fields["object"])):
        raise ValueError(f"{fields['object']!r} is not the name of an object")
    split = SPLIT_NAMES.get(_name(fields.get("split", "train")))
    if split is None:
        raise ValueError(f"the split {fields['split']!r} is not train, val or test")
    # pandas writes a column of lists as ['red', 'striped'].
    listed = re.sub(r"^\[(.*)\]$", r"\1", fields["attributes"])
    attributes = tuple(filter(None, map(_name, re.split(r"[;,|\n]", listed))))
    box = parse_box(fields["box"]) if fields.get("box", "").strip("[]() ") else None
    return Sample(_locate(root, fields["image"]), Composition(attributes, object), split, row, box)


def _name(text: str) -> str:
    """Without quotes round it or a full stop after it, either of which would make a new word."""
    return re.sub(r"^(['\"])(.*)\1$", r"\2", normalise(text)).rstrip(". ")


def _locate(root: Path, cell: str) -> Path:
    written = PureWindowsPath(cell)
    image = root / cell.replace("\\", "/")
    with suppress(OSError):
        if written.anchor and not image.exists():
            # A full path from another machine: its end still leads from the CSV to the image.
            ends = (root.joinpath(*written.parts[i:]) for i in range(1, len(written.parts)))
            return next((end for end in ends if end.exists()), image)
    return image
