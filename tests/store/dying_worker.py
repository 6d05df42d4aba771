"""The real worker, which is killed between two shards once a batch holds an article with "trigger" in its id."""

import os
import signal

from newsfold.cli import main
from newsfold.engine.batch import Engine
from newsfold.store.router import Router
from tests.store.writing import die_between_shards

judge = Engine.judge


def judge_and_die(engine, arrivals, **options):
    if any("trigger" in arrival.article.id for arrival in arrivals):
        Router.run = die_between_shards(11, lambda: os.kill(os.getpid(), signal.SIGKILL))
    return judge(engine, arrivals, **options)


if __name__ == "__main__":
    Engine.judge = judge_and_die
    main()
