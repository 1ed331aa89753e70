"""For orchestrators and monitoring."""

from typing import Literal

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from pydantic import BaseModel

from imagine_api.service import TheService

router = APIRouter(tags=["Operations"])


class Health(BaseModel):
    status: Literal["ok"] = "ok"


@router.get("/healthz")
async def alive() -> Health:
    """The process answers. Restart it if this fails."""
    return Health()


@router.get("/readyz")
async def ready(service: TheService) -> Health:
    """A job could run now: the queue and the store take writes, and a worker has its models loaded. Otherwise 503."""
    await service.check_ready()
    return Health()


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(request: Request) -> Response:
    """Prometheus metrics."""
    return Response(request.app.state.metrics.text(), media_type=CONTENT_TYPE_PLAIN_0_0_4)
