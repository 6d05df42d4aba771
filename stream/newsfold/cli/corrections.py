"""The commands with which an editor corrects what was published. A worker carries each one out."""

from contextlib import closing
from typing import Annotated

import typer

from newsfold.cli.flags import with_settings
from newsfold.corrections import Correction
from newsfold.errors import NewsfoldError
from newsfold.settings import Judging, Llm, Methods, Scoring, Servers, Settings

app = typer.Typer()

Wait = Annotated[float, typer.Option(min=0, help="How many seconds to wait for a worker.")]
_ARTICLE = "its id, its event_id or its URL"
_STORY = "its story_id, or the id or URL of one of its articles"


@app.command()
@with_settings(Servers, Judging, Scoring, Llm, Methods)
def release(
    settings: Settings,
    ids: Annotated[list[str], typer.Argument(help="Each an id, an event_id or a URL.")],
    wait: Wait = 30,
) -> None:
    """Publish wrongly dropped articles as kept, once."""
    _correct(settings, [Correction("release", name) for name in ids], wait)


@app.command()
@with_settings(Servers)
def withdraw(
    settings: Settings,
    page: Annotated[str, typer.Argument(metavar="ID_OR_URL", help="The page's URL, or an article's id or event_id.")],
    wait: Wait = 30,
) -> None:
    """Take every version of a page out of the index, and tell readers to remove it."""
    from newsfold.store.redis import RedisStore
    from newsfold.worker import editor

    with closing(RedisStore(settings.redis, settings.name)) as store:
        done = editor.withdraw(settings, store, page, wait=wait)
    if not (count := len(done.event_ids)):
        raise NewsfoldError(
            f"the index knows no version of {page!r}: check the spelling. "
            f"Readers that hold an older one are told all the same, by event {done.event_id}"
        )
    print(f"{done.id!r} is withdrawn, with {count} version{'s' * (count > 1)}, by event {done.event_id}")
    if done.replacement:
        print(f"{done.replacement.id!r} can take its place: {done.replacement.title!r}")


def _correct(settings: Settings, corrections: list[Correction], wait: float) -> None:
    from newsfold.store.redis import RedisStore
    from newsfold.worker.editor import correct_all

    with closing(RedisStore(settings.redis, settings.name)) as store:
        answers = correct_all(settings, store, corrections, wait=wait)
    for answer in answers:
        if answer.outcome != "refused":
            print(answer.detail.removesuffix("."))
    if refusals := [answer.detail for answer in answers if answer.outcome == "refused"]:
        raise NewsfoldError(" ".join(refusals))
