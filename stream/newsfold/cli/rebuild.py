"""The command that remakes the index."""

from contextlib import closing

import typer

from newsfold.cli.flags import with_settings
from newsfold.settings import Judging, Llm, Logs, Methods, Reading, Scoring, Servers, Settings

app = typer.Typer()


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
