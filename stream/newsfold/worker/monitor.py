"""A worker's health, and the port that serves it and the metrics."""

import logging
import time
from contextlib import ExitStack
from http import HTTPStatus
from typing import Literal, Self

from newsfold.kafka.clients import Partition
from newsfold.kafka.lag import read_lag
from newsfold.kafka.viewer import Viewer
from newsfold.ops import metrics
from newsfold.ops.endpoints import serving
from newsfold.ops.exposition import Readings, expose, index_readings, labels_of
from newsfold.ops.probe import Probe
from newsfold.ops.readings import probe_index
from newsfold.settings import Settings
from newsfold.worker.counts import WARN_SECONDS, Counts
from newsfold.worker.timers import Timer

Server = Literal["kafka", "redis", "registry"]

STUCK_SECONDS = 120

log = logging.getLogger(__name__)


class Monitor:
    """The worker runs inside one. Without a metrics port it starts no thread and asks no server."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._stack = ExitStack()
        self._last_beat = time.monotonic()
        self._ready: dict[Server, bool] = {"kafka": True, "redis": True}
        if settings.schema_registry:
            self._ready["registry"] = True
        self._index_open = False
        self._partitions: frozenset[Partition] = frozenset()
        self._waiting: Timer | None = None
        self.counts = Counts(settings)

    def __enter__(self) -> Self:
        if self._settings.metrics_port is None:
            return self
        with ExitStack() as stack:
            viewer = Viewer(self._settings)
            lag = Probe("Kafka", lambda: read_lag(viewer, self._partitions)[0], viewer.close)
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
        if not is_open:  # Redis itself answered, so a long rebuild must not look like its outage
            self._ready["redis"] = True

    def set_partitions(self, partitions: frozenset[Partition]) -> None:
        self._partitions = partitions

    def log_waiting(self, why: str, level: int) -> None:
        self._waiting = self._waiting or Timer(WARN_SECONDS)
        if self._waiting.is_due():
            log.log(level, "waiting: %s", why)

    def set_working(self) -> None:
        self._ready = dict.fromkeys(self._ready, True)
        if self._waiting:
            self._waiting = None
            log.info("working again")

    def _servers_up(self) -> dict[Server, bool]:
        return self._ready | {
            "kafka": self._ready["kafka"] and not isinstance(self._kafka.answer, str),
            "redis": self._ready["redis"] and not isinstance(self._redis.answer, str),
        }

    def _metrics(self) -> tuple[HTTPStatus, str]:
        lags, index = self._kafka.answer, self._redis.answer
        held = [] if isinstance(lags, str) else [lag for lag in lags if (lag.topic, lag.partition) in self._partitions]
        readings: Readings = {
            metrics.PARTITIONS: len(self._partitions),
            metrics.LAG_MESSAGES: {labels_of(lag): lag.messages for lag in held},
            metrics.LAG_SECONDS: {labels_of(lag): lag.seconds for lag in held},
            metrics.SERVER_UP: {(server,): up for server, up in self._servers_up().items()},
            **index_readings(None if isinstance(index, str) else index),
        }
        return HTTPStatus.OK, self.counts.expose() + expose(readings)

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
