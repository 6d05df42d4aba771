"""The service: checks its servers at start, then runs sessions until it is told to stop."""

import gc
import logging
import secrets
import signal
import threading
from contextlib import closing, suppress

from newsfold.engine.batch import Engine
from newsfold.errors import Unreachable
from newsfold.garbage import collect_less_often
from newsfold.index.inspect import read_head
from newsfold.kafka.clients import kafka_errors
from newsfold.kafka.owners import require_own_outputs
from newsfold.kafka.topics import ensure_topics
from newsfold.kafka.transactions import Publisher, TooLarge
from newsfold.llm.advisers import stream_adviser
from newsfold.settings import Settings
from newsfold.store.redis import RedisStore
from newsfold.worker.membership import InputsChanged
from newsfold.worker.monitor import Monitor
from newsfold.worker.processor import Processor
from newsfold.worker.session import Session, Stopped

log = logging.getLogger(__name__)

_LEAST_ROOM = 65_536


def run_worker(settings: Settings) -> None:
    """Returns after SIGTERM or SIGINT, once the batch in hand is committed."""
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())

    with closing(RedisStore(settings.redis, settings.name)) as store:
        store.refuse_eviction()
        engine = Engine(settings, store, stream_adviser(settings))
        if head := read_head(store):
            head.require_shape(engine.index.shape)
        require_own_outputs(settings, has_index=head is not None)
        rooms = ensure_topics(settings)
        collect_less_often()
        with Monitor(settings) as monitor, suppress(Stopped):
            _run_sessions(engine, store, rooms, monitor, stop)
        with suppress(Unreachable):
            engine.flush()
    log.info("stopped")


def _run_sessions(
    engine: Engine, store: RedisStore, rooms: dict[str, int], monitor: Monitor, stop: threading.Event
) -> None:
    settings = engine.settings
    transactional_id = f"{settings.name}.worker.{secrets.token_hex(6)}"  # two workers with one id fence each other
    failed = False
    while not stop.is_set():
        monitor.beat()
        gc.collect()  # a traceback can hold the last session's clients in a cycle
        try:
            if failed:  # not the input topics, which an operator may be about to create anew
                rooms = {name: min(room, rooms[name]) for name, room in ensure_topics(settings, inputs=False).items()}
            failed = False
            with (
                kafka_errors(settings),
                closing(Publisher(settings, transactional_id, min(rooms.values()))) as publisher,
            ):
                publisher.find_leaders(settings.outputs)
                Session(engine, store, Processor(engine, rooms), publisher, monitor, stop.is_set).run()
        except InputsChanged:
            log.info("the input topics have changed")
        except TooLarge as error:  # its limit could not be read, or was lowered
            rooms[error.topic] //= 2
            if rooms[error.topic] < _LEAST_ROOM:
                raise
            log.warning("%s: trying a limit of %d bytes. Set max_message_bytes to its own", error, rooms[error.topic])
        except Unreachable as error:
            log.warning("going back to the committed offsets: %s", error)
            monitor.set_ready("kafka", False)
            failed = True
            stop.wait(1)
