"""A worker's metrics and health."""

import logging
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from http import HTTPStatus
from typing import Literal, Self, get_args

from prometheus_client import CollectorRegistry, Counter, Histogram, disable_created_metrics, generate_latest
from prometheus_client.process_collector import ProcessCollector

from newsfold.events import Verdict
from newsfold.intake.payload import CAUSES
from newsfold.kafka.lag import read_lag
from newsfold.kafka.viewer import Viewer
from newsfold.ops import metrics
from newsfold.ops.endpoints import serving
from newsfold.ops.exposition import Readings, expose, index_readings
from newsfold.ops.probe import Probe
from newsfold.ops.readings import probe_index
from newsfold.settings import Settings
from newsfold.worker.processor import ENGINE_ERROR

Server = Literal["kafka", "redis"]

STUCK_SECONDS = 120
_STAGE_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
_WAIT_BUCKETS = (0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300, 900, 3600)

log = logging.getLogger(__name__)


class Monitor:
    """The worker runs inside one. Without a metrics port it starts no thread and asks no server."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._stack = ExitStack()
        self._last_beat = time.monotonic()
        self._ready: dict[Server, bool] = {"kafka": True, "redis": True}
        self._index_open = False
        self._partitions: frozenset[int] = frozenset()

        disable_created_metrics()  # type: ignore[no-untyped-call]
        self._registry = CollectorRegistry()
        ProcessCollector(registry=self._registry)
        self._articles = self._counter(metrics.ARTICLES, get_args(Verdict))
        self._dead_letters = self._counter(metrics.DEAD_LETTERS, (*CAUSES, ENGINE_ERROR))
        self._replays = self._counter(metrics.REPLAYS)
        self._conflicts = self._counter(metrics.CONFLICTS)
        self._too_old = self._counter(metrics.TOO_OLD)
        self._rebuilds = self._counter(metrics.REBUILDS)
        self._stages = self._histogram(metrics.STAGE_SECONDS, _STAGE_BUCKETS)
        self._waits = self._histogram(metrics.END_TO_END_SECONDS, _WAIT_BUCKETS)

    def __enter__(self) -> Self:
        if self._settings.metrics_port is None:
            return self
        with ExitStack() as stack:
            viewer = Viewer(self._settings)
            lag = Probe("Kafka", lambda: read_lag(viewer, self._settings, self._partitions), viewer.close)
            self._kafka = stack.enter_context(lag)
            self._redis = stack.enter_context(probe_index(self._settings))
            routes = {"/metrics": self._metrics, "/healthz": self._health, "/readyz": self._readiness}
            url = stack.enter_context(serving(self._settings.metrics_host, self._settings.metrics_port, routes))
            self._stack = stack.pop_all()
        log.info("Metrics and health at %s/metrics", url)
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def beat(self) -> None:
        """The loop is turning, if only to wait for a server."""
        self._last_beat = time.monotonic()

    def set_ready(self, server: Server, ready: bool) -> None:
        """What the worker found out and a probe cannot, such as that Redis is too full to write to."""
        self._ready[server] = ready

    def set_index_open(self, is_open: bool) -> None:
        """It is not until the worker has joined its group and checked the index, nor during a rebuild."""
        self._index_open = is_open

    def set_partitions(self, partitions: set[int]) -> None:
        self._partitions = frozenset(partitions)

    def count_batch(
        self,
        *,
        verdicts: Mapping[str, int],
        dead_letters: Mapping[str, int],
        replays: int,
        conflicts: int,
        too_old: int,
        seconds: Mapping[str, float],
        waits: Sequence[float],
    ) -> None:
        """Count a committed batch. `waits` are the seconds from each message's Kafka timestamp to the commit."""
        if self._settings.metrics_port is None:
            return
        for verdict, count in verdicts.items():
            self._articles.labels(verdict).inc(count)
        for cause, count in dead_letters.items():
            self._dead_letters.labels(cause).inc(count)
        self._replays.inc(replays)
        self._conflicts.inc(conflicts)
        self._too_old.inc(too_old)
        for stage, spent in seconds.items():
            self._stages.labels(stage).observe(spent)
        for wait in waits:
            self._waits.observe(max(wait, 0))  # a producer's clock may run ahead of ours

    def count_rebuild(self) -> None:
        self._rebuilds.inc()

    def _counter(self, metric: metrics.Metric, known_labels: Sequence[str] = ()) -> Counter:
        counter = Counter(metric.name, metric.help, metric.labels, registry=self._registry)
        for label in known_labels:  # a series that starts at 0 lets `increase` see its first event
            counter.labels(label)
        return counter

    def _histogram(self, metric: metrics.Metric, buckets: Sequence[float]) -> Histogram:
        return Histogram(metric.name, metric.help, metric.labels, buckets=buckets, registry=self._registry)

    def _servers_up(self) -> dict[str, bool]:
        return {
            "kafka": self._ready["kafka"] and not isinstance(self._kafka.answer, str),
            "redis": self._ready["redis"] and not isinstance(self._redis.answer, str),
        }

    def _metrics(self) -> tuple[HTTPStatus, str]:
        lags, index = self._kafka.answer, self._redis.answer
        held = [] if isinstance(lags, str) else [lag for lag in lags if lag.partition in self._partitions]
        readings: Readings = {
            metrics.PARTITIONS: len(self._partitions),
            metrics.LAG_MESSAGES: {str(lag.partition): lag.messages for lag in held},
            metrics.LAG_SECONDS: {str(lag.partition): lag.seconds for lag in held},
            metrics.SERVER_UP: self._servers_up(),
            **index_readings(None if isinstance(index, str) else index),
        }
        return HTTPStatus.OK, generate_latest(self._registry).decode() + expose(readings)

    def _health(self) -> tuple[HTTPStatus, str]:
        silence = time.monotonic() - self._last_beat
        if silence > STUCK_SECONDS:
            return HTTPStatus.SERVICE_UNAVAILABLE, f"the loop has not turned for {silence:.0f} s\n"
        return HTTPStatus.OK, "ok\n"

    def _readiness(self) -> tuple[HTTPStatus, str]:
        down = [server for server, up in self._servers_up().items() if not up]
        if down:
            return HTTPStatus.SERVICE_UNAVAILABLE, f"waiting for {' and '.join(down)}\n"
        if not self._index_open:
            return HTTPStatus.SERVICE_UNAVAILABLE, "waiting for the index\n"
        return HTTPStatus.OK, "ok\n"
