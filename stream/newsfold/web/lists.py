"""The routes that find and open articles, stories and dead letters."""

from datetime import UTC, datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from fastapi import APIRouter, HTTPException, Path, Query, Response
from fastapi.responses import HTMLResponse
from msgspec import Struct

from newsfold.events import Verdict
from newsfold.pair.html import templates
from newsfold.pair.sides import SideBySide, others_of
from newsfold.text.language import Language
from newsfold.web import articles as listing
from newsfold.web.articles import ArticleOrder, DeadLetterPage, Reach
from newsfold.web.finder import WholeDeadLetter
from newsfold.web.previews import ArticlePreview, DeadLetterPreview
from newsfold.web.services import Services
from newsfold.web.shapes import FROM_KAFKA, answers, json_response
from newsfold.web.stories import Story, StoryOrder, StoryQuery, WholeStory, list_stories
from newsfold.withdrawn import version_id

QueryText = Annotated[str, Query(max_length=4096)]
Id = Annotated[str, Query(min_length=1, max_length=4096)]
After = Annotated[str | None, Query(max_length=200, description="The `next` of the page before.")]
Limit = Annotated[int, Query(ge=1, le=1000)]


class SearchResult(Struct):
    articles: list[ArticlePreview]
    next: str | None
    reach: Reach
    next_skip: int | None
    """For a look-up by `id` that has not read all of the topics, the `skip` that makes it do so."""
    dead_letters: list[DeadLetterPreview]
    """The newest few that have the words, the id or the URL. `/v1/dead-letters?q=` lists them all."""
    incomplete: str | None
    """Why articles may be missing from the answer, if they may."""


class StoryPage(Struct):
    stories: list[Story]
    next: str | None
    incomplete: str | None


def list_routes(services: Services) -> APIRouter:
    router, feed, finder = APIRouter(), services.feed, services.finder
    article_view = templates(__package__).get_template("article.html")
    zone = ZoneInfo(services.settings.timezone) if services.settings.timezone else UTC

    def pair_of(event_id: str) -> SideBySide:
        if (event := finder.event(event_id)) is None:
            raise HTTPException(404, "No article has this address. It may be older than what Kafka keeps.")
        others = {id: other for id in others_of(event) if (other := finder.event(id, is_required=False))}
        with services.analyzing:
            return services.pairing(event, others)

    def epoch(moment: datetime | None) -> float | None:
        return moment.replace(tzinfo=moment.tzinfo or zone).timestamp() if moment else None

    @router.get("/v1/articles", responses=answers(SearchResult, {503: "Kafka is down."}))
    def articles(
        q: QueryText = "",
        id: Annotated[str | None, Query(min_length=1, max_length=4096)] = None,
        skip: Annotated[int, Query(ge=0)] = 0,
        source: QueryText = "",
        verdict: Verdict | None = None,
        order: ArticleOrder = "newest",
        after: After = None,
        limit: Limit = 100,
    ) -> Response:
        """List the newest articles, or the closest drops.

        `q` takes words of a title, a body, a source or a URL, or a whole id. `id` takes an id, an event id or a URL,
        and reads all the verdict topics if it must.
        """
        if id and (q or order == "closest"):
            raise HTTPException(422, "id: it cannot be given together with q or order=closest")
        name, trouble, next_skip = id or q.strip(), None, None
        if not feed.holds_all("article", "recrawl") and name and not after:
            trouble = finder.ask_index(name)
            if id and (skip or not finder.knows(id)):
                trouble = finder.scan(id)
            elif id:
                next_skip = 1
        with feed.db.transaction() as db:
            page, last = listing.search(db, listing.Query(name, bool(id), source, verdict, order), after, limit)
            letters = listing.letters_with(db, name, limit=5)[0] if name and not after else []
            incomplete = trouble or feed.shortfall()
            return json_response(SearchResult(page, last, listing.reach(db), next_skip, letters, incomplete))

    @router.get("/v1/comparison", responses=answers(SideBySide, FROM_KAFKA))
    def comparison(event_id: Id) -> Response:
        """An article beside the one that it was compared with, with the differences marked."""
        return json_response(pair_of(event_id))

    @router.get("/article", include_in_schema=False)
    def article(event_id: Id) -> Response:
        pair = pair_of(event_id)
        version = version_id(pair.article.event)
        if version != event_id:
            finder.event(version, is_required=False)
        with feed.db.transaction() as db:
            now = listing.article(db, version) or listing.article(db, event_id)
        return HTMLResponse(article_view.render(pair=pair, now=now))

    @router.get("/v1/stories", responses=answers(StoryPage))
    def stories(
        order: StoryOrder = "biggest",
        q: QueryText = "",
        since: datetime | None = None,
        until: datetime | None = None,
        category: QueryText = "",
        language: Language | None = None,
        after: After = None,
        limit: Limit = 20,
    ) -> Response:
        """The top stories, those with the most outlets, or those with the newest articles.

        With filters, the stories that have an article which meets all of them.
        """
        query = StoryQuery(q.strip(), epoch(since), epoch(until), category, language)
        with feed.view() as db:
            page, last = list_stories(db, order, query, after, limit)
            return json_response(StoryPage(page, last, feed.shortfall()))

    @router.get("/v1/stories/{id}", responses=answers(WholeStory, FROM_KAFKA))
    def story(id: str) -> Response:
        """One story's articles and developments, by date. A merged story's id gives the story that took it in."""
        found = finder.story(id)
        if not (found.articles or (found.story and found.story.best)):
            raise HTTPException(
                404, f"No story has this id, or all of it is withdrawn. {found.incomplete or ''}".strip()
            )
        return json_response(found)

    @router.get("/v1/dead-letters", responses=answers(DeadLetterPage))
    def dead_letters(q: QueryText = "", cause: QueryText = "", after: After = None, limit: Limit = 20) -> Response:
        """The newest first, with the count of each cause. `q` takes words of their text, an id or a URL."""
        with feed.view() as db:
            causes = dict(db.run("SELECT cause, count(*) FROM letters GROUP BY cause ORDER BY 2 DESC"))
            page, last = listing.letters_with(db, q.strip(), cause, after, limit)
            return json_response(DeadLetterPage(page, last, sum(causes.values()), causes, feed.shortfall()))

    @router.get("/v1/dead-letters/{id}", responses=answers(WholeDeadLetter, FROM_KAFKA))
    def dead_letter(id: Annotated[str, Path(pattern=r"^[0-9]{1,9}-[0-9]{1,18}$")]) -> Response:
        """One dead letter, whole."""
        found = finder.dead_letter(*map(int, id.split("-")))
        if found is None:
            raise HTTPException(404, "Kafka no longer holds this dead letter.")
        return json_response(found)

    return router
