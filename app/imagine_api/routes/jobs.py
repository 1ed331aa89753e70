"""Following jobs, and getting their files."""

from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Query, Request, Response

from imagine_api import schemas
from imagine_api.routes.common import (
    MAX_WAIT_SECONDS,
    WaitSeconds,
    attachment,
    file_response,
    job_response,
    paged,
    succeeded,
)
from imagine_api.service import Owner, Service, TheService
from imagine_models.errors import InputError
from imagine_models.export.formats import MEDIA_TYPES, Export
from imagine_models.export.gltf import gltf_from_glb
from imagine_workers.errors import Unavailable
from imagine_workers.jobs import new_id
from imagine_workers.records import Job
from imagine_workers.requests import ExportRequest

router = APIRouter(prefix="/v1/jobs", tags=["Jobs"])

MAX_ALTERNATIVE = 16  # more than the solver gives; bounds the exports that one job can have


@router.get("")
def list_jobs(
    service: TheService, owner: Owner, limit: schemas.Limit = 50, cursor: schemas.Cursor = None
) -> schemas.JobPage:
    """Your jobs, without their results."""
    jobs, cursor = paged(service.jobs.page, owner, limit, cursor)
    return schemas.JobPage(jobs=[schemas.JobSummary.of(job) for job in jobs], next_cursor=cursor)


@router.get("/{job_id}", response_model=schemas.Job)
async def get_job(job_id: str, service: TheService, owner: Owner, wait: WaitSeconds) -> Response:
    """The job, with its `result` once it has succeeded."""
    return await job_response(service, await service.wait(owner, job_id, wait))


@router.post("/{job_id}/cancel", response_model=schemas.Job)
async def cancel_job(job_id: str, service: TheService, owner: Owner) -> Response:
    """Stop the job. One that has ended stays as it is."""
    return await job_response(service, await to_thread.run_sync(service.jobs.cancel, owner, job_id))


@router.delete("/{job_id}", status_code=204)
def delete_job(job_id: str, service: TheService, owner: Owner) -> None:
    """Stop the job, and remove it with its uploads and results."""
    service.jobs.delete(owner, job_id)


@router.get(
    "/{job_id}/{file}",
    response_class=Response,
    responses={200: {"content": {media_type: {} for media_type in MEDIA_TYPES.values()}}},
)
async def download(
    job_id: str,
    file: Export,
    request: Request,
    service: TheService,
    owner: Owner,
    alternative: Annotated[
        int, Query(ge=0, le=MAX_ALTERNATIVE, description="0 is the answer, and 1 the first of `alternatives`.")
    ] = 0,
) -> Response:
    """One of the job's `files`. A worker makes the URDF, the overlay and the alternatives when first asked for them."""
    job = succeeded(await service.wait(owner, job_id, 0))
    if file not in schemas.downloads(job) or (alternative and job.kind != "assembly"):
        raise InputError("file_not_found", f"This job has no such {file}. Its `files` lists what it has.")
    stored: Export = "model.glb" if file == "model.gltf" else file
    if alternative or stored not in job.files:
        job = await _exported(service, job, ExportRequest(file=stored, alternative=alternative), request)
    key = f"{job.outputs}/{stored}"
    if file == "model.gltf":
        gltf = await service.write(lambda: gltf_from_glb(service.storage.get(key)))
        return Response(gltf, media_type=MEDIA_TYPES[file], headers=attachment(file))
    return await file_response(service, key, file, MEDIA_TYPES[file])


async def _exported(service: Service, parent: Job, asked: ExportRequest, request: Request) -> Job:
    """The job that makes an export. Users' files are parsed only by workers, and each export is made once."""
    new = Job(
        id=new_id(),
        kind="export",
        owner=parent.owner,
        parent=parent.id,
        request=asked.model_dump(),
        request_id=request.state.request_id,
    )
    # No header can hold a line break, so this key is never one of the client's.
    key = f"{parent.id}\n{asked.file}\n{asked.alternative}"
    job = await service.write(lambda: service.jobs.submit(new, idempotency_key=key))
    job = await service.wait(job.owner, job.id, MAX_WAIT_SECONDS, job)
    if job.error:
        await service.write(lambda: service.jobs.delete(job.owner, job.id))  # so that asking again tries again
        raise InputError(job.error.code, job.error.detail)
    if job.status != "succeeded":
        raise Unavailable("export_pending", f"{asked.file} is still waiting for a worker. Ask again soon.")
    return job
