"""One structured log on standard error, for our lines and those of libraries."""

import logging
import sys

import structlog

from composight_service.settings import Settings


def configure_logging(settings: Settings) -> None:
    text = settings.log_format == "text" or (settings.log_format == "auto" and sys.stderr.isatty())
    # Both renderers escape control characters in values, so a user's text cannot forge a line.
    renderer: structlog.typing.Processor = (
        structlog.dev.ConsoleRenderer(
            repr_native_str=True,
            colors=sys.stderr.isatty(),
            exception_formatter=structlog.dev.plain_traceback,
        )
        if text
        else structlog.processors.JSONRenderer()
    )
    fields: list[structlog.typing.Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.format_exc_info,
    ]
    level = logging.getLevelNamesMapping()[settings.log_level.upper()]
    structlog.configure(
        processors=[*fields, renderer],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: _StandardError(),
        cache_logger_on_first_use=True,
    )
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(processor=renderer, foreign_pre_chain=fields)
    )
    logging.basicConfig(handlers=[handler], level=max(level, logging.WARNING), force=True)


class _StandardError:
    """Drops a line that cannot be written: a full disk must not fail the request it describes."""

    def msg(self, line: str) -> None:
        try:
            sys.stderr.write(f"{line}\n")
        except OSError:
            return

    debug = info = warning = error = exception = msg
