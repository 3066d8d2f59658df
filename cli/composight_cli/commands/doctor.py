"""`composight doctor`."""

import typer

from composight_cli.options import DataOption, DeviceOption, ModelOption
from composight_cli.terminal import show_rows


def doctor(
    model: ModelOption = None, data: DataOption = None, device: DeviceOption = "auto"
) -> None:
    """Check the install, and compare the GPU's answers with the CPU's."""
    from composight_cli.diagnosis import diagnose
    from composight_service.settings import Settings

    findings = diagnose(Settings.read(model=model, data=data, device=device))
    show_rows(findings)
    if any(finding.verdict == "FAIL" for finding in findings):
        raise typer.Exit(1)
