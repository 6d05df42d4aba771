"""Lets FastAPI send and describe msgspec's structs, which the events already are."""

from typing import Any

import msgspec
from fastapi import FastAPI, Response

_REFERENCE = "#/components/schemas/{name}"


class Refusal(msgspec.Struct):
    detail: str


def json_response(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def content(shape: type) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": {"$ref": _REFERENCE.format(name=shape.__name__)}}}}


def answers(shape: type, refusals: dict[int, str] | None = None) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`."""
    responses: dict[int | str, dict[str, Any]] = {200: content(shape)}
    for status, why in (refusals or {}).items():
        responses[status] = content(Refusal) | {"description": why}
    return responses


def describe(app: FastAPI, *shapes: type) -> None:
    """Add the shapes that the routes name to the OpenAPI document. Call it once all routes are there."""
    _, schemas = msgspec.json.schema_components([*shapes, Refusal], ref_template=_REFERENCE)
    app.openapi()["components"] = {
        "schemas": schemas,
        "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
    }
    app.openapi()["security"] = [{}, {"token": []}]
