"""`composight doctor`."""

from typing import Annotated

import typer

from composight_cli.options import DataOption, DeviceOption, ModelOption
from composight_cli.terminal import show_rows


def doctor(
    model: ModelOption = None,
    data: DataOption = None,
    device: DeviceOption = "auto",
    all_images: Annotated[
        bool, typer.Option("--all-images", help="Read every stored image, not only 1,000.")
    ] = False,
) -> None:
    """Check the install, the gallery and its models, and that the GPU agrees with the CPU."""
    from composight_cli.diagnosis import diagnose
    from composight_index.settings import GallerySettings

    findings = diagnose(GallerySettings.read(model=model, data=data, device=device), all_images)
    show_rows(findings)
    if any(finding.verdict == "FAIL" for finding in findings):
        raise typer.Exit(1)
