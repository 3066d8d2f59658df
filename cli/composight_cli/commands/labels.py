"""Commands on a gallery's labels: `import-labels`, `export-labels` and `retrain`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from composight_cli import api_json
from composight_cli.options import DataOption, DeviceOption, JsonOption
from composight_cli.terminal import printable, progress, show_rows, tell

_FAILURES_SHOWN = 20


def import_labels(
    file: Annotated[
        Path, typer.Argument(help="A CSV file: image, object, and a column for each group.")
    ],
    data: DataOption = None,
) -> None:
    """Label the gallery's images from a table, such as a product database exports."""
    from composight_cli.opening import open_gallery, require_gallery
    from composight_index.settings import GallerySettings

    settings = GallerySettings.read(data=data).model_copy(update={"model": None})
    require_gallery(settings)
    with progress() as on_progress, open_gallery(settings, on_progress, activate=False) as gallery:
        report = gallery.labels.import_file(file, on_progress=on_progress)
    for note in report.notes:
        tell(note)
    # One unknown word fails many rows, and is told once.
    causes: dict[str, list[str]] = {}
    for failure in report.failures:
        cause = failure.message.partition(": ")[2] or failure.message
        causes.setdefault(cause, []).append(f"Skipped {failure.id}: {failure.message}")
    for first, *others in sorted(causes.values(), key=len, reverse=True)[:_FAILURES_SHOWN]:
        tell(printable(first + (f" So were {len(others):,} more." if others else "")))
    if len(causes) > _FAILURES_SHOWN:
        tell(f"Rows were skipped for {len(causes) - _FAILURES_SHOWN:,} more causes.")
    if report.guesses:
        tell(f"Stored as guesses, since their `confirmed` is false: {report.guesses:,}.")
    print(
        f"{report.labelled} labelled, {report.unchanged} unchanged, {len(report.failures)} skipped."
    )
    if report.failures and not (report.labelled or report.guesses or report.unchanged):
        raise typer.Exit(1)


def export_labels(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")], data: DataOption = None
) -> None:
    """Write the gallery's confirmed labels, with their images, as a data set."""
    from composight_cli.opening import open_gallery, require_gallery
    from composight_index.settings import GallerySettings

    settings = GallerySettings.read(data=data).model_copy(update={"model": None})
    require_gallery(settings)
    with progress() as on_progress, open_gallery(settings, on_progress, activate=False) as gallery:
        export = gallery.labels.export(folder, on_progress=on_progress)
    for failure in export.left_out:
        tell(printable(f"Left out {failure.id}: {failure.message}"))
    print(printable(f"Wrote {export.images} labels to {folder}."))


def retrain(
    data: DataOption = None, device: DeviceOption = "auto", as_json: JsonOption = False
) -> None:
    """Train a model on the gallery's confirmed labels, and compare it with the current one."""
    from composight_cli.opening import open_gallery, require_gallery
    from composight_index.settings import GallerySettings

    settings = GallerySettings.read(data=data, device=device).model_copy(update={"model": None})
    require_gallery(settings)
    with progress() as on_progress, open_gallery(settings, on_progress, activate=False) as gallery:
        retraining = gallery.retraining
        comparison = retraining.train(retraining.examples(), settings.device, on_progress)
    for note in comparison.notes:
        tell(note)
    tell(f"Trained on {comparison.trained_on} labels, and compared on {comparison.held_out} more.")
    if as_json:
        print(api_json.comparison(comparison))
    else:
        rows = [("", "MODEL", "COMPOSITIONS", "OBJECTS", "ATTRIBUTES")]
        for name, each in (("current", comparison.current), ("new", comparison.new)):
            whole, objects, attributes = each.compositions, each.objects, each.attributes
            rows.append((name, each.model, f"{whole:.0%}", f"{objects:.0%}", f"{attributes:.0%}"))
        show_rows(rows)
    folder = retraining.offered()[comparison.new.model]
    command = ["composight", "switch", str(folder), "--data", str(settings.data)]
    tell(f"To use the new model: {shlex.join(command)}")
