"""Turns the latest readings into Prometheus's text. A series with no reading now is simply absent."""

from collections.abc import Iterable, Mapping
from typing import get_args

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.metrics_core import Metric as Family

from newsfold.kafka.lag import PartitionLag
from newsfold.ops import metrics
from newsfold.ops.health import Kind
from newsfold.ops.metrics import Metric
from newsfold.ops.readings import IndexState
from newsfold.ops.status import Status

Readings = dict[Metric, float | Mapping[tuple[str, ...], float]]
"""For each metric, its value, or a value for each set of labels."""


def labels_of(lag: PartitionLag) -> tuple[str, ...]:
    return lag.topic, str(lag.partition)


def index_readings(index: IndexState | None) -> Readings:
    if index is None:
        return {}
    sizes = {
        metrics.INDEX_ARTICLES: index.articles,
        metrics.LARGEST_CLUSTER: index.largest_cluster,
        metrics.REDIS_USED: index.used_bytes,
        metrics.REDIS_MAX: index.max_bytes,
    }
    return {metric: size for metric, size in sizes.items() if size is not None}


def status_readings(status: Status) -> Readings:
    lags = status.lag.partitions if status.lag else []
    kinds = {problem.kind for problem in status.problems}
    readings: Readings = {
        metrics.GROUP_LAG_MESSAGES: {labels_of(lag): lag.messages for lag in lags},
        metrics.GROUP_LAG_SECONDS: {labels_of(lag): lag.seconds for lag in lags},
        metrics.GROUP_DELETED: {labels_of(lag): lag.deleted for lag in lags},
        metrics.INPUT: {labels_of(lag): lag.end for lag in lags},
        metrics.SERVER_UP: {("kafka",): status.members is not None, ("redis",): "redis" not in kinds},
        metrics.PROBLEM: {(kind,): kind in kinds for kind in get_args(Kind)},
    }
    if status.members is not None:
        readings[metrics.GROUP_MEMBERS] = len(status.members)
    return readings | index_readings(status.index)


def expose(readings: Readings) -> str:
    return generate_latest(_Collector(readings)).decode()


class _Collector:
    def __init__(self, readings: Readings) -> None:
        self._readings = readings

    def collect(self) -> Iterable[Family]:
        for metric, reading in self._readings.items():
            kind = CounterMetricFamily if metric.kind == "counter" else GaugeMetricFamily
            family = kind(metric.name, metric.help, labels=metric.labels)
            if isinstance(reading, Mapping):
                for labels, value in reading.items():
                    family.add_metric(labels, value)
            else:
                family.add_metric([], reading)
            yield family
