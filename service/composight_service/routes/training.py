"""Training a new model from the gallery's confirmed labels."""

from fastapi import APIRouter

from composight_index.curation.retraining.examples import MIN_LABELS
from composight_service.runtime.service import Running, queued
from composight_service.schemas.training import Comparison, Training, TrainingTask

router = APIRouter(tags=["training"])


@router.get("/v1/training")
def get_training(service: Running) -> Training:
    """The progress of the training, and how its model compares with the current one."""
    # Read first: a task that is reported as done must not come with the comparison before it.
    trainer = service.trainer
    task = trainer.task and TrainingTask.of(trainer.task, trainer.progress.share)
    comparison = service.gallery.retraining.comparison()
    return Training(
        available=True,
        confirmed=service.gallery.labels.counts().confirmed,
        min_labels=MIN_LABELS,
        task=task,
        comparison=Comparison.of(comparison) if comparison else None,
        unfinished=service.gallery.retraining.unfinished(),
    )


@router.post("/v1/training", status_code=202)
@queued(lambda queues: queues.training)
def start_training(service: Running) -> Training:
    """Train in a separate process. The gallery keeps its model until it is told to switch."""
    service.trainer.start()
    return get_training(service)


@router.delete("/v1/training")
@queued(lambda queues: queues.training)
def cancel_training(service: Running) -> Training:
    """Stop the training, if one is under way."""
    service.trainer.cancel()
    return get_training(service)
