"""Cells that stay text when a spreadsheet opens a CSV file."""

import re

# Text that already looks guarded is guarded again, so that `plain_cell` is an exact inverse.
_FORMULA = re.compile(r"'*[=+\-@\t\r\n]")


def safe_cell(text: str) -> str:
    """The text, behind an apostrophe if a spreadsheet would run it as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def plain_cell(cell: str) -> str:
    """The text that `safe_cell` was given."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
