"""Reads `--where price<50` and its kin as a filter's conditions on metadata."""

import json
import math
import re
from collections.abc import Iterable
from typing import Any

import typer

_CONDITION = re.compile(r"(?P<field>[^=<>]+?)\s*(?P<sign>!=|<=|>=|==?|<|>)\s*(?P<value>.*)", re.S)
LIMITS = {">=": "gte", ">": "gt", "<=": "lte", "<": "lt"}


def read_conditions(conditions: Iterable[str]) -> dict[str, Any]:
    """Several values of one field are alternatives, and `*` is any value."""
    values: dict[str, list[object]] = {}
    tests: dict[str, dict[str, Any]] = {}
    for text in conditions:
        if not (found := _CONDITION.fullmatch(text.strip())):
            raise typer.BadParameter(
                f"{text[:80]!r} is not a condition. Write it as brand=Nike, 'brand!=Nike', "
                "'price<50' or 'sale=*', in quotes."
            )
        field, sign, value = found.groups()
        if sign in LIMITS:
            tests.setdefault(field, {})[LIMITS[sign]] = _readings(value)[-1]
        elif value == "*":
            tests.setdefault(field, {})["exists"] = sign != "!="
        elif sign == "!=":
            tests.setdefault(field, {}).setdefault("not", []).extend(_readings(value))
        else:
            values.setdefault(field, []).extend(_readings(value))
    if both := values.keys() & tests.keys():
        raise typer.BadParameter(f"--where gives {min(both)!r} both values and tests; give either.")
    return {**values, **tests}


def _readings(text: str) -> list[object]:
    """A shell has no types, so 42 stands for the text and for the number."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return [text]
    finite = isinstance(value, float) and math.isfinite(value)
    return [text, value] if finite or value is None or isinstance(value, int) else [text]
