"""Commands on a gallery's model: `add-regions`, and `models` and `switch`, which do not load it."""

from pathlib import Path
from typing import Annotated

import typer

from composight_cli.options import DataOption, DeviceOption
from composight_cli.terminal import printable, progress, show_rows, tell


def models(
    data: DataOption = None,
    prune: Annotated[
        bool, typer.Option("--prune", help="Delete all but the models used last.")
    ] = False,
    keep: Annotated[int, typer.Option(min=1, help="How many of them --prune leaves.")] = 2,
    remove: Annotated[
        list[str] | None, typer.Option(help="Delete the model with this id. May be repeated.")
    ] = None,
) -> None:
    """List the models that the gallery keeps, the active one first, or delete some."""
    from composight_cli.opening import open_store
    from composight_index.settings import GallerySettings

    with open_store(GallerySettings.read(data=data)) as store:
        for id in remove or ():
            store.models.remove(id)
            tell(f"Removed model {id}.")
        for model in store.models.prune(keep) if prune else ():
            tell(f"Removed model {model.id}.")
        kept, faults = store.models.all(), store.models.faults()
    states = {fault.id: "damaged" for fault in faults}
    rows = [
        (e.id, e.method, e.fingerprint, f"{e.activated:%F %R}", states.get(e.id, "ok"))
        for e in kept
    ]
    show_rows([("ID", "METHOD", "FEATURES", "ACTIVATED (UTC)", "STATE"), *rows])
    for fault in faults:
        tell(fault.message)


def switch(
    model: Annotated[
        str | None, typer.Argument(help="A model folder, or an id from `composight models`.")
    ] = None,
    back: Annotated[bool, typer.Option("--back", help="Return to the previous model.")] = False,
    data: DataOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Switch to another model, or repair the gallery's. Running servers follow without a pause."""
    from composight.model.manifest import read_manifest
    from composight_cli.opening import open_gallery, open_store
    from composight_index.settings import GallerySettings

    if (model is not None) == back:
        raise typer.BadParameter("Give either a model or --back.")
    settings = GallerySettings.read(data=data, device=device)
    with open_store(settings) as store:
        name = store.models.previous() if model is None else model
        before = store.models.all()
        kept = any(each.id == name for each in before)
        folder = store.models.folder(name) if kept else Path(name)
        stored = {each.fingerprint for each in before}
        if before and not kept and read_manifest(folder).fingerprint not in stored:
            tell(
                "This model has other backbone settings, so each photo is embedded again. "
                f"Training it with --inherit {store.models.folder(before[0].id)} avoids that."
            )
    # Opened with the new model, so that the present one may be in any state.
    settings = settings.model_copy(update={"model": folder})
    with progress() as on_progress, open_gallery(settings, on_progress, activate=False) as gallery:
        active = gallery.models.switch(name if kept else folder, on_progress=on_progress)
    print(f"The gallery now uses model {active.id}.")


def add_regions(
    model: Annotated[
        Path | None,
        typer.Option(help="A model folder to copy with regions."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Where to write that copy.")] = None,
    backbone: Annotated[
        str | None, typer.Option(help="The backbone's folder, if it has moved since training.")
    ] = None,
    data: DataOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Give a gallery regions. Its labels stay, and running servers answer meanwhile."""
    from composight.files.folders import scratch_folder
    from composight_cli.opening import open_gallery, require_gallery
    from composight_index.settings import GallerySettings
    from composight_training.pipeline.add_regions import add_regions as with_regions

    if (model is None) != (out is None):
        raise typer.BadParameter("Give --model and --out together.")
    if model and out:
        with progress() as on_progress:
            new = with_regions(model, out, backbone=backbone, on_progress=on_progress)
        print(printable(f"Wrote model {new.id} to {out}."))
        return
    settings = GallerySettings.read(data=data, device=device).model_copy(update={"model": None})
    require_gallery(settings)
    with progress() as on_progress, open_gallery(settings, on_progress, activate=False) as gallery:
        active = gallery.recognizer.model
        if active.regions is None:
            with scratch_folder(settings.data / "regions") as scratch:
                new = with_regions(
                    active.path, scratch / "model", backbone=backbone, on_progress=on_progress
                )
                active = gallery.models.switch(new.path, on_progress=on_progress)
    print(f"The gallery uses model {active.id}, which has regions.")
