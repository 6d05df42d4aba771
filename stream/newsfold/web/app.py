"""The routes of `newsfold serve`."""

from importlib.metadata import version
from pathlib import Path
from typing import Annotated

from fastapi import FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles

from newsfold.errors import NewsfoldError
from newsfold.events import Verdict
from newsfold.ops.endpoints import PLAIN_TEXT
from newsfold.ops.exposition import expose, status_readings
from newsfold.ops.redaction import redact
from newsfold.ops.status import Status
from newsfold.ops.watcher import Watcher
from newsfold.settings import Settings
from newsfold.web.batches import Batch, Verdicts, batch_routes
from newsfold.web.comparison import SideBySide, compare
from newsfold.web.feed import Feed, Overview
from newsfold.web.finder import Finder, SearchResult
from newsfold.web.shapes import Refusal, answers, describe, json_response

STATIC = Path(__file__).with_name("static")

Id = Annotated[str, Query(min_length=1, max_length=2000)]

_WRONG_PARAMETER = {422: "A parameter is missing or wrong."}
_SEARCH_REFUSALS = _WRONG_PARAMETER | {503: "Kafka is down."}


def make_app(settings: Settings, watcher: Watcher, feed: Feed, finder: Finder) -> FastAPI:
    # FastAPI's own pages for the API load their scripts from other sites.
    app = FastAPI(title="newsfold", version=version("newsfold"), docs_url=None, redoc_url=None, redirect_slashes=False)
    app.include_router(batch_routes(settings))
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.exception_handler(NewsfoldError)
    def unavailable(_: Request, error: NewsfoldError) -> Response:
        return json_response(Refusal(redact(str(error), settings)), 503)

    @app.exception_handler(RequestValidationError)
    def wrong_parameter(_: Request, error: RequestValidationError) -> Response:
        return json_response(Refusal("; ".join(f"{each['loc'][-1]}: {each['msg']}" for each in error.errors())), 422)

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(STATIC / "index.html")

    @app.get("/healthz", response_class=PlainTextResponse)
    async def health() -> str:
        """Answers while this server runs, whatever the pipeline's state. It needs no token."""
        return "ok\n"

    @app.get("/metrics", response_class=PlainTextResponse)
    async def metrics() -> Response:
        """The group's lag and the index's size, for Prometheus."""
        return Response(expose(status_readings(watcher.status())), media_type=PLAIN_TEXT)

    @app.get("/v1/status", responses=answers(Status))
    async def status() -> Response:
        """What `newsfold status --json` prints."""
        return json_response(watcher.status())

    @app.get("/v1/overview", responses=answers(Overview, _WRONG_PARAMETER))
    def overview(verdict: Verdict | None = None) -> Response:
        """All that the page shows. `verdict` narrows the list of articles."""
        return json_response(feed.overview(verdict))

    @app.get("/v1/articles", responses=answers(SearchResult, _SEARCH_REFUSALS))
    def articles(id: Id, skip: Annotated[int, Query(ge=0)] = 0) -> Response:
        """Look up an id or an event id. Pass `next_skip` as `skip`, until it is null, to search further back."""
        return json_response(finder.look_up(id, skip))

    @app.get("/v1/comparison", responses=answers(SideBySide, _SEARCH_REFUSALS | {404: "It was not found."}))
    def comparison(event_id: Id) -> Response:
        """An article beside the one that it repeats or follows up, with the differences marked."""
        found = finder.fetch(event_id)
        if found is None:
            raise HTTPException(404, "A short search of the topics did not find this article. A look-up goes further.")
        event, place = found
        match = finder.fetch(event.match.event_id, beside=place) if event.match else None
        return json_response(compare(event, match[0] if match else None))

    describe(app, Batch, Verdicts, Status, Overview, SearchResult, SideBySide)
    return app
