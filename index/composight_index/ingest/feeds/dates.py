"""Dates as a spreadsheet rewrites them, back in the ISO form that filters and sorts compare."""

from collections.abc import Collection
from contextlib import suppress
from datetime import datetime

_FORMATS = (
    *("%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%Y/%m/%d"),
    *("%d %b %Y", "%d-%b-%Y", "%b %d, %Y"),
)


def date_readings(cells: Collection[str]) -> list[dict[str, str]]:
    """Each different way to read every one of the cells as a date."""
    readings = []
    for form in _FORMATS if cells else ():
        with suppress(ValueError):
            dates = {cell: datetime.strptime(cell, form).date().isoformat() for cell in cells}
            readings += [] if dates in readings else [dates]
    return readings
