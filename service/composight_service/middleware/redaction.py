"""Keeps the server's folder paths out of what a read key is shown.

A message that may name a path is withheld whole, since nothing marks where a path with spaces ends.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Annotated

from pydantic import PlainSerializer

from composight_service.settings import Settings

WITHHELD = (
    "The cause may name a folder of the server, so a read key is not shown it. "
    "Ask whoever runs the server, or use a write key."
)

_ROUTE = re.compile(r"(?<=\s)/v1/[\w/-]+")
_QUOTED = re.compile(r"""(?<!\w)('[^']*'|"[^"]*")""")
_ABSOLUTE = re.compile(r"(?<![\w/])(/|\\\\|[A-Za-z]:\\)\S|://")
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")

# While a read key is answered: what a path of this server looks like in a message.
_path: ContextVar[re.Pattern[str] | None] = ContextVar("path", default=None)


def path_pattern(settings: Settings) -> re.Pattern[str]:
    """Any separator, or a folder of the settings, which may be relative and have none."""
    folders = (settings.data, settings.model, settings.folder, settings.models_folder)
    named = (rf"(?<!\w){re.escape(str(each))}(?!\w)" for each in folders if each and each.name)
    return re.compile("|".join([r"[/\\]", *named]))


@contextmanager
def hiding(pattern: re.Pattern[str] | None) -> Iterator[None]:
    """With None, everything is shown."""
    token = _path.set(pattern)
    try:
        yield
    finally:
        _path.reset(token)


def redact(message: str) -> str:
    """For a message about the server's own state."""
    path = _path.get()
    return WITHHELD if path and path.search(_ROUTE.sub("", message)) else message


def redact_refusal(message: str) -> str:
    """For a message about a request's fault, which may quote the slashes of the request."""
    if _path.get() and _ABSOLUTE.search(_QUOTED.sub("", _ROUTE.sub("", message))):
        return WITHHELD
    return message


def redact_folder(folder: str | None) -> str | None:
    return None if _path.get() else folder


def redact_backbone(name: str) -> str:
    """A backbone is named by its hub name, or by the folder that it was read from."""
    if _path.get() and (not _HUB_NAME.fullmatch(name) or Path(name).exists()):
        return "a local folder"
    return name


Redacted = Annotated[str, PlainSerializer(redact, return_type=str)]
"""A field that holds a message about the server's own state."""
