"""A plugin that marks the tests that `make check` leaves out, and shares all of them among workers.

A group runs on one worker, so that what its tests have in common starts once. The longest groups
go first, so that no worker is left with one at the end.
"""

from pathlib import Path

import pytest

_TESTS = Path(__file__).parent
_ENGINES = {"postgres", "milvus", "s3", "scaled"}
_SLOW_SETUPS = {*_ENGINES, "redis", "compressed", "gpu-stand-in", "gpu"}
_SLOW_FILES = {
    "test_engines.py",
    "test_kills.py",
    "test_recall.py",
    "test_remote_files.py",
    "test_state_machine.py",
}
# Each is a group that is not a single file, or the start of a path under tests/.
_LONGEST_FIRST = (
    "engines",
    "web",
    "scale/",
    "cli/test_fruit.py",
    "training/backbones/test_default_backbone.py",
    "training/test_pipeline.py",
    "docs/",
    "clients/",
    "index/test_state_machine.py",
    "index/storage/test_kills.py",
    "service/test_openapi.py",
    "training/",
    "service/",
    "cli/",
    "index/",
)


def _setups(item):
    """The names of its fixtures, and the parameters that may choose among them."""
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    return {*item.fixturenames, *(each for each in parameters if isinstance(each, str))}


def _is_slow(item):
    """Of the gallery's tests, only those of the plain embedded one are quick."""
    return item.path.is_relative_to(_TESTS / "index") and bool(
        item.path.name in _SLOW_FILES or _setups(item) & _SLOW_SETUPS
    )


def _group(item):
    path = item.path.relative_to(_TESTS).as_posix()
    if path.startswith("index/") and _setups(item) & _ENGINES:
        return "engines"
    return "web" if path.startswith("web/") else path


def _turn(item):
    group = _group(item)
    turns = (turn for turn, start in enumerate(_LONGEST_FIRST) if group.startswith(start))
    return next(turns, len(_LONGEST_FIRST)), group


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    for item in items:
        item.add_marker(pytest.mark.xdist_group(_group(item)))
        if _is_slow(item):
            item.add_marker(pytest.mark.slow)
    yield
    items.sort(key=_turn)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item, nextitem):
    """A group's servers end with it, since even idle ones take time from the tests that follow."""
    try:
        return (yield)
    finally:
        if nextitem and _group(item) in ("engines", "web") and _group(nextitem) != _group(item):
            item.session._setupstate.teardown_exact(None)
