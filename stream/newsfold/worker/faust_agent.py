"""newsfold as an agent of a faust-streaming app: the worker's engine and events, delivered at least once."""

import asyncio
import logging
import secrets
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from typing import Any

from confluent_kafka import KafkaException

from newsfold.article import Origin
from newsfold.engine.batch import Engine
from newsfold.errors import MissingExtra, NewsfoldError, Unreachable
from newsfold.index.head import IndexLost, Rebuilding
from newsfold.index.inspect import read_head
from newsfold.kafka.checkpoints import checkpoint_record
from newsfold.kafka.clients import kafka_errors, make_admin
from newsfold.kafka.inputs import ask_lanes, input_names
from newsfold.kafka.owners import require_own_outputs
from newsfold.kafka.registry import RegistryUnreachable
from newsfold.kafka.topics import ensure_topics, without_compacted
from newsfold.kafka.transactions import Publisher
from newsfold.llm.advisers import stream_adviser
from newsfold.settings import Settings
from newsfold.settings.load import load_settings
from newsfold.store.redis import RedisStore, RedisUnreachable
from newsfold.worker.name_guard import AgentPresence
from newsfold.worker.processor import InputMessage, Processor
from newsfold.worker.rebuild import Watchdog, rebuild

try:
    from faust.types import AgentT, AppT, Message, StreamT
    from mode import CrashingSupervisor
except ImportError as error:
    raise MissingExtra("The Faust agent", "faust") from error

log = logging.getLogger(__name__)

_GATHER_SECONDS = 0.1
_RETRY_SECONDS = 2
_LOOK_SECONDS = 5


def mount(app: AppT, settings: Settings | None = None) -> AgentT[Any]:
    """Add an agent that judges the input topics. Without `settings`, it reads them as the `newsfold` command does."""
    chosen = settings or load_settings()
    inputs = _Inputs(chosen)

    async def judge_articles(stream: StreamT[Any]) -> None:
        # The engine is for one thread, and must not hold up the app's other agents.
        with ThreadPoolExecutor(max_workers=1, thread_name_prefix="newsfold") as thread, ExitStack() as stack:
            loop = asyncio.get_running_loop()
            relay = await loop.run_in_executor(thread, _Relay, chosen)
            stack.callback(thread.submit, relay.presence.close)
            stack.callback(loop.create_task(_keep_name(app, relay.presence)).cancel)
            stack.callback(loop.create_task(_follow_patterns(app, stream.channel, inputs)).cancel)
            # `take` would acknowledge a batch that raised, and so lose it.
            batches = stream.noack_take(chosen.batch_size, within=_GATHER_SECONDS)  # type: ignore[attr-defined]
            async for batch in batches:
                while not await loop.run_in_executor(thread, relay.deliver, [event.message for event in batch]):
                    await asyncio.sleep(_RETRY_SECONDS)
                for event in batch:
                    await stream.ack(event)

    topic = app.topic(*inputs.names(), key_serializer="raw", value_serializer="raw", allow_empty=True)
    # A restarted agent would go on from the next batch. A restarted app goes back to the committed offsets.
    add_agent = app.agent(topic, name=f"newsfold.{chosen.name}", supervisor_strategy=CrashingSupervisor)
    return add_agent(judge_articles)


class _Inputs:
    """Faust reads no patterns, so they are matched here."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._names = [*settings.named_inputs, settings.corrections]
        self._seen = set(self._names)
        self.may_change = bool(settings.input_patterns)
        self._admin = make_admin(settings) if self.may_change else None

    def names(self) -> list[str]:
        if self._admin is not None:
            with kafka_errors(self._settings):
                new = set(input_names(self._admin, self._settings)) - self._seen
                self._names += without_compacted(self._admin, self._settings, new)
            self._seen |= new
        return list(self._names)


async def _keep_name(app: AppT, presence: AgentPresence) -> None:
    """Stops the app if workers have taken the name, as they can while the agent is cut off from Kafka."""
    while True:
        await asyncio.sleep(_LOOK_SECONDS)
        try:
            presence.renew()
        except KafkaException as failure:
            log.warning("the agent is not in the workers' group just now: %s", failure)
        except NewsfoldError as error:
            return await app.crash(error)


async def _follow_patterns(app: AppT, channel: Any, inputs: _Inputs) -> None:
    """Faust subscribes anew 45 s after a channel is added, unless it is rebalancing just then."""
    while inputs.may_change:
        await asyncio.sleep(_LOOK_SECONDS)
        with suppress(Unreachable):
            channel.topics = await asyncio.to_thread(inputs.names)
        if not all(map(app.topics.acks_enabled_for, channel.topics)):
            app.topics.discard(channel)
            app.topics.add(channel)


class _Relay:
    """The blocking part: from Faust's messages to confirmed output."""

    def __init__(self, settings: Settings) -> None:
        self._store = RedisStore(settings.redis, settings.name)
        self._store.refuse_eviction()
        self._engine = Engine(settings, self._store, stream_adviser(settings))
        require_own_outputs(settings, has_index=read_head(self._store) is not None)
        rooms = ensure_topics(settings)
        self.presence = AgentPresence(settings)
        with kafka_errors(settings):
            self.presence.renew()
        self._processor = Processor(self._engine, rooms)
        self._admin = make_admin(settings)
        without_compacted(self._admin, settings, settings.named_inputs)
        self._publisher = Publisher(settings, f"{settings.name}.agent.{secrets.token_hex(6)}", min(rooms.values()))
        with self._publisher.transaction():  # it tells other pipelines whose the topics are
            self._publisher.send([checkpoint_record(settings, settings.group, {})])
        self._withdrawn_keys: dict[str, str] = {}
        self._watchdog = Watchdog()
        self._lost: IndexLost | None = None

    def deliver(self, messages: Sequence[Message]) -> bool:
        """False if the index cannot serve now. The same messages are then to be given again."""
        try:
            opened = self._open(messages)
            epoch = self._intact_epoch()
            outcome = self._processor.judge(opened, time.time(), None, self._withdrawn_keys)
        except (RedisUnreachable, RegistryUnreachable, Rebuilding) as error:
            log.warning("waiting: %s", error)
            if isinstance(error, Rebuilding):
                self._lost = self._watchdog.check(error)
            return False
        if (used := outcome.judged[-1].epoch) != epoch:  # given no offsets, the engine starts afresh on an empty Redis
            self._lost = IndexLost("it was lost during a batch", used)
            return False
        with self._publisher.transaction():
            self._publisher.send(self._processor.records(outcome))
        self._withdrawn_keys = outcome.withdrawn_keys
        return True

    def _open(self, messages: Sequence[Message]) -> list[InputMessage]:
        lanes = ask_lanes(self._admin, {message.topic for message in messages})()
        opened = []
        for message in messages:
            origin = Origin(topic=message.topic, partition=message.partition, offset=message.offset)
            produced = message.timestamp if message.timestamp > 0 else time.time()
            lane = lanes[message.topic, message.partition]
            opened.append(self._processor.open(origin, lane, produced, message.key, message.value, message.headers))
        return opened

    def _intact_epoch(self) -> int:
        """The index's epoch, after any rebuild that it needs."""
        while True:
            if self._lost:
                rebuild(self._engine, idle=lambda: None, lost=self._lost)
                self._lost = None
            try:
                return self._engine.index.require_intact(read_head(self._store)).epoch
            except IndexLost as error:
                self._lost = error
