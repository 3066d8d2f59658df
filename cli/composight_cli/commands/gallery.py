"""Commands on a gallery: `index` and `remove`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from composight_cli.imports import collector_paused
from composight_cli.options import DataOption, DeviceOption, ExcludeOption, ModelOption
from composight_cli.terminal import printable, progress, tell, tell_unsupported


def index(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="FOLDER|FEED",
            help="A folder, or a .csv or .jsonl feed whose column `image` has paths beside it. "
            "An image's id is its path.",
        ),
    ],
    model: ModelOption = None,
    data: DataOption = None,
    device: DeviceOption = "auto",
    exclude: ExcludeOption = None,
    moved_from: Annotated[
        Path | None, typer.Option(help="The path that it had, if that is not noticed.")
    ] = None,
    partial: Annotated[
        bool, typer.Option("--partial", help="The feed lists only some photos: remove none.")
    ] = False,
    decimal: Annotated[
        Literal[".", ","] | None, typer.Option(help="The feed's decimal mark, if it is in doubt.")
    ] = None,
    text: Annotated[
        list[str] | None, typer.Option(help="A column of the feed to keep as text. Repeatable.")
    ] = None,
) -> None:
    """Bring the gallery up to date with a folder of photos, or with a feed of products."""
    with collector_paused():
        from composight.errors import NotFoundError
        from composight_cli.opening import open_gallery
        from composight_index.ingest.feeds.reading import read_feed
        from composight_index.settings import GallerySettings
        from composight_index.storage.tables.absences import KEPT_DAYS

    settings = GallerySettings.read(model=model, data=data, device=device, exclude=exclude or None)
    feed = None
    # A fault is told now, rather than after the minutes that a first model takes.
    if folder.is_file():
        if exclude:
            raise typer.BadParameter("--exclude is for a folder. Leave those rows out of the feed.")
        feed = read_feed(folder, decimal=decimal, text=text or ())
    elif not folder.is_dir():
        raise NotFoundError(f"{folder} is not a folder or a feed. The gallery is unchanged.")
    elif partial or decimal or text:
        raise typer.BadParameter("--partial, --decimal and --text are for a feed.")
    with progress() as on_progress, open_gallery(settings, on_progress) as gallery:
        if feed:
            report = gallery.images.sync_feed(
                feed, on_progress=on_progress, moved_from=moved_from, partial=partial
            )
        else:
            report = gallery.images.sync(
                folder, on_progress=on_progress, exclude=settings.exclude, moved_from=moved_from
            )
    if feed:
        tell(f"Metadata: {feed.describe_fields()}.")
    for note in report.notes:
        tell(note)
    for path in report.moved_from:
        tell(f"This is the {'feed' if feed else 'folder'} that was indexed as {path}.")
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


def remove(
    ids: Annotated[list[str] | None, typer.Argument(help="As `search` prints them.")] = None,
    folder: Annotated[
        Path | None,
        typer.Option(help="Remove every image that was indexed from this folder or feed."),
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
