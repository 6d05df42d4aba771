"""The routes that find and open articles, stories and dead letters."""

from itertools import chain
from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Query, Request, Response
from fastapi.responses import HTMLResponse
from msgspec import Struct

from newsfold.events import StoryState, Verdict
from newsfold.pair.html import templates
from newsfold.pair.sides import SideBySide, others_of
from newsfold.web.access import writing_for
from newsfold.web.finder import MOST_FOUND, WholeDeadLetter, WholeStory
from newsfold.web.previews import ArticlePreview
from newsfold.web.recent import ArticleOrder, DeadLetterPage, Reach, StoryOrder, one_page
from newsfold.web.services import Services
from newsfold.web.shapes import FROM_KAFKA, WRONG_PARAMETER, answers, json_response

QueryText = Annotated[str, Query(max_length=4096)]
Id = Annotated[str, Query(min_length=1, max_length=4096)]
After = Annotated[str | None, Query(description="The `next` of the page before.")]
Limit = Annotated[int, Query(ge=1, le=1000)]


class SearchResult(Struct):
    articles: list[ArticlePreview]
    next: str | None
    reach: Reach
    next_skip: int | None
    """For a look-up by `id` that has not read all of the topics, the `skip` that makes it do so."""


class StoryPage(Struct):
    stories: list[StoryState]
    next: str | None


def list_routes(services: Services) -> APIRouter:
    router, feed, finder = APIRouter(), services.feed, services.finder
    article_view = templates(__package__).get_template("article.html")

    def pair_of(event_id: str) -> SideBySide:
        event = finder.event(event_id)
        if event is None:
            raise HTTPException(404, "A short search of the topics did not find this article. A look-up goes further.")
        others = {other.event_id: other for other in map(finder.event, others_of(event)) if other}
        with services.analyzing:
            return services.pairing(event, others)

    @router.get("/v1/articles", responses=answers(SearchResult, WRONG_PARAMETER | {503: "Kafka is down."}))
    def articles(
        q: QueryText = "",
        id: Annotated[str | None, Query(min_length=1, max_length=4096)] = None,
        skip: Annotated[int, Query(ge=0)] = 0,
        source: QueryText = "",
        verdict: Verdict | None = None,
        order: ArticleOrder = "newest",
        after: After = None,
        limit: Limit = MOST_FOUND,
    ) -> Response:
        """List the newest articles, or the closest drops.

        `q` takes words of a title, a source or a URL, or a whole id. `id` takes an id, an event id or a URL, and
        reads all the verdict topics if it must.
        """
        name = id or q.strip()
        named = finder.look_up(name, scan=False) if name and not (id and skip) else []
        next_skip = 1 if id and named else None
        if id and not named:
            named = finder.look_up(id, scan=True)
        named = [each for each in named if verdict in (None, each.verdict) and source in ("", each.source)]
        event_ids = {each.event_id for each in named}
        with feed.recent() as recent:
            listed = () if id else recent.articles(q, source=source, verdict=verdict, order=order)
            found = chain(named, (each for each in listed if each.event_id not in event_ids))
            page, last = one_page(found, lambda each: each.event_id, after, limit)
            return json_response(SearchResult(page, last, recent.reach(), next_skip))

    @router.get("/v1/comparison", responses=answers(SideBySide, FROM_KAFKA))
    def comparison(event_id: Id) -> Response:
        """An article beside the one that it was compared with, with the differences marked."""
        return json_response(pair_of(event_id))

    @router.get("/article", include_in_schema=False)
    def article(request: Request, event_id: Id) -> Response:
        pair, writing = pair_of(event_id), writing_for(request.headers, services.settings)
        with feed.recent() as recent:
            released_as = recent.released_as(event_id)
        return HTMLResponse(article_view.render(pair=pair, writing=writing, released_as=released_as))

    @router.get("/v1/stories", responses=answers(StoryPage, WRONG_PARAMETER))
    def stories(order: StoryOrder = "biggest", after: After = None, limit: Limit = 20) -> Response:
        """The stories with the most outlets, or those with the newest articles."""
        with feed.recent() as recent:
            return json_response(StoryPage(*one_page(recent.stories(order), lambda each: each.story_id, after, limit)))

    @router.get("/v1/stories/{id}", responses=answers(WholeStory, FROM_KAFKA))
    def story(id: str) -> Response:
        """One story's articles, in order."""
        found = finder.story(id)
        if not found.articles:
            raise HTTPException(404, "No story has this id, or all of it is withdrawn.")
        return json_response(found)

    @router.get("/v1/dead-letters", responses=answers(DeadLetterPage, WRONG_PARAMETER))
    def dead_letters(cause: QueryText = "", after: After = None, limit: Limit = 20) -> Response:
        """The newest first, with the count of each cause."""
        with feed.recent() as recent:
            return json_response(recent.dead_letters(cause or None, after, limit))

    @router.get("/v1/dead-letters/{id}", responses=answers(WholeDeadLetter, FROM_KAFKA))
    def dead_letter(id: Annotated[str, Path(pattern=r"^[0-9]{1,9}-[0-9]{1,18}$")]) -> Response:
        """One dead letter, whole."""
        found = finder.dead_letter(*map(int, id.split("-")))
        if found is None:
            raise HTTPException(404, "The dead-letter topic does not hold this one.")
        return json_response(found)

    return router
