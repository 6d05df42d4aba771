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
    from newsfold.worker.editor import correct, find_withdrawal

    with closing(RedisStore(settings.redis, settings.name)) as store:
        answer = correct(settings, store, Correction("withdraw", page), wait=wait)
    if answer.id is None:
        raise NewsfoldError(
            f"the index knows no version of {page!r}: check the spelling. "
            f"Readers that hold an older one are told all the same, by event {answer.event_id}"
        )
    print(answer.detail.removesuffix("."))
    if answer.outcome == "done" and (replacement := find_withdrawal(settings, answer).replacement):
        print(f"{replacement.id!r} can take its place: {replacement.title!r}")


@app.command()
@with_settings(Servers)
def merge(
    settings: Settings,
    story: Annotated[str, typer.Argument(help=f"The story that is taken in: {_STORY}.")],
    into: Annotated[str, typer.Argument(help="The story that stays, named in the same way.")],
    wait: Wait = 30,
) -> None:
    """Make one story of two."""
    _correct(settings, [Correction("merge", story_id=story, into=into)], wait)


@app.command()
@with_settings(Servers)
def move(
    settings: Settings,
    article: Annotated[str, typer.Argument(help=f"The article: {_ARTICLE}.")],
    into: Annotated[str | None, typer.Argument(help=f"A story: {_STORY}. Leave it out to start a new one.")] = None,
    wait: Wait = 30,
) -> None:
    """Move an article and its duplicates to another story, or to a story of their own."""
    _correct(settings, [Correction("move", article, into=into)], wait)


@app.command()
@with_settings(Servers)
def fold(
    settings: Settings,
    repeat: Annotated[str, typer.Argument(help=f"The repeat that was delivered: {_ARTICLE}.")],
    into: Annotated[str, typer.Argument(help="The article that it repeats, named in the same way.")],
    wait: Wait = 30,
) -> None:
    """Make a delivered article a duplicate of another, and tell readers to remove it. `release` undoes that."""
    _correct(settings, [Correction("fold", repeat, into=into)], wait)


@app.command()
@with_settings(Servers)
def pin(
    settings: Settings,
    article: Annotated[str, typer.Argument(help=f"The article: {_ARTICLE}.")],
    undo: Annotated[
        bool, typer.Option("--undo", help="Let its story choose again. This also takes a story_id.")
    ] = False,
    wait: Wait = 30,
) -> None:
    """Make an article the best one of its story."""
    _correct(settings, [Correction("pin", story_id=article) if undo else Correction("pin", article)], wait)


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
