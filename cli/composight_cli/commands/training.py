"""Commands that make and judge models: `init`, `train`, `evaluate` and `audit`."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from composight_cli.options import (
    DataOption,
    DeviceOption,
    JsonOption,
    MinFeasibilityOption,
    ModelOption,
    OpenWorldOption,
)
from composight_cli.terminal import printable, progress, show_rows, tell

DatasetArgument = Annotated[
    Path,
    typer.Argument(help="labels.csv, COCO JSON, a folder with either, or the field's layout."),
]
OutOption = Annotated[Path, typer.Option(help="The model folder to write.")]
BackboneOption = Annotated[
    str | None,
    typer.Option(
        envvar="COMPOSIGHT_BACKBONE",
        help="A SigLIP or timm model: its name, or a folder.",
        show_default="SigLIP 2",
    ),
]
ProfileOption = Annotated[
    Literal["accurate", "balanced", "detailed", "fast", "fp16", "scenes"] | None,
    typer.Option(
        envvar="COMPOSIGHT_PROFILE",
        help="The backbone's input size and precision.",
        show_default="scenes for a model with regions, else balanced",
    ),
]
PhotosOption = Annotated[
    list[Path] | None,
    typer.Option(help="A folder of photos without labels, to learn from too. May be repeated."),
]


def init(
    out: OutOption,
    vocabulary: Annotated[
        Path | None,
        typer.Option(help="A vocabulary file, or a data set's names.", show_default="built in"),
    ] = None,
    backbone: BackboneOption = None,
    profile: ProfileOption = None,
    regions: Annotated[
        bool, typer.Option(help="Find each object of a photo. Product shots do not need it.")
    ] = True,
    photos: PhotosOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Make a model from words alone, with no labelled photos."""
    from composight_cli.tagging import find_images
    from composight_training.backbones import DEFAULT_BACKBONE
    from composight_training.pipeline.zero_shot import init_model

    with progress() as on_progress:
        model = init_model(
            out,
            vocabulary,
            backbone=backbone or DEFAULT_BACKBONE,
            profile=profile,
            regions=regions,
            photos=find_images(photos) if photos else (),
            on_note=tell,
            device=device,
            on_progress=on_progress,
        )
    print(printable(f"Wrote model {model.id} to {out}."))


def train(
    dataset: DatasetArgument,
    out: OutOption,
    method: Annotated[
        Literal["default", "graph", "compcos", "cge", "co-cge"] | None,
        typer.Option(envvar="COMPOSIGHT_METHOD", show_default="default"),
    ] = None,
    backbone: BackboneOption = None,
    seed: Annotated[int | None, typer.Option(envvar="COMPOSIGHT_SEED", show_default="0")] = None,
    config: Annotated[
        Path | None, typer.Option(help="A YAML file of settings; the options override it.")
    ] = None,
    profile: ProfileOption = None,
    inherit: Annotated[
        Path | None,
        typer.Option(help="A model folder whose backbone to keep, so its gallery stays embedded."),
    ] = None,
    start: Annotated[
        Path | None,
        typer.Option("--from", help="A model folder to continue from, keeping all that it knows."),
    ] = None,
    photos: PhotosOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Train a model on labelled photos."""
    from composight_cli.tagging import find_images
    from composight_training import pipeline

    with progress() as on_progress:
        model = pipeline.train(
            dataset,
            out,
            method=method,
            backbone=backbone,
            profile=profile,
            seed=seed,
            config=config,
            inherit=inherit,
            start=start,
            photos=find_images(photos) if photos else (),
            device=device,
            on_progress=on_progress,
            on_note=tell,
        )
    print(printable(f"Wrote model {model.id} to {out}."))


def evaluate(
    dataset: DatasetArgument,
    model: ModelOption = None,
    split: Literal["train", "val", "test"] = "test",
    open_world: OpenWorldOption = False,
    min_feasibility: MinFeasibilityOption = None,
    report: Annotated[Path | None, typer.Option(help="Write a report to this HTML file.")] = None,
    predictions: Annotated[
        Path | None, typer.Option(help="Write each label's prediction to this CSV file.")
    ] = None,
    data: DataOption = None,
    device: DeviceOption = "auto",
    as_json: JsonOption = False,
) -> None:
    """Score a model on one split of a data set of single objects or scenes, in percent."""
    from composight_cli.opening import open_recognizer
    from composight_index.settings import GallerySettings
    from composight_training import evaluation

    with progress() as on_progress:
        if model is None:
            model = open_recognizer(
                GallerySettings.read(data=data, device=device), on_progress
            ).model.path
        result = evaluation.evaluate(
            dataset,
            model,
            split=split,
            open_world=open_world,
            min_feasibility=min_feasibility,
            report=report,
            predictions=predictions,
            device=device,
            on_progress=on_progress,
        )
    for note in result.notes:
        tell(note)
    if as_json:
        print(result.model_dump_json())
    else:
        show_rows((label, f"{value:5.1f}") for label, value in result.summary())


def audit(
    dataset: DatasetArgument,
    model: Annotated[
        Path | None,
        typer.Option(help="A model to judge by.", show_default="learned from the data set"),
    ] = None,
    backbone: BackboneOption = None,
    limit: Annotated[int, typer.Option(min=1, help="The most labels to list.")] = 50,
    device: DeviceOption = "auto",
    as_json: JsonOption = False,
) -> None:
    """List the labels that their photos most contradict."""
    from composight_training.backbones import DEFAULT_BACKBONE
    from composight_training.pipeline.audit import audit as find_suspects

    with progress() as on_progress:
        suspects = find_suspects(
            dataset,
            model=model,
            backbone=backbone or DEFAULT_BACKBONE,
            limit=limit,
            device=device,
            on_progress=on_progress,
        )
    rows = [
        {
            "row": each.row,
            "image": str(each.image),
            "label": each.label.label,
            "probability": round(each.probability, 4),
            "suggestion": each.suggestion.label,
        }
        for each in suspects
    ]
    if as_json:
        print(json.dumps(rows))
    elif rows:
        show_rows([[*map(str.upper, rows[0])], *([*map(str, row.values())] for row in rows)])
    else:
        tell("No photo contradicts its label.")
