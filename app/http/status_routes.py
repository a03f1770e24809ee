"""The routes that tell operators about the service."""

from dataclasses import asdict

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import generate_latest

from metasense.app.http import schemas
from metasense.app.http.refusals import documented
from metasense.app.http.service import service_of

router = APIRouter(tags=["Service"])


@router.get("/health")
async def health() -> schemas.Status:
    """The process is alive."""
    return schemas.Status(status="ok")


@router.get("/ready")
async def ready() -> schemas.Status:
    """Everything is loaded. The port opens only then, and closes when draining begins."""
    return schemas.Status(status="ready")


@router.get("/info", responses=documented(401))
def info(request: Request) -> schemas.Info:
    """Which store is live, how it was made, and the limits."""
    service = service_of(request)
    current = service.live.current
    summary = current.summary
    return schemas.Info(
        version=request.app.version,
        store=summary.store,
        encoder=summary.encoder,
        definitions=summary.has_definitions,
        modern=summary.has_modern_senses,
        languages=current.model.languages(),
        limits=asdict(service.settings.limits),
    )


@router.get("/metrics", response_class=PlainTextResponse, responses=documented(401))
async def metrics(request: Request) -> Response:
    """Counts and timings in Prometheus's text format."""
    return PlainTextResponse(generate_latest(service_of(request).metrics))
