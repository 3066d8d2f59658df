"""`composight serve`."""

import signal
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from composight_cli.imports import collector_paused
from composight_cli.options import DataOption, DeviceOption, ExcludeOption, ModelOption
from composight_cli.terminal import progress


def serve(
    folder: Annotated[
        Path | None,
        typer.Argument(envvar="COMPOSIGHT_FOLDER", help="Photos to index in the background."),
    ] = None,
    model: ModelOption = None,
    data: DataOption = None,
    host: Annotated[
        str | None, typer.Option(envvar="COMPOSIGHT_HOST", show_default="127.0.0.1")
    ] = None,
    port: Annotated[
        int | None, typer.Option(envvar="COMPOSIGHT_PORT", min=0, max=65535, show_default="8000")
    ] = None,
    device: DeviceOption = "auto",
    allow_keyless: Annotated[
        bool,
        typer.Option(
            "--allow-keyless",
            envvar="COMPOSIGHT_ALLOW_KEYLESS",
            help="Listen beyond this machine although COMPOSIGHT_API_KEYS is not set.",
        ),
    ] = False,
    public_url: Annotated[
        str | None,
        typer.Option(
            envvar="COMPOSIGHT_PUBLIC_URL",
            help="The page's address behind a proxy, such as https://shop.example/photos.",
        ),
    ] = None,
    root_path: Annotated[
        str | None,
        typer.Option(
            envvar="COMPOSIGHT_ROOT_PATH",
            show_default="that of --public-url",
            help="The path that a proxy serves this under, such as /photos.",
        ),
    ] = None,
    exclude: ExcludeOption = None,
) -> None:
    """Serve the web page and the HTTP API."""
    with collector_paused():
        from composight.logs import configure_logging
        from composight_cli.opening import builtin_model
        from composight_service import server
        from composight_service.runtime.service import Service
        from composight_service.settings import Settings
        from composight_service.starting import StartingServer

    settings = Settings.read(
        folder=folder,
        model=model,
        data=data,
        host=host,
        port=port,
        device=device,
        allow_keyless=allow_keyless,
        public_url=public_url,
        root_path=root_path,
        exclude=exclude or None,
    )
    configure_logging(settings.log_level, settings.log_format)
    # uvicorn raises the signal again once it has drained. This lets the gallery close after it.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with server.bind(settings) as listener:
        with progress() as on_progress, StartingServer(listener) as starting:
            service = Service(settings, partial(builtin_model, starting.on_progress), on_progress)
        server.serve_and_close(service, listener)
