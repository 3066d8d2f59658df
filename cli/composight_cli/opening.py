"""Finds the gallery and the model that a command is to use."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from composight.errors import ComposightError, NotFoundError
from composight.progress import Progress
from composight.recognition.recognizer import Recognizer
from composight_cli.terminal import progress, tell
from composight_index import Gallery
from composight_index.settings import GallerySettings
from composight_index.storage.store import Store, has_gallery
from composight_training import builtin
from composight_training.builtin import builtin_folder as builtin_folder


def builtin_model(on_progress: Progress | None = None) -> Path:
    """Shows its making on the terminal, and to `on_progress`."""
    with progress() as show:

        def report(stage: str, done: int, total: int) -> None:
            show(stage, done, total)
            if on_progress:
                on_progress(stage, done, total)

        return builtin.builtin_model(report, tell)


def require_gallery(settings: GallerySettings) -> None:
    if not has_gallery(settings.data, settings.engines):
        raise NotFoundError(
            f"There is no gallery in {settings.data}. Fill one with `composight index FOLDER`, "
            "or name another with --data."
        )


def open_store(settings: GallerySettings) -> Store:
    """For work that needs no model."""
    require_gallery(settings)
    return Store(settings.data, settings.engines)


@contextmanager
def store_if_any(settings: GallerySettings) -> Iterator[Store | None]:
    """For work that a gallery only makes quicker."""
    with ExitStack() as stack:
        store = None
        with suppress(ComposightError):
            store = stack.enter_context(open_store(settings))
        yield store


def open_gallery(
    settings: GallerySettings, on_progress: Progress, *, activate: bool = True
) -> Gallery:
    return Gallery.open(
        settings.data,
        settings.model,
        default_model=builtin_model,
        activate=activate,
        device=settings.device,
        engines=settings.engines,
        on_progress=on_progress,
        price_field=settings.price_field,
    )


def open_recognizer(settings: GallerySettings, on_progress: Progress) -> Recognizer:
    """The model named; else the gallery's, with what users added to it; else the built-in one."""
    if settings.model is None and has_gallery(settings.data, settings.engines):
        with open_gallery(settings, on_progress, activate=False) as gallery:
            return gallery.recognizer
    return Recognizer.load(settings.model or builtin_model(), settings.device)
