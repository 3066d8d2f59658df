"""Commands on a gallery: `index`, `search` and `remove`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from composight_cli import api_json
from composight_cli.options import DataOption, DeviceOption, ExcludeOption, JsonOption, ModelOption
from composight_cli.terminal import printable, progress, show_rows, tell, tell_unsupported


def index(
    folder: Annotated[Path, typer.Argument(help="An image's id is its path inside this folder.")],
    model: ModelOption = None,
    data: DataOption = None,
    device: DeviceOption = "auto",
    exclude: ExcludeOption = None,
    moved_from: Annotated[
        Path | None, typer.Option(help="The path that the folder had, if that is not noticed.")
    ] = None,
) -> None:
    """Bring the gallery up to date with a folder of photos."""
    from composight.errors import NotFoundError
    from composight_cli.opening import open_gallery
    from composight_index.settings import GallerySettings
    from composight_index.storage.tables.absences import KEPT_DAYS

    settings = GallerySettings.read(model=model, data=data, device=device, exclude=exclude or None)
    if not folder.is_dir():  # Said now, rather than after the minutes that a first model takes.
        raise NotFoundError(f"{folder} is not a folder. The gallery is unchanged.")
    with progress() as on_progress, open_gallery(settings, on_progress) as gallery:
        report = gallery.images.sync(
            folder, on_progress=on_progress, exclude=settings.exclude, moved_from=moved_from
        )
    for path in report.moved_from:
        tell(f"This is the folder that was indexed as {path}.")
    for failure in report.failures:
        tell(printable(f"Skipped {failure.id}: {failure.message}"))
    tell_unsupported(report.unsupported)
    if report.kept:
        tell(
            f"The labels and metadata of {report.kept:,} removed images are kept for {KEPT_DAYS} "
            "days, in case the files come back."
        )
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
    box: Annotated[
        str | None, typer.Option(help="The part of --like to search for, as in 0.1,0.2,0.5,0.9.")
    ] = None,
    device: DeviceOption = "auto",
    as_json: JsonOption = False,
) -> None:
    """Find the gallery's best images for a text."""
    from composight import images
    from composight.images.boxes import parse_box
    from composight_cli.opening import open_gallery, require_gallery
    from composight_index.settings import GallerySettings

    settings = GallerySettings.read(model=model, data=data, device=device)
    if unknown := [word for word in text or () if word.startswith("--")]:
        raise typer.BadParameter(f"No such option: {unknown[0]}")
    part = parse_box(box) if box else None
    require_gallery(settings)
    # Unlike Path.is_file, this does not raise for an id that is too long to be a file name.
    start = images.read(like) if like and os.path.isfile(like) else like  # noqa: PTH113
    with progress() as on_progress, open_gallery(settings, on_progress, activate=False) as gallery:
        result = gallery.search(
            " ".join(text or ()),
            top_k=top_k,
            min_score=min_score,
            like=start,
            box=part,
            explain=as_json,
        )
    if as_json:
        print(api_json.search(result))
        return
    for word in dict.fromkeys((*result.query.other_words, *result.suggestions)):
        effect = " and was ignored" if word in result.ignored else ""
        nearest = ", ".join(result.suggestions.get(word, ()))
        hint = f" The nearest are: {nearest}." if nearest else ""
        tell(f"{word!r} is not in the vocabulary{effect}.{hint}")
    if len(result.phrases) > 1:
        tell(printable(f"Searched for: {' + '.join(each.label for each in result.phrases)}"))
    show_rows((f"{hit.score:.3f}", hit.image.id) for hit in result.hits)
    if not result.hits:
        tell("No image matches.")


def remove(
    ids: Annotated[list[str] | None, typer.Argument(help="As `search` prints them.")] = None,
    folder: Annotated[
        Path | None, typer.Option(help="Remove every image that was indexed from this folder.")
    ] = None,
    data: DataOption = None,
) -> None:
    """Remove images from the gallery. The files that they were indexed from stay."""
    from composight.errors import InvalidInputError, NotFoundError
    from composight_cli.opening import open_store
    from composight_index.ingest.folder_scan import source_name
    from composight_index.settings import GallerySettings

    if bool(ids) == (folder is not None):
        raise typer.BadParameter("Give either ids or --folder.")
    removed, refused = 0, 0
    with open_store(GallerySettings.read(data=data)) as store:
        if folder is not None:
            removed = store.folders.remove(source_name(folder))
        for id in dict.fromkeys(ids or ()):
            try:
                store.images.delete(id)
                removed += 1
            except (NotFoundError, InvalidInputError) as error:
                tell(str(error))
                refused += 1
    print(f"Removed {removed} images.")
    if refused:
        raise typer.Exit(1)
