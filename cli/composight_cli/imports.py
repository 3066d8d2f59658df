"""Speeds up the imports that a command begins with."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Imports make little garbage and many lasting objects, which each collection would walk."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # Together, these move them all to the oldest generation.
            gc.freeze()
            gc.unfreeze()
        if was_enabled:
            gc.enable()
