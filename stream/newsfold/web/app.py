"""The routes of `newsfold serve`."""

from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles

from newsfold.errors import NewsfoldError
from newsfold.events import Verdict
from newsfold.ops.endpoints import PLAIN_TEXT
from newsfold.ops.exposition import expose, status_readings
from newsfold.ops.status import Status
from newsfold.settings.redaction import redact
from newsfold.web.access import writing_for
from newsfold.web.batches import batch_routes
from newsfold.web.corrections import correction_routes
from newsfold.web.lists import list_routes
from newsfold.web.panels import Overview, overview
from newsfold.web.posts import post_routes
from newsfold.web.services import Services
from newsfold.web.shapes import Refusal, answers, describe, json_response

STATIC = Path(__file__).with_name("static")


def make_app(services: Services) -> FastAPI:
    settings, watcher, feed = services.settings, services.watcher, services.feed
    # FastAPI's own pages for the API load their scripts from other sites.
    app = FastAPI(
        title="newsfold",
        version=version("newsfold"),
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        dependencies=[Depends(_refuse_unknown_parameters)],
    )
    for routes in (post_routes, batch_routes, list_routes, correction_routes):
        app.include_router(routes(services))
    app.mount("/pair", StaticFiles(packages=[("newsfold.pair", "static")]))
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

    @app.get("/v1/overview", responses=answers(Overview))
    def figures(request: Request, verdict: Verdict | None = None) -> Response:
        """The figures and short lists of the page. `verdict` narrows the list of articles."""
        return json_response(overview(feed, watcher.status(), services.lag, verdict, writing_for(request, settings)))

    describe(app)
    return app


async def _refuse_unknown_parameters(request: Request) -> None:
    """A filter that was ignored would give a wrong answer that looks right. A link to the page may carry anything."""
    known = [parameter.alias for parameter in request.scope["route"].dependant.query_params]
    for name in request.query_params if request.url.path != "/" else ():
        if name not in known:
            raise HTTPException(422, f"{name}: unknown parameter. This route takes {', '.join(known) or 'none'}.")
        if len(request.query_params.getlist(name)) > 1:
            raise HTTPException(422, f"{name}: give this parameter only once.")
