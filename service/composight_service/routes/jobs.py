"""Bulk ingest that does not keep the caller waiting for the model."""

from functools import partial

from fastapi import APIRouter, Request, Response

from composight_service.middleware.prefix import with_prefix
from composight_service.payloads.uploads import MANY_IMAGES, read_images
from composight_service.runtime.service import Running
from composight_service.schemas.jobs import Job

router = APIRouter(tags=["jobs"])


@router.post("/v1/jobs", status_code=202, openapi_extra=MANY_IMAGES)
async def submit_job(request: Request, response: Response, service: Running) -> Job:
    """Accept many images, each under its file name, to be added later. The job is durable."""
    uploads = await read_images(request, service)
    submit = partial(service.gallery.jobs.submit, uploads, backlog=service.settings.job_backlog)
    job = await service.queues.jobs.run(submit)
    response.headers["Location"] = with_prefix(f"/v1/jobs/{job.id}")
    return Job.of(job)


@router.get("/v1/jobs/{id}")
def get_job(service: Running, id: str) -> Job:
    """A job's progress, and what has become of each image."""
    return Job.of(service.gallery.jobs.get(id))
