"""Putting parts together."""

from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, File, Response

from imagine_api.routes.common import MAKES_JOB, Submit, files_of, succeeded
from imagine_api.schemas import AssemblyForm, PartsForm, Revision
from imagine_api.service import Owner, TheService
from imagine_models.errors import InputError
from imagine_models.options import Options
from imagine_models.result import AssemblyResult
from imagine_workers.records import RESULT, Job

router = APIRouter(prefix="/v1", tags=["Assembly"])

MAX_OPTIONS_BYTES = 2**20  # a pin for each of the most parts takes a tenth of this


async def _options(form: PartsForm) -> dict[str, object]:
    text = form.options if isinstance(form.options, str) else await form.options.read(MAX_OPTIONS_BYTES + 1)
    if len(text) > MAX_OPTIONS_BYTES:
        raise InputError("options_too_large", "options: this is over 1 MiB. Is it the right file?")
    return Options.parse(text).model_dump(mode="json")


@router.post("/assemblies", **MAKES_JOB)
async def assemble(form: Annotated[AssemblyForm, File()], submit: Submit) -> Response:
    """Find each part's pose from one picture of the finished object."""
    return await submit("assembly", await _options(form), files_of(form))


@router.post("/assemblies/{job_id}/revisions", **MAKES_JOB)
async def revise(job_id: str, revision: Revision, service: TheService, owner: Owner, submit: Submit) -> Response:
    """Solve an earlier assembly again, with parts kept or pinned or other options, without a new upload."""

    def revised() -> tuple[Job, Options]:
        earlier = service.jobs.get(owner, job_id)
        if earlier.kind != "assembly":
            raise InputError("job_not_found", f"This job is not an assembly: its kind is {earlier.kind}.")
        # One that failed, perhaps for want of an option, can be tried again as long as nothing of it is to be kept.
        result = AssemblyResult.model_construct(parts=[])
        if revision.keep:
            result = AssemblyResult.model_validate_json(service.storage.get(f"{succeeded(earlier).outputs}/{RESULT}"))
        changes = revision.options.model_dump(exclude_unset=True)
        return earlier, Options.model_validate(earlier.request).revised(result, revision.keep, **changes)

    earlier, options = await to_thread.run_sync(revised)
    return await submit("assembly", options.model_dump(mode="json"), earlier)


@router.post("/previews", **MAKES_JOB)
async def preview(form: Annotated[PartsForm, File()], submit: Submit) -> Response:
    """Read parts without solving. The job's `model.glb` has a named node for each, to show or to count."""
    return await submit("preview", await _options(form), files_of(form))
