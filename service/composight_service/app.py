"""Puts the routes and the middleware together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from starlette.middleware.cors import CORSMiddleware

from composight_service.middleware.access import AccessControl
from composight_service.middleware.admission import Admission
from composight_service.middleware.observation import Observation
from composight_service.middleware.pacing import Pacing
from composight_service.middleware.prefix import RestorePrefix, StripPrefix
from composight_service.middleware.problems import handle_errors
from composight_service.openapi import describe_api
from composight_service.routes import ROUTERS
from composight_service.runtime.service import Service
from composight_service.runtime.warming import text_tower_warmed


def create_app(service: Service) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with text_tower_warmed(service.gallery, service.settings.data):
            yield
        await service.shared.close()

    settings = service.settings
    # The offline variant serves Swagger UI itself, so /docs loads nothing from another host.
    app: FastAPI = FastAPIOffline(
        title="Composight",
        redoc_url=None,
        redirect_slashes=False,
        swagger_ui_parameters={"validatorUrl": None},
        lifespan=lifespan,
    )
    app.state.service = service
    app.openapi = describe_api  # type: ignore[method-assign]
    for router in ROUTERS:
        app.include_router(router)
    handle_errors(app)
    # From the inside out.
    if settings.root_path:
        app.add_middleware(RestorePrefix, settings.root_path)
    app.add_middleware(Admission, settings)
    app.add_middleware(AccessControl, settings, service.shared)
    app.add_middleware(Pacing)
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=["Retry-After", "X-Request-Id"],
        )
    app.add_middleware(Observation, service.metrics, service.in_hand)
    if settings.root_path:
        app.add_middleware(StripPrefix, settings.root_path)
    return app
