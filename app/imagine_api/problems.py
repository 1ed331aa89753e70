"""Every refusal and failure as an RFC 9457 problem."""

import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Self

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict, Field
from starlette.exceptions import HTTPException
from starlette.responses import Response

from imagine_models.errors import InputError
from imagine_workers.errors import Unavailable

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
RETRY_SECONDS = 2  # about one job: by then a place in the queue has come free
FAULTS_SHOWN = 5

STATUSES = {
    "unauthorized": 401,
    "host_not_allowed": 403,
    "origin_not_allowed": 403,
    "job_not_found": 404,
    "collection_not_found": 404,
    "piece_not_found": 404,
    "file_not_found": 404,
    "unknown_alternative": 404,
    "job_not_succeeded": 409,
    "piece_exists": 409,
    "unit_changed": 409,
    "file_gone": 410,
    "too_many_jobs": 429,
    "internal_error": 500,
    "worker_crashed": 500,
    "timeout": 504,
    "result_unstorable": 507,
}


class Problem(BaseModel):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "type": "about:blank",
                    "title": "Not Found",
                    "status": 404,
                    "code": "job_not_found",
                    "detail": "There is no such job. It may have been deleted, or have expired.",
                }
            ]
        }
    )

    type: str = "about:blank"
    title: str
    status: int
    code: str = Field(description="Stable: branch on this.")
    detail: str = Field(description="Names the file or field at fault, and what to do.")

    @classmethod
    def of(cls, code: str, detail: str, status: int | None = None) -> Self:
        is_limit = code.startswith("too_many_") or code.endswith("_too_large")
        status = status or STATUSES.get(code, 413 if is_limit else 422)
        # A detail may quote JSON that held half of a surrogate pair, which UTF-8 cannot carry.
        detail = detail.encode(errors="replace").decode()
        return cls(title=HTTPStatus(status).phrase, status=status, code=code, detail=detail)

    def response(self, headers: Mapping[str, str] | None = None) -> Response:
        response = Response(self.model_dump_json(), self.status, headers, MEDIA_TYPE)
        if self.status in (429, 503):
            response.headers["Retry-After"] = str(RETRY_SECONDS)
        if self.status == 401:
            response.headers["WWW-Authenticate"] = "Bearer"
        return response


def _problem(error: BaseException) -> Problem:
    match error:
        case InputError():
            return Problem.of(error.code, error.detail)
        case Unavailable():
            if error.__cause__:
                log.warning("%s", error)
            return Problem.of(error.code, error.detail, 503)
        case RequestValidationError(body=bytes()):
            return Problem.of("invalid_request", "Send the body as JSON, with `Content-Type: application/json`.")
        case RequestValidationError():
            faults = [
                f"{'.'.join(map(str, fault['loc'][1:] or fault['loc']))}: {fault['msg']}"
                if fault["type"] != "json_invalid"
                else f"The body is not JSON: {fault['ctx']['error']} at character {fault['loc'][-1]}"
                for fault in error.errors()[:FAULTS_SHOWN]
            ]
            return Problem.of("invalid_request", "; ".join(faults) + ".")
        # FastAPI calls whatever goes wrong while it reads a body a 400.
        case HTTPException(__cause__=InputError() as cause):
            return _problem(cause)
        case HTTPException(__cause__=OSError() as cause):
            log.error("An upload could not be buffered: %s", cause)
            return Problem.of("storage_unavailable", "The server has no room for the upload. Try again soon.", 503)
        case HTTPException():
            return Problem.of(HTTPStatus(error.status_code).name.lower(), error.detail, error.status_code)
    log.error("A request raised an error", exc_info=error)
    return Problem.of("internal_error", "The service has a fault. Its logs have the cause under this X-Request-ID.")


async def answer(request: Request, error: Exception) -> Response:
    return _problem(error).response(error.headers if isinstance(error, HTTPException) else None)


def install(app: FastAPI) -> None:
    for kind in (InputError, Unavailable, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, answer)
