"""Lets FastAPI send and describe msgspec's structs, which the events already are."""

from typing import Annotated, Any

import msgspec
from fastapi import FastAPI, Response

from newsfold.events import Event, Withdrawal

_WRONG_PARAMETER = {422: "A parameter is missing, wrong or unknown."}
FROM_KAFKA = {404: "It was not found.", 503: "Kafka is down."}
_REFERENCE = "#/components/schemas/{name}"
_RESULTS = (Event, Withdrawal)
_named: list[type] = [*_RESULTS]

AnyResult = Annotated[
    Any, msgspec.Meta(extra_json_schema={"anyOf": [{"$ref": _REFERENCE.format(name=s.__name__)} for s in _RESULTS]})
]
"""An event or a withdrawal. msgspec describes no union of structs that have no tag."""


class Refusal(msgspec.Struct):
    detail: str


def json_response(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def _content(shape: type) -> dict[str, Any]:
    _named.append(shape)
    return {"content": {"application/json": {"schema": {"$ref": _REFERENCE.format(name=shape.__name__)}}}}


def answers(shape: type, refusals: dict[int, str] | None = None) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`."""
    responses: dict[int | str, dict[str, Any]] = {200: _content(shape)}
    for status, why in (_WRONG_PARAMETER | (refusals or {})).items():
        responses[status] = _content(Refusal) | {"description": why}
    return responses


def takes(shape: type) -> dict[str, Any]:
    """A route's `openapi_extra`."""
    return {"requestBody": _content(shape) | {"required": True}}


def describe(app: FastAPI) -> None:
    """Add the shapes that the routes name to the OpenAPI document. Call it once all routes are there."""
    _, schemas = msgspec.json.schema_components(list(dict.fromkeys(_named)), ref_template=_REFERENCE)
    app.openapi()["components"] = {
        "schemas": schemas,
        "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
    }
    app.openapi()["security"] = [{}, {"token": []}]
