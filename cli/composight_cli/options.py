"""Options that several commands take. None leaves the choice to the settings."""

from pathlib import Path
from typing import Annotated, Literal

import typer

ModelOption = Annotated[
    Path | None,
    typer.Option(
        envvar="COMPOSIGHT_MODEL",
        help="A model folder. By default the one the gallery last used, or else the built-in one.",
    ),
]
DataOption = Annotated[
    Path | None,
    typer.Option(
        envvar="COMPOSIGHT_DATA", help="The gallery's folder.", show_default="composight-data"
    ),
]
DeviceOption = Annotated[
    Literal["auto", "cpu", "cuda"],
    typer.Option(envvar="COMPOSIGHT_DEVICE", help="`cuda` fails rather than use the CPU."),
]
OpenWorldOption = Annotated[
    bool, typer.Option("--open-world", help="Choose from every feasible combination of the words.")
]
MinFeasibilityOption = Annotated[
    float | None,
    typer.Option(min=-1, max=1, help="The open world's mask, for the model's own; -1 lifts it."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ExcludeOption = Annotated[
    list[str] | None,
    typer.Option(
        help="Skip files and folders of this name, or with a slash, this path. Takes * and ?. "
        "May be repeated."
    ),
]
