"""Requests to a running `newsfold serve`."""

import re

import jsonschema

from tests.ops.observing import get, request

TOKEN, WRITE_TOKEN = "a-token-of-some-length", "another-token-to-write"


def as_described(url, answer):
    """The answer's JSON, once it is seen to fit the OpenAPI document."""
    document = get(f"{url}/openapi.json").json()
    [path] = [path for path in document["paths"] if re.fullmatch(path.replace("{id}", "[^/]+"), answer.url.path)]
    operation = document["paths"][path][answer.request.method.lower()]
    schema = operation["responses"][str(answer.status_code)]["content"]["application/json"]["schema"]
    jsonschema.validate(answer.json(), schema | {"components": document["components"]})
    return answer.json()


def post_articles(url, articles, key=None, **parameters):
    headers = {"Idempotency-Key": key} if key else {}
    return request("POST", f"{url}/v1/articles", json={"articles": articles}, headers=headers, params=parameters)


def events_of(url, *articles):
    return [result["event"] for result in post_articles(url, articles, wait=55).json()["results"]]
