"""Commands that copy a whole gallery: `backup`, `restore` and `migrate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from composight_cli.options import DataOption
from composight_cli.terminal import printable, progress, tell

if TYPE_CHECKING:
    from composight_index.storage.transfer import OnDamage


SkipDamagedOption = Annotated[
    bool,
    typer.Option(
        "--skip-damaged", help="Name each damaged image or model, and copy all else, labels too."
    ),
]


def _on_damage(skip: bool) -> "OnDamage | None":
    return (lambda failure: tell(f"Left out: {failure.message}")) if skip else None


def backup(
    target: Annotated[Path, typer.Argument(help="A new folder.")],
    data: DataOption = None,
    skip_damaged: SkipDamagedOption = False,
) -> None:
    """Copy the gallery, its labels and its models. A server may keep running."""
    import composight_index as index
    from composight_cli.opening import require_gallery
    from composight_index.settings import GallerySettings

    settings = GallerySettings.read(data=data)
    require_gallery(settings)
    with progress() as report:
        count = index.backup(
            settings.data,
            target,
            engines=settings.engines,
            on_progress=report,
            on_damage=_on_damage(skip_damaged),
        )
    print(printable(f"Backed up {count} images to {target}."))


def restore(
    backup: Annotated[Path, typer.Argument(help="A folder that `composight backup` wrote.")],
    data: DataOption = None,
    skip_damaged: SkipDamagedOption = False,
) -> None:
    """Fill an empty gallery from a backup."""
    import composight_index as index
    from composight_index.settings import GallerySettings

    settings = GallerySettings.read(data=data)
    with progress() as report:
        count = index.restore(
            backup,
            settings.data,
            engines=settings.engines,
            on_progress=report,
            on_damage=_on_damage(skip_damaged),
        )
    print(f"Restored {count} images.")


def migrate(data: DataOption = None, skip_damaged: SkipDamagedOption = False) -> None:
    """Copy a data folder into the engines that the settings name, embedding nothing again.

    They are COMPOSIGHT_DATABASE_URL, COMPOSIGHT_FILES_URL and COMPOSIGHT_MILVUS_URI.
    """
    import composight_index as index
    from composight_index.settings import GallerySettings

    settings = GallerySettings.read(data=data)
    with progress() as report:
        count = index.migrate(
            settings.data, settings.engines, on_progress=report, on_damage=_on_damage(skip_damaged)
        )
    print(f"Migrated {count} images.")
