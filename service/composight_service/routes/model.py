"""The model in use, and switching to another while serving."""

from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, Response
from starlette.concurrency import run_in_threadpool

from composight.errors import NotFoundError
from composight_service.middleware.redaction import redact_backbone
from composight_service.runtime.service import Running, Service, queued
from composight_service.runtime.tasks import Task
from composight_service.schemas import model as schemas

router = APIRouter(tags=["model"])

_WAIT_FOR_SWITCH = 10.0
_LISTED_FAILURES = 100
_LATER: dict[int | str, dict[str, Any]] = {
    202: {"model": schemas.ModelStatus, "description": "Under way: `switching` has the progress"}
}


@router.get("/v1/model")
def get_model(service: Running) -> schemas.ModelStatus:
    """The model, the devices in use, the gallery's size, and the progress of long work."""
    # Read first: a task that is reported as done must not come with the state from before it.
    indexing = _indexing(service)
    switching = service.switching and schemas.TaskStatus.model_validate(service.switching.status)
    gallery = service.gallery
    recognizer = gallery.recognizer
    manifest, device = recognizer.model.manifest, recognizer.model.encoder.device
    return schemas.ModelStatus(
        id=manifest.id,
        method=manifest.method,
        backbone=redact_backbone(manifest.recipe.backbone),
        image_size=manifest.recipe.size,
        precision=manifest.recipe.precision,
        fingerprint=manifest.fingerprint,
        calibrated=manifest.calibrated,
        text_tower=manifest.recipe.text is not None,
        regions=manifest.regions is not None,
        feasibility_threshold=manifest.feasibility_threshold,
        metrics=manifest.metrics,
        device=device,
        devices=schemas.Devices(
            encoder=device,
            pathways="cpu",
            composition_index=recognizer.index_device,
            image_index=gallery.index_device,
        ),
        gallery_size=gallery.images.count(),
        index_kind=gallery.index_kind,
        indexing=indexing,
        switching=switching,
    )


@router.get("/v1/models")
def list_models(service: Running) -> schemas.Models:
    """The models that can be switched to."""
    kept = [schemas.KeptModel.model_validate(each) for each in service.gallery.models.kept()]
    return schemas.Models(kept=kept, offered=list(service.offered_models()))


@router.delete("/v1/models/{id}", status_code=204)
@queued(lambda queues: queues.writes)
def remove_model(service: Running, id: str) -> None:
    """Delete the gallery's copy of a kept model, other than the active one."""
    service.gallery.models.remove(id)


@router.post("/v1/model/switch", responses=_LATER)
async def switch_model(
    service: Running, response: Response, body: schemas.ModelChoice
) -> schemas.ModelStatus:
    """Switch to another model. The present one answers until the new one's index is ready."""
    folder = (await run_in_threadpool(service.offered_models)).get(body.model)
    kept = await run_in_threadpool(service.gallery.models.kept)
    if folder is None and all(each.id != body.model for each in kept):
        raise NotFoundError(f"There is no model {body.model!r}; GET /v1/models lists them.")
    task = service.switch(folder or body.model)
    return await run_in_threadpool(_outcome, service, task, response)


@router.post("/v1/model/switch-back", responses=_LATER)
async def switch_model_back(service: Running, response: Response) -> schemas.ModelStatus:
    """Switch to the model that was in use before this one."""
    return await run_in_threadpool(_outcome, service, service.switch(None), response)


def _outcome(service: Service, task: Task, response: Response) -> schemas.ModelStatus:
    task.wait(_WAIT_FOR_SWITCH)
    if task.error:
        raise task.error
    response.status_code = 202 if task.running else 200
    return get_model(service)


def _indexing(service: Service) -> schemas.IndexingStatus | None:
    if service.indexing is None:
        return None
    status = service.indexing.status
    failures = service.indexed.failures if service.indexed else ()
    listed = [schemas.Failure.model_validate(each) for each in failures[:_LISTED_FAILURES]]
    unsupported = dict(service.indexed.unsupported) if service.indexed else {}
    return schemas.IndexingStatus(
        **asdict(status), failed=len(failures), failures=listed, unsupported=unsupported
    )
