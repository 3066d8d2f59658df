"""`composight worker`."""

import signal
import threading

from composight_cli.options import DataOption, DeviceOption


def worker(data: DataOption = None, device: DeviceOption = "auto") -> None:
    """Embed the images of bulk-ingest jobs, from the Redis in COMPOSIGHT_REDIS_URL."""
    import logging

    from composight.errors import ConfigError
    from composight.logs import configure_logging
    from composight_cli.opening import require_gallery
    from composight_index import run_worker
    from composight_index.settings import GallerySettings

    settings = GallerySettings.read(data=data, device=device)
    if settings.redis_url is None:
        raise ConfigError(
            "A worker needs COMPOSIGHT_REDIS_URL. Without Redis, the server runs jobs itself."
        )
    require_gallery(settings)
    configure_logging(settings.log_level, settings.log_format)
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        # From a thread, since the signal may come while this one holds the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    logging.getLogger(__name__).info("working")
    url, lease = str(settings.redis_url), settings.job_lease
    run_worker(settings.data, settings.engines, url, stop, lease=lease, device=settings.device)
