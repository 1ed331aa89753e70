"""What FastAPI cannot see from the routes: that refusals are problems, and that a middleware asks for keys."""

from typing import Any

from imagine_api import problems
from imagine_api.guard import PRIVATE


def amended(document: dict[str, Any]) -> dict[str, Any]:
    components = document["components"]
    for unused in ("HTTPValidationError", "ValidationError"):
        del components["schemas"][unused]
    components["securitySchemes"] = {
        "key": {"type": "http", "scheme": "bearer", "description": "One of IMAGINE_API_KEYS, if any are set."}
    }
    content = {problems.MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    for path, operations in document["paths"].items():
        for operation in operations.values():
            responses = operation["responses"]
            responses.pop("422", None)
            responses["503"] = {"description": "Not now: try again after `Retry-After` seconds.", "content": content}
            if path.startswith(PRIVATE):
                responses["4XX"] = {"description": "Refused; `code` says why.", "content": content}
                operation["security"] = [{"key": []}, {}]
    return document
