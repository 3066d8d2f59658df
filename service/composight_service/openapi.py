"""The API's description. `python -m composight_service.openapi` prints openapi.yaml."""

import sys
from functools import cache
from importlib.metadata import version
from typing import Any

import yaml
from fastapi import FastAPI

from composight_service.middleware.access import COOKIE, is_guarded
from composight_service.middleware.problems import MEDIA_TYPE, Problem
from composight_service.routes import ROUTERS

_PROBLEM = {"$ref": "#/components/responses/Problem"}


@cache
def describe_api() -> dict[str, Any]:
    """FastAPI's description of the routes, with what the middleware adds: keys and problems."""
    app = FastAPI(
        title="Composight",
        summary="Tag photos with compositions, and find photos from such words.",
        version=version("composight"),
        generate_unique_id_function=lambda route: route.name,
        responses={"4XX": {}, "5XX": {}},  # Keeps FastAPI from describing its own kind of 422.
    )
    for router in ROUTERS:
        app.include_router(router)
    document = app.openapi()
    components = document["components"]
    components["schemas"]["Problem"] = Problem.model_json_schema()
    components["responses"] = {
        "Problem": {
            "description": "An RFC 9457 problem. A 429 or 503 comes with `Retry-After`.",
            "content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}},
        }
    }
    components["securitySchemes"] = {
        "key": {"type": "http", "scheme": "bearer"},
        "cookie": {"type": "apiKey", "in": "cookie", "name": COOKIE},
    }
    for path, operations in document["paths"].items():
        for operation in operations.values():
            operation["responses"] |= {"4XX": dict(_PROBLEM), "5XX": dict(_PROBLEM)}
            if is_guarded(path):
                operation["security"] = [{"key": []}, {"cookie": []}, {}]
    return document


if __name__ == "__main__":
    yaml.safe_dump(describe_api(), sys.stdout, sort_keys=False, width=100)
