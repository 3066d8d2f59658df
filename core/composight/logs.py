"""One structured log on standard error, for our lines and those of libraries.

Code logs with the standard library, and gives a line's fields in `extra`.
"""

import json
import logging
import sys
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Literal

LogLevel = Literal["debug", "info", "warning", "error"]
LogFormat = Literal["auto", "json", "text"]

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

_OURS = ("composight", "composight_cli", "composight_index", "composight_service")
_NOT_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime", "color_message"}


def configure_logging(level: LogLevel, format: LogFormat) -> None:
    """Libraries are heard from warnings up."""
    text = format == "text" or (format == "auto" and sys.stderr.isatty())
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(text))
    number = logging.getLevelNamesMapping()[level.upper()]
    logging.basicConfig(handlers=[handler], level=max(number, logging.WARNING), force=True)
    for name in _OURS:
        logging.getLogger(name).setLevel(number)


class _Formatter(logging.Formatter):
    """Both forms escape control characters, so a user's text cannot forge a line."""

    def __init__(self, text: bool) -> None:
        super().__init__()
        self._text = text

    def format(self, record: logging.LogRecord) -> str:
        fields = {name: value for name, value in vars(record).items() if name not in _NOT_FIELDS}
        if id := request_id.get():
            fields["request_id"] = id
        event, level = record.getMessage(), record.levelname.lower()
        time = f"{datetime.fromtimestamp(record.created, UTC):%Y-%m-%dT%H:%M:%S.%fZ}"
        trace = {"exception": self.formatException(record.exc_info)} if record.exc_info else {}
        if not self._text:
            line = {**fields, "event": event, "level": level, "timestamp": time, **trace}
            return json.dumps(line, default=repr)
        words = [time, f"[{level}]", event if event.isprintable() else repr(event)]
        words += [f"{name}={value!r}" for name, value in fields.items()]
        return "\n".join([" ".join(words), *trace.values()])
