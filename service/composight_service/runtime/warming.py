"""Loads the text tower ahead of the first unknown word, in a gallery that has needed it before."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from composight.errors import ComposightError
from composight_index import Gallery

MARKER = "text-tower-used"
_POLL_SECONDS = 0.5

_log = logging.getLogger(__name__)


@contextmanager
def text_tower_warmed(gallery: Gallery, data: Path) -> Iterator[None]:
    """Also after each switch. The tower takes 250 MB, so other galleries go without."""
    stop, marker = threading.Event(), data / MARKER

    def watch() -> None:
        needed, tried = marker.exists(), None
        while True:
            model = gallery.recognizer.model
            if not needed and "_text_encoder" in vars(model):  # It is made at first use.
                needed = True
                with suppress(OSError):  # The next start is then only slower.
                    marker.touch()
            if needed and model.id != tried and model.manifest.recipe.text:
                tried = model.id
                try:
                    model.read([""])
                except ComposightError as error:
                    _log.warning("the text tower cannot be loaded", extra={"cause": str(error)})
            del model  # Or a switch would leave it in memory.
            if stop.wait(_POLL_SECONDS):
                return

    thread = threading.Thread(target=watch, name="warming", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
