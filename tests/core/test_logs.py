import json
import logging

import pytest

from composight import logs


@pytest.fixture
def lines(capsys, monkeypatch):
    """What the log has written since the last call. The loggers are put back afterwards."""
    monkeypatch.setattr(logging.root, "handlers", [])
    loggers = [logging.root, *map(logging.getLogger, logs._OURS)]
    levels = [each.level for each in loggers]
    yield lambda: capsys.readouterr().err.splitlines()
    for logger, level in zip(loggers, levels, strict=True):
        logger.setLevel(level)


def test_json_lines_have_our_fields_and_only_the_warnings_of_libraries(lines):
    logs.configure_logging("info", "json")
    logging.getLogger("composight_index.scan").info("done %s", "now", extra={"added": 2})
    logging.getLogger("library").info("chatter")
    logging.getLogger("library").error("failed", exc_info=ValueError("cause"))
    ours, theirs = map(json.loads, lines())
    assert ours == {
        "event": "done now",
        "added": 2,
        "level": "info",
        "timestamp": ours["timestamp"],
    }
    assert theirs["exception"] == "ValueError: cause"


def test_a_users_text_cannot_forge_a_line_of_text(lines):
    logs.configure_logging("info", "text")
    logging.getLogger("composight").warning("image %s", "a\nb", extra={"id": "c\n\x1b[2J"})
    [line] = lines()
    assert line.endswith(r"[warning] 'image a\nb' id='c\n\x1b[2J'")
