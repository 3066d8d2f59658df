"""The `composight` command, and the one place where an error becomes a message."""

import sys
from collections.abc import Callable, Sequence
from typing import Annotated, NoReturn

import typer

from composight.errors import ComposightError
from composight_cli.commands import doctor, gallery, serve, storage, tag, training
from composight_cli.terminal import tell

_TRAIN_EXTRA = {"jinja2", "matplotlib", "onnx", "timm", "torch", "torchvision", "transformers"}
_PANELS: dict[str, tuple[Callable[..., None], ...]] = {
    "Use a model": (serve.serve, tag.tag, gallery.index, gallery.search),
    "Make a model": (training.init, training.train, training.evaluate, training.audit),
    "Operate": (
        gallery.models,
        gallery.switch,
        storage.backup,
        storage.restore,
        storage.migrate,
        doctor.doctor,
    ),
}

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for _panel, _commands in _PANELS.items():
    for _command in _commands:
        app.command(rich_help_panel=_panel)(_command)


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
    except ComposightError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in _TRAIN_EXTRA:
            raise
        _fail(f"This needs the train extra ({error}). Run: pip install 'composight[train]'")


def _fail(message: str) -> NoReturn:
    tell(f"Error: {message}")
    sys.exit(1)
