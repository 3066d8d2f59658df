"""Commands that get data out of a gallery: `export` and `duplicates`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from composight_cli.options import DataOption, JsonOption, ModelOption
from composight_cli.terminal import printable, progress, tell


def export(
    file: Annotated[Path, typer.Argument(help="A .csv, .jsonl or .parquet file.")],
    embeddings: Annotated[
        bool, typer.Option("--embeddings", help="Add each photo's vector, as /v1/embed gives it.")
    ] = False,
    model: ModelOption = None,
    data: DataOption = None,
) -> None:
    """Write a row for each image of the gallery: its id, its metadata and its tags."""
    from composight_cli.opening import open_gallery, require_gallery
    from composight_index.export.formats import writer_for
    from composight_index.settings import GallerySettings

    settings = GallerySettings.read(model=model, data=data)
    require_gallery(settings)
    writer_for(file)  # A wrong name is told before the model is loaded.
    with progress() as on_progress, open_gallery(settings, on_progress, activate=False) as gallery:
        count = gallery.export(file, embeddings=embeddings, on_progress=on_progress)
    print(printable(f"Wrote {count:,} images to {file}."))


def duplicates(data: DataOption = None, as_json: JsonOption = False) -> None:
    """List the images that are one photo: equal, resized, recompressed or with a badge."""
    from composight_cli.opening import open_store
    from composight_index.duplicates.finder import Duplicates
    from composight_index.settings import GallerySettings

    with open_store(GallerySettings.read(data=data)) as store, progress() as on_progress:
        groups = Duplicates(store).groups(on_progress=on_progress)
    if as_json:
        print(json.dumps({"groups": [{"ids": group.ids} for group in groups]}))
    else:
        for group in groups:
            print(*map(printable, group.ids), sep="\t")
    copies = sum(len(group.ids) - 1 for group in groups)
    tell(f"Photos with copies: {len(groups):,}. Copies: {copies:,}.")
