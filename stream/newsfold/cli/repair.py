"""Commands that put right what the stream has published, and its index."""

from contextlib import closing
from typing import Annotated

import typer

from newsfold.cli.flags import with_settings
from newsfold.errors import NewsfoldError
from newsfold.settings import Judging, Llm, Logs, Methods, Reading, Scoring, Servers, Settings

app = typer.Typer()


@app.command()
@with_settings(Servers, Judging, Scoring, Llm, Methods)
def release(
    settings: Settings, ids: Annotated[list[str], typer.Argument(help="Each an id, an event_id or a URL.")]
) -> None:
    """Publish wrongly dropped articles as kept, once. Give the workers' settings."""
    from newsfold.engine.batch import Engine
    from newsfold.store.redis import RedisStore
    from newsfold.worker.release import release

    with closing(RedisStore(settings.redis, settings.name)) as store:
        for event, is_new in release(Engine(settings, store), ids):
            print(f"{event.id!r} {'is released' if is_new else 'was already delivered'} as event {event.event_id}")


@app.command()
@with_settings(Servers)
def withdraw(
    settings: Settings,
    page: Annotated[str, typer.Argument(metavar="ID_OR_URL", help="The page's URL, or an article's id or event_id.")],
    wait: Annotated[float, typer.Option(min=0, help="How many seconds to wait for a worker.")] = 30,
) -> None:
    """Take every version of a page out of the index, and tell readers to remove it."""
    from newsfold.store.redis import RedisStore
    from newsfold.worker.withdraw import withdraw

    with closing(RedisStore(settings.redis, settings.name)) as store:
        done = withdraw(settings, store, page, wait=wait)
    if not (count := len(done.event_ids)):
        raise NewsfoldError(
            f"the index knows no version of {page!r}: check the spelling. "
            f"Readers that hold an older one are told all the same, by event {done.event_id}"
        )
    print(f"{done.id!r} is withdrawn, with {count} version{'s' * (count > 1)}, by event {done.event_id}")
    if done.replacement:
        print(f"{done.replacement.id!r} can take its place: {done.replacement.title!r}")


@app.command()
@with_settings(Servers, Judging, Scoring, Llm, Methods, Reading, Logs)
def rebuild(settings: Settings) -> None:
    """Remake the index from the verdict topics, for the settings given. No verdict or id changes."""
    from newsfold.engine.batch import Engine
    from newsfold.garbage import collect_less_often
    from newsfold.kafka.clients import kafka_errors
    from newsfold.kafka.topics import ensure_topics
    from newsfold.ops.logs import configure_logging
    from newsfold.store.redis import RedisStore
    from newsfold.worker.rebuild import rebuild

    configure_logging(settings)
    with closing(RedisStore(settings.redis, settings.name)) as store, kafka_errors(settings):
        store.refuse_eviction()
        ensure_topics(settings)
        engine = Engine(settings, store)
        collect_less_often()
        print(f"The index is rebuilt from {rebuild(engine, idle=lambda: None)} events.")
