"""Probes and metrics."""

import logging
from contextlib import suppress

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from composight.errors import ComposightError, UnavailableError
from composight_service.runtime.service import Running, queued
from composight_service.schemas.model import Health

router = APIRouter(tags=["health"])
_log = logging.getLogger(__name__)


@router.get("/healthz")
async def check_health() -> Health:
    """Succeeds while the process answers at all."""
    return Health(status="ok")


@router.get("/readyz")
@queued(lambda queues: queues.readiness)
def check_ready(service: Running) -> Health:
    """Fails while the inference worker, the database, the file store or the index is down."""
    causes = service.gallery.health()
    causes["inference worker"] = None if service.batches.alive else "It has stopped or is stuck."
    if failing := {part: cause for part, cause in causes.items() if cause}:
        # This route needs no key, so the causes, which may name hosts and paths, go to the log.
        _log.warning("not ready", extra={"causes": failing})
        raise UnavailableError(f"Not working: {', '.join(failing)}. The log has the cause.")
    return Health(status="ok")


@router.get("/metrics", response_class=PlainTextResponse)
@queued(lambda queues: queues.metrics)
def get_metrics(service: Running) -> PlainTextResponse:
    """Prometheus metrics."""
    with suppress(ComposightError):  # The other metrics are wanted most when the database is down.
        service.metrics.images.set(service.gallery.images.count())
        service.metrics.job_images.set(service.gallery.jobs.waiting())
    text = generate_latest(service.metrics.registry)
    return PlainTextResponse(text, media_type=CONTENT_TYPE_LATEST)
