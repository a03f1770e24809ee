"""Put the routes and the middleware together."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import Depends, FastAPI, Security
from fastapi.middleware.cors import CORSMiddleware
from fastapi.security import HTTPBearer

from metasense.app.http import sense_routes, status_routes, text_routes
from metasense.app.http.body_shape import check_body_shape
from metasense.app.http.live_store import LiveStore
from metasense.app.http.middleware import Guard, Observe
from metasense.app.http.page_routes import install_page
from metasense.app.http.refusals import install_refusals
from metasense.app.http.service import Service
from metasense.app.http.settings import Settings

_DESCRIPTION = """WordNet 3.0 senses for raw text. [Back to the page](./)

Offsets count Unicode code points, and `end` is exclusive. JavaScript's string indices count
UTF-16 units instead, and differ after an emoji."""


def create_app(live: LiveStore, settings: Settings) -> FastAPI:
    @asynccontextmanager
    async def watching_the_store(_: FastAPI) -> AsyncIterator[None]:
        stop = threading.Event()
        threading.Thread(target=live.watch, args=(stop,), daemon=True).start()
        yield
        stop.set()

    app = FastAPI(
        title="MetaSense",
        version=version("metasense"),
        description=_DESCRIPTION,
        lifespan=watching_the_store,
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        generate_unique_id_function=lambda route: route.name,
    )
    service = app.state.service = Service(live, settings)
    # Guard checks the key; this only tells /docs to ask for it.
    keyed = [Security(HTTPBearer(auto_error=False))] if settings.api_key else []
    app.include_router(text_routes.router, dependencies=[*keyed, Depends(check_body_shape)])
    for routes in (sense_routes, status_routes):
        app.include_router(routes.router, dependencies=keyed)
    install_page(app)
    install_refusals(app)
    app.add_middleware(Guard, settings=settings)
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization", "X-Request-ID"],
            expose_headers=["Retry-After", "X-Request-ID"],
        )
    app.add_middleware(Observe, metrics=service.metrics)
    return app
