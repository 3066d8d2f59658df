"""Commands on a gallery: `index`, `search`, `models` and `switch`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from composight_cli.options import DataOption, DeviceOption, JsonOption, ModelOption
from composight_cli.terminal import printable, progress, show_rows, tell


def index(
    folder: Annotated[Path, typer.Argument(help="An image's id is its path inside this folder.")],
    model: ModelOption = None,
    data: DataOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Bring the gallery up to date with a folder of photos."""
    from composight.errors import NotFoundError
    from composight_cli.opening import open_gallery
    from composight_service.settings import Settings

    settings = Settings.read(model=model, data=data, device=device)
    if not folder.is_dir():  # Said now, rather than after the minutes that a first model takes.
        raise NotFoundError(f"{folder} is not a folder. The gallery is unchanged.")
    with progress() as on_progress, open_gallery(settings, on_progress) as gallery:
        report = gallery.sync(folder, on_progress=on_progress)
    for failure in report.failures:
        tell(printable(f"Skipped {failure.id}: {failure.message}"))
    print(
        f"{report.added} added, {report.updated} updated, {report.unchanged} unchanged, "
        f"{report.removed} removed, {len(report.failures)} skipped."
    )
    if report.failures and not (report.added or report.updated or report.unchanged):
        raise typer.Exit(1)


def search(
    text: Annotated[
        list[str] | None, typer.Argument(help="Words, such as: red wallet not striped")
    ] = None,
    model: ModelOption = None,
    data: DataOption = None,
    top_k: Annotated[int, typer.Option(min=1, max=1000)] = 5,
    min_score: Annotated[float | None, typer.Option(help="Leave out less likely hits.")] = None,
    like: Annotated[
        str | None, typer.Option(help="An image's id, or a photo's path, to start from.")
    ] = None,
    device: DeviceOption = "auto",
    as_json: JsonOption = False,
) -> None:
    """Find the gallery's best images for a text."""
    from composight import images
    from composight_cli.opening import open_gallery, require_gallery
    from composight_service.schemas.search import SearchResults
    from composight_service.settings import Settings

    settings = Settings.read(model=model, data=data, device=device)
    if unknown := [word for word in text or () if word.startswith("--")]:
        raise typer.BadParameter(f"No such option: {unknown[0]}")
    require_gallery(settings)
    # Unlike Path.is_file, this does not raise for an id that is too long to be a file name.
    start = images.read(like) if like and os.path.isfile(like) else like  # noqa: PTH113
    with progress() as on_progress, open_gallery(settings, on_progress, activate=False) as gallery:
        result = gallery.search(
            " ".join(text or ()), top_k=top_k, min_score=min_score, like=start, explain=as_json
        )
    if as_json:
        print(SearchResults.of(result).model_dump_json())
        return
    for word in dict.fromkeys((*result.query.other_words, *result.suggestions)):
        effect = " and was ignored" if word in result.ignored else ""
        nearest = ", ".join(result.suggestions.get(word, ()))
        hint = f" The nearest are: {nearest}." if nearest else ""
        tell(f"{word!r} is not in the vocabulary{effect}.{hint}")
    show_rows((f"{hit.score:.3f}", hit.image.id) for hit in result.hits)
    if not result.hits:
        tell("No image matches.")


def models(data: DataOption = None) -> None:
    """List the models that the gallery keeps, the active one first."""
    from composight_cli.opening import open_gallery, require_gallery
    from composight_service.settings import Settings

    settings = Settings.read(data=data).model_copy(update={"model": None})
    require_gallery(settings)
    with progress() as on_progress, open_gallery(settings, on_progress, activate=False) as gallery:
        kept = gallery.models()
    rows = [(each.id, each.method, each.fingerprint, f"{each.activated:%F %R}") for each in kept]
    show_rows([("ID", "METHOD", "FEATURES", "ACTIVATED (UTC)"), *rows])


def switch(
    model: Annotated[
        str | None, typer.Argument(help="A model folder, or an id from `composight models`.")
    ] = None,
    back: Annotated[bool, typer.Option("--back", help="Return to the previous model.")] = False,
    data: DataOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Switch the gallery to another model. Running servers follow without a pause."""
    from composight_cli.opening import open_gallery, require_gallery
    from composight_service.settings import Settings

    if (model is not None) == back:
        raise typer.BadParameter("Give either a model or --back.")
    settings = Settings.read(data=data, device=device).model_copy(update={"model": None})
    require_gallery(settings)
    with progress() as on_progress, open_gallery(settings, on_progress, activate=False) as gallery:
        if model is None:
            active = gallery.switch_back(on_progress=on_progress)
        else:
            kept = any(each.id == model for each in gallery.models())
            active = gallery.switch(model if kept else Path(model), on_progress=on_progress)
    print(f"The gallery now uses model {active.id}.")
