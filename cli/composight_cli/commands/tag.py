"""`composight tag`."""

from pathlib import Path
from typing import Annotated

import typer

from composight_cli.options import (
    DataOption,
    DeviceOption,
    ExcludeOption,
    MinFeasibilityOption,
    ModelOption,
    OpenWorldOption,
)
from composight_cli.terminal import progress, tell


def tag(
    paths: Annotated[list[Path], typer.Argument(help="Images, or folders of them.")],
    model: ModelOption = None,
    open_world: OpenWorldOption = False,
    out: Annotated[
        Path | None,
        typer.Option(help="A .csv file for the best composition, or .jsonl for the whole answer."),
    ] = None,
    regions: Annotated[
        bool, typer.Option("--regions", help="Name each object of an image, with its box.")
    ] = False,
    top_k: Annotated[int, typer.Option(min=1, max=1000, help="Predictions in a .jsonl line.")] = 5,
    min_feasibility: MinFeasibilityOption = None,
    data: DataOption = None,
    device: DeviceOption = "auto",
    exclude: ExcludeOption = None,
) -> None:
    """Say what each image shows. Nothing is added to the gallery."""
    from composight.errors import InvalidInputError
    from composight_cli.opening import open_recognizer, store_if_any
    from composight_cli.tagging import find_images, tag_images, tag_writer
    from composight_index.settings import GallerySettings

    settings = GallerySettings.read(model=model, data=data, device=device)
    files = find_images(paths, exclude or settings.exclude)
    with (
        tag_writer(out, regions) as write,
        progress() as on_progress,
        store_if_any(settings) as store,
    ):
        recognizer = open_recognizer(settings, on_progress)
        if regions and recognizer.model.regions is None:
            tell("This model sees each image as one object. `composight add-regions` changes that.")
        tagged = 0
        results = tag_images(recognizer, files, top_k, open_world, min_feasibility, regions, store)
        for done, result in enumerate(results, 1):
            write(result)
            tagged += result.recognition is not None
            if len(files) > 1:
                on_progress("Tagging", done, len(files))
        if not tagged:
            raise InvalidInputError("No image could be tagged.")
    if out:
        tell(f"Tagged {tagged} of {len(files)} images into {out}.")
