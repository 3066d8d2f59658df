"""From the text of a CSV file to a label for each row."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from composight.errors import InvalidInputError
from composight.files.table import HEADER_WITHIN, IMAGE_HEADINGS, Headings, Table, parse_table
from composight.images.boxes import parse_box
from composight.vocabulary.composition import Composition, Instance
from composight.vocabulary.label_table.cells import name_of, names_of, text_of
from composight.vocabulary.label_table.group_columns import GroupColumn, Groups, group_columns
from composight.vocabulary.names import AttributeGroup, Pick

_OBJECT = ("object", "objects", "obj")
_KINDS = ("article type", "product type", "item type", "type", "sub category", "category", "class")
_HEADINGS = {
    "image": IMAGE_HEADINGS,
    "attributes": ("attributes", "attribute", "attrs", "attr"),
    "object": (*_OBJECT, *(form for kind in _KINDS for form in (kind, kind.replace(" ", "")))),
    "box": ("box",),
}
_NUMBERS = re.compile(r"\d[.,]\d|\d\D+\d+\D+\d")


@dataclass(frozen=True, slots=True)
class LabelRow:
    """`cells` has the text of the image's column, and of the others that the reader asked for.

    `groups` has the group of each attribute that stood in a column of its own.
    """

    number: int
    cells: dict[str, str]
    instance: Instance | None = None
    fault: str | None = None
    groups: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class LabelTable:
    """`notes` say which columns were taken for what, where the headings left that open."""

    rows: list[LabelRow]
    notes: list[str]

    def attribute_groups(self) -> dict[str, AttributeGroup]:
        """Those that the columns give. A word in two columns belongs to the first."""
        rows = [row for row in self.rows if row.instance]
        homes: dict[str, str] = {}
        for row in rows:
            homes |= {word: home for word, home in row.groups.items() if word not in homes}
        groups = {}
        for name in dict.fromkeys(homes.values()):
            counts = {sum(homes[word] == name for word in row.groups) for row in rows}
            pick: Pick = "any" if max(counts) > 1 else "at-most-one" if 0 in counts else "one"
            values = tuple(sorted(word for word, home in homes.items() if home == name))
            groups[name] = AttributeGroup(pick=pick, values=values)
        return groups


def read_label_table(text: str, name: str, groups: Groups, more: Headings) -> LabelTable:
    """`groups` are the attribute groups that are known, and `more` are further columns to read."""
    table = parse_table(text, name, {**_HEADINGS, **more})
    columns = [] if "attributes" in table.columns else group_columns(table, groups)
    has = {*table.columns, *(["attributes"] if columns or not table.rows else [])}
    if missing := [each for each in ("image", "attributes", "object") if each not in has]:
        of_groups = f", such as {next(iter(groups), 'colour')!r}"
        raise InvalidInputError(
            f"{name} has no column named {' or '.join(map(repr, missing))}. It needs the header "
            f"`image,attributes,object` in its first {HEADER_WITHIN} rows. In place of "
            f"`attributes` it may have a column for each attribute group{of_groups}."
        )
    if not table.rows:
        raise InvalidInputError(f"{name} has a header but no rows.")
    places = dict(table.columns)
    # A shop's own column of that name may say which carton a product is in.
    if "box" in places and not any(_NUMBERS.search(row[places["box"]]) for _, row in table.rows):
        del places["box"]
    rows = []
    for number, row in table.rows:
        cells = {column: text_of(row[place]) for column, place in places.items()}
        try:
            if overflow := table.overflow(row):
                raise InvalidInputError(overflow)
            own = [(column, text_of(row[column.place])) for column in columns]
            rows.append(_row(number, cells, own))
        except InvalidInputError as error:
            rows.append(LabelRow(number, cells, fault=str(error)))
    return LabelTable(rows, _notes(table, columns))


def _row(number: int, cells: dict[str, str], own: Sequence[tuple[GroupColumn, str]]) -> LabelRow:
    for name, cell in (*cells.items(), *((column.group, cell) for column, cell in own)):
        _check_cell(name, cell)
    for name in ("image", "object"):
        if not cells[name]:
            raise InvalidInputError(f"the {name} cell is empty")
    if ";" in cells["object"]:
        raise InvalidInputError(f"{cells['object']!r} names several objects; a row takes one")
    if not (object := name_of(cells["object"])):
        raise InvalidInputError(f"{cells['object']!r} is not the name of an object")
    groups: dict[str, str] = {}
    for column, cell in own:
        groups |= {word: column.group for word in column.words(cell) if word not in groups}
    attributes = tuple(groups) or names_of(cells.get("attributes", ""))
    box = parse_box(cells["box"]) if cells.get("box", "").strip("[]() ") else None
    return LabelRow(number, cells, Instance(Composition(attributes, object), box), groups=groups)


def _check_cell(name: str, cell: str) -> None:
    # An open quote swallows the rows below it into one cell.
    if "\n" in cell and (name != "attributes" or re.search(r"\n.*[,;\t|].*[,;\t|]", cell)):
        raise InvalidInputError(f"the {name} cell runs over several lines; is a quote left open?")
    if control := re.search(r"[\x00-\x08\x0e-\x1f]", cell):
        raise InvalidInputError(f"the {name} cell holds the control character {control[0]!r}")


def _notes(table: Table, columns: Sequence[GroupColumn]) -> list[str]:
    notes, header = [], table.header
    if table.headings[table.columns["object"]] not in _OBJECT:
        notes.append(f"Objects were read from the column {header[table.columns['object']]!r}.")
    if columns:
        used = {*table.columns.values(), *(column.place for column in columns)}
        rest = [own for place, own in enumerate(header) if own and place not in used]
        rest = [own for own in rest if not own.endswith("_probability")]
        notes.append(
            f"Attributes were read from: {', '.join(header[each.place] for each in columns)}."
            + (f" The other columns were left out: {', '.join(rest)}." if rest else "")
        )
    return notes
