"""What routes share: making a job, answering with one, sending a file, and paging."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf
from typing import Annotated, Any, TypeVar

from anyio import to_thread
from fastapi import Depends, Header, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel
from starlette.datastructures import UploadFile

from imagine_api import schemas
from imagine_api.service import Service, TheService
from imagine_models.errors import InputError
from imagine_workers.errors import Unavailable
from imagine_workers.jobs import new_id
from imagine_workers.records import RESULT, Collection, Job, Kind
from imagine_workers.uploads import Incoming

Listed = TypeVar("Listed", Job, Collection)

MAX_WAIT_SECONDS = 55  # proxies commonly give up on an answer after 60
WAIT = re.compile(r'(?:^|[,;])\s*wait\s*=\s*"?([0-9]+(?:\.[0-9]+)?)', re.IGNORECASE)

MAKES_JOB: dict[str, Any] = {
    "status_code": 202,
    "response_model": schemas.Job,
    "response_description": "The job is stored and will run. `Location` says where to follow it.",
    "responses": {200: {"model": schemas.Job, "description": "The job ended within `Prefer: wait`."}},
}


async def _wait_seconds(
    prefer: Annotated[
        str, Header(description=f"`wait=N` waits up to N seconds, {MAX_WAIT_SECONDS} at most, for the job to end.")
    ] = "",
) -> float:
    return min(float(found[1]), MAX_WAIT_SECONDS) if (found := WAIT.search(prefer)) else 0


WaitSeconds = Annotated[float, Depends(_wait_seconds)]


async def job_response(service: Service, job: Job, status: int = 200) -> Response:
    """The stored result is spliced in as it is: parsing it only to write it again would block other requests."""
    stored = f"{job.outputs}/{RESULT}"
    result = await to_thread.run_sync(service.storage.get, stored) if job.status == "succeeded" else b"null"
    summary = schemas.JobSummary.of(job).model_dump_json().encode()
    return Response(summary[:-1] + b',"result":' + result + b"}", status, media_type="application/json")


@dataclass(frozen=True)
class Submitter:
    service: Service
    request: Request
    wait: float
    idempotency_key: str | None

    async def __call__(
        self, kind: Kind, asked: dict[str, Any], uploads: Sequence[Incoming] | Job = (), collection: str | None = None
    ) -> Response:
        service, state = self.service, self.request.state
        new = Job(
            id=new_id(), kind=kind, owner=state.owner, request=asked, request_id=state.request_id, collection=collection
        )
        accepted = job = await service.write(lambda: service.jobs.submit(new, uploads, self.idempotency_key))
        state.job_id = job.id
        await self.request.close()  # frees the uploads before what may be a long wait
        try:
            if self.wait:
                job = await service.wait(job.owner, job.id, self.wait, job)
            response = await job_response(service, job, 200 if self.wait and job.ended else 202)
        except Unavailable:
            # The job has been accepted, and a 503 would say that it has not.
            response = await job_response(service, accepted, 202)
        response.headers["Location"] = f"/v1/jobs/{job.id}"
        return response


async def _submitter(
    service: TheService,
    request: Request,
    wait: WaitSeconds,
    idempotency_key: Annotated[
        str | None, Header(max_length=255, description="A repeat of this request with this key gives the same job.")
    ] = None,
) -> Submitter:
    return Submitter(service, request, wait, idempotency_key)


Submit = Annotated[Submitter, Depends(_submitter)]


def files_of(form: BaseModel) -> list[Incoming]:
    return [
        Incoming(field, (file.filename or "").replace("%22", '"'), file.file)  # as browsers escape a quote
        for field, value in form
        for file in (value if isinstance(value, list) else [value])
        if isinstance(file, UploadFile) and field != "options"
    ]


def succeeded(job: Job) -> Job:
    if job.status != "succeeded":
        raise InputError("job_not_succeeded", f"The job is {job.status}; only one that has succeeded has a result.")
    return job


def attachment(name: str) -> dict[str, str]:
    """`name` is one of ours, never a user's."""
    return {"Content-Disposition": f'attachment; filename="{name}"'}


async def file_response(service: Service, key: str, name: str, media_type: str) -> Response:
    size, content = await to_thread.run_sync(service.storage.stream, key)
    return StreamingResponse(content, media_type=media_type, headers=attachment(name) | {"Content-Length": str(size)})


def paged(
    page: Callable[[str, int, float], list[Listed]], owner: str, limit: int, cursor: str | None
) -> tuple[list[Listed], str | None]:
    found = page(owner, limit + 1, float(cursor) if cursor else inf)
    return found[:limit], repr(found[limit - 1].created_at) if len(found) > limit else None
