"""Commands that say why."""

from contextlib import closing
from typing import Annotated

import typer

from newsfold.cli.flags import with_settings
from newsfold.printing import printable_json
from newsfold.settings import Judging, Methods, Reading, Scoring, Servers, Settings

app = typer.Typer()

_EITHER = "a title, or a file of one article"


@app.command()
@with_settings(Servers)
def explain(
    settings: Settings,
    id: Annotated[str, typer.Argument(help="The crawler's id, an event_id or a URL.")],
    as_json: Annotated[bool, typer.Option("--json", help="One object a line, for each article with this id.")] = False,
) -> None:
    """Show why an article in the live index got its verdict. It needs none of the workers' scoring settings."""
    from newsfold.explain.display import describe_explanation
    from newsfold.explain.explanation import explain
    from newsfold.store.redis import RedisStore

    with closing(RedisStore(settings.redis, settings.name)) as store:
        explanations = explain(store, id.encode(errors="replace").decode())
    if as_json:
        print(*(printable_json(each).decode() for each in explanations), sep="\n")
    else:
        print(*map(describe_explanation, explanations), sep="\n\n")


@app.command()
@with_settings(Judging, Scoring, Methods, Reading)
def compare(
    settings: Settings,
    a: Annotated[str, typer.Argument(help=f"The earlier article: {_EITHER}.")],
    b: Annotated[str, typer.Argument(help=f"The later article: {_EITHER}.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Show the verdict on B after A, and what every scorer and measure makes of the two. It needs no servers."""
    from newsfold.explain.arguments import read_article
    from newsfold.explain.comparison import compare
    from newsfold.explain.display import describe_comparison

    comparison = compare(read_article(a, settings), read_article(b, settings), settings)
    print(printable_json(comparison).decode() if as_json else describe_comparison(comparison))


@app.command()
@with_settings(Servers, Judging, Scoring, Methods, Reading)
def lookup(
    settings: Settings,
    article: Annotated[str, typer.Argument(help=f"The article to look for: {_EITHER}.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """List the articles in the live index that carry a text, such as a press release. It changes nothing."""
    from newsfold.engine.batch import Engine
    from newsfold.engine.lookup import look_up
    from newsfold.explain.arguments import read_article
    from newsfold.explain.display import describe_lookup
    from newsfold.store.redis import RedisStore

    given = read_article(article, settings)
    with closing(RedisStore(settings.redis, settings.name)) as store:
        found = look_up(Engine(settings, store), given)
    print(printable_json(found).decode() if as_json else describe_lookup(found))
