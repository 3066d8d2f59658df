"""What is wrong with one field of a request, as a sentence for a person."""

import re
from collections.abc import Mapping
from typing import Any

_OPENING = re.compile(r"(Input|String|List|Tuple|Dictionary|Value) should ")
_REWORDED = {
    "greater than or equal to": "at least",
    "less than or equal to": "at most",
    "a valid integer": "a whole number",
    "a valid number": "a number",
    "a valid boolean": "true or false",
    "a valid string": "text",
    "a valid list": "a list",
    "a valid dictionary or object to extract fields from": "a JSON object",
    "a valid dictionary": "a JSON object",
    " after validation": "",
}


def in_plain_words(fault: Mapping[str, Any]) -> str:
    """`fault` is one of pydantic's errors."""
    place, *path = fault["loc"]
    name = f"`{'.'.join(str(part)[:100] for part in path)}`" if path else f"The request's {place}"
    if fault["type"] == "json_invalid" and place == "body":
        return "The request's body is not valid JSON."
    if fault["type"] == "missing":
        return f"{name} is missing."
    if fault["type"] == "extra_forbidden":
        return f"{name} is not a known field."
    message = fault["msg"].removeprefix("Value error, ").partition(", unable to")[0].rstrip(".")
    if not (opening := _OPENING.match(message)):
        return f"{name}: {message}." if path else f"{message}."
    for theirs, ours in _REWORDED.items():
        message = message.replace(theirs, ours)
    return f"{name} must {message[opening.end() :]}."
