"""The service: checks its servers at start, then runs sessions until it is told to stop."""

import gc
import logging
import secrets
import signal
import threading
from contextlib import closing, suppress

from confluent_kafka import KafkaError, KafkaException

from newsfold.engine.batch import Engine
from newsfold.errors import NewsfoldError, Unreachable
from newsfold.index.inspect import read_head
from newsfold.kafka.topics import ensure_topics
from newsfold.kafka.transactions import Publisher
from newsfold.settings import Settings
from newsfold.store.redis import RedisStore
from newsfold.worker.monitor import Monitor
from newsfold.worker.processor import Processor
from newsfold.worker.session import Session, Stopped

log = logging.getLogger(__name__)

_FORBIDDEN = (
    KafkaError.TOPIC_AUTHORIZATION_FAILED,
    KafkaError.GROUP_AUTHORIZATION_FAILED,
    KafkaError.CLUSTER_AUTHORIZATION_FAILED,
    KafkaError.TRANSACTIONAL_ID_AUTHORIZATION_FAILED,
)


def run_worker(settings: Settings) -> None:
    """Returns after SIGTERM or SIGINT, once the batch in hand is committed."""
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())

    with closing(RedisStore(settings.redis, settings.name)) as store:
        store.refuse_eviction()
        engine = Engine(settings, store)
        if head := read_head(store):
            head.require_shape(engine.index.shape)
        rooms = ensure_topics(settings)
        gc.freeze()  # or every full collection walks the libraries' objects again
        with Monitor(settings) as monitor, suppress(Stopped):
            _run_sessions(engine, store, rooms, monitor, stop)
        with suppress(Unreachable):
            engine.flush()
    log.info("stopped")


def _run_sessions(
    engine: Engine, store: RedisStore, rooms: dict[str, int], monitor: Monitor, stop: threading.Event
) -> None:
    settings = engine.settings
    outputs = [name for name in settings.topics if name != settings.topics.raw]
    transactional_id = f"{settings.name}.worker.{secrets.token_hex(6)}"  # two workers with one id fence each other
    failed = False
    while not stop.is_set():
        monitor.beat()
        try:
            if failed:  # not the input topic, which an operator may be about to create anew
                rooms = ensure_topics(settings, outputs)
            publisher = Publisher(settings, transactional_id, min(rooms[name] for name in outputs))
            Session(engine, store, Processor(engine, rooms), publisher, monitor, stop.is_set).run()
        except (KafkaException, Unreachable) as error:
            why = error.args[0]
            if isinstance(why, KafkaError):
                if why.code() in _FORBIDDEN:
                    raise NewsfoldError(f"Kafka at {settings.kafka} refused: {why.str()}") from None
                why = why.str()
            log.warning("going back to the committed offsets: %s", why)
            monitor.set_ready("kafka", False)
            failed = True
            stop.wait(1)
