"""The `composight` command, and the one place where an error becomes a message."""

import sys
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from composight_cli.commands import (
    data,
    doctor,
    gallery,
    labels,
    models,
    search,
    serve,
    storage,
    tag,
    training,
    worker,
)
from composight_cli.terminal import tell

_TRAIN_EXTRA = {"onnxscript", "timm", "torch", "torchvision", "transformers"}
_PANELS: dict[str, tuple[Callable[..., None], ...]] = {
    "Use a model": (serve.serve, tag.tag, gallery.index, search.search, gallery.remove),
    "Get data out": (data.export, data.duplicates),
    "Make a model": (training.init, training.train, training.evaluate, training.audit),
    "Learn from the gallery's labels": (labels.import_labels, labels.retrain, labels.export_labels),
    "Operate": (
        models.models,
        models.switch,
        models.add_regions,
        storage.backup,
        storage.restore,
        storage.migrate,
        worker.worker,
        doctor.doctor,
    ),
}

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for _panel, _commands in _PANELS.items():
    for _command in _commands:
        # To a search, "-black" is a word to exclude and not an option.
        _context = {"ignore_unknown_options": _command is search.search}
        app.command(rich_help_panel=_panel, context_settings=_context)(_command)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("composight"))
        raise typer.Exit


@app.callback()
def _composight(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Tag photos with compositions, and find photos from such words."""


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        app(arguments, prog_name="composight")
    except Exception as error:
        if (message := _explain(error)) is None:
            raise
        tell(f"Error: {message}")
        sys.exit(1)


def _explain(error: Exception) -> str | None:
    """None for a fault of our own, whose traceback is worth having."""
    from composight.errors import ComposightError  # The core loads numpy; --help need not wait.

    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    if isinstance(error, ComposightError | OSError):
        return str(error)
    if isinstance(error, ModuleNotFoundError) and str(error.name).split(".")[0] in _TRAIN_EXTRA:
        return f"This needs the train extra ({error}). Run: pip install 'composight[train]'"
    return None
