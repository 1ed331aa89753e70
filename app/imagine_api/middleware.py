"""What happens around every request: an id, protective headers, a log line and a measurement."""

import logging
import re
import time
from http import HTTPMethod

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from imagine_api import problems
from imagine_api.guard import PROBES
from imagine_api.metrics import Metrics
from imagine_workers import logs
from imagine_workers.jobs import new_id

log = logging.getLogger(__name__)

REQUEST_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; connect-src 'self' blob: data:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
# Swagger UI starts from an inline script and styles its elements inline; it still reaches no other host.
DOCS_POLICY = POLICY + "; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'"


class Envelope:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, started, status = Request(scope), time.perf_counter(), 0
        given = request.headers.get("x-request-id", "")
        request.state.request_id = request_id = given if REQUEST_ID.fullmatch(given) else new_id()

        async def sending(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], MutableHeaders(scope=message)
                headers["X-Request-ID"] = request_id
                headers["Content-Security-Policy"] = DOCS_POLICY if scope["path"] == "/docs" else POLICY
                headers["X-Content-Type-Options"] = "nosniff"
                headers["Cross-Origin-Resource-Policy"] = "same-origin"
                headers["Referrer-Policy"] = "same-origin"
                # Also for the workbench's files, or after an upgrade a browser may mix old modules with new ones.
                headers["Cache-Control"] = "private, no-cache"
            await send(message)

        with logs.tagged(request_id=request_id):
            try:
                await self._app(scope, receive, sending)
            except Exception as error:
                if status:
                    raise
                await (await problems.answer(request, error))(scope, receive, sending)
            finally:
                self._record(request, status, time.perf_counter() - started)

    def _record(self, request: Request, status: int, seconds: float) -> None:
        # Labels come from closed sets, or a stranger could grow the metrics without end.
        route = getattr(request.scope.get("route"), "path", "other")
        method = request.method if request.method in HTTPMethod.__members__ else "other"
        self._metrics.requests.labels(method, route, status).observe(seconds)
        path = request.scope["path"]
        facts = {"method": method, "path": path, "status": status, "seconds": round(seconds, 4)}
        if job_id := getattr(request.state, "job_id", None) or request.path_params.get("job_id"):
            facts["job_id"] = job_id
        level = logging.DEBUG if path in (*PROBES, "/metrics") else logging.INFO
        log.log(level, "%s %r %d", method, path, status, extra=facts)
