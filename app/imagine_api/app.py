"""The application."""

from functools import cache
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline

from imagine_api import openapi, page, problems
from imagine_api.guard import Guard
from imagine_api.metrics import Metrics
from imagine_api.middleware import Envelope
from imagine_api.routes import assemblies, collections, jobs, operations
from imagine_api.service import Service
from imagine_models.io.limits import MAX_FILES


def create_app(service: Service) -> FastAPI:
    app = FastAPIOffline(
        title="Imagine Assembly",
        summary="Puts 3D parts together from one picture, and broken objects from their fragments.",
        description="Each POST makes a job and answers with it. Follow its `Location`, or send `Prefer: wait=30`.",
        version=version("imagine-assembly"),
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},  # or the page sends this document to swagger.io
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        form_limits={"max_files": MAX_FILES},
        redirect_slashes=False,
        lifespan=service.lifespan,
    )
    app.state.service, app.state.metrics = service, Metrics(service)
    problems.install(app)
    for module in (assemblies, collections, jobs, operations):
        app.include_router(module.router)
    page.install(app)

    # Innermost first.
    app.add_middleware(Guard, settings=service.settings)
    if origins := service.settings.allowed_origins:
        exposed = ["Location", "Retry-After", "X-Request-ID"]
        app.add_middleware(
            CORSMiddleware, allow_origins=origins, allow_methods=["*"], allow_headers=["*"], expose_headers=exposed
        )
    app.add_middleware(Envelope, metrics=app.state.metrics)

    generate = app.openapi
    app.openapi = cache(lambda: openapi.amended(generate()))  # type: ignore[method-assign]
    return app
