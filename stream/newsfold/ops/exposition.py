"""Turns the latest readings into Prometheus's text. A series with no reading now is simply absent."""

from collections.abc import Iterable, Mapping

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.metrics_core import Metric as Family

from newsfold.ops import metrics
from newsfold.ops.metrics import Metric
from newsfold.ops.readings import IndexState
from newsfold.ops.status import Status

Readings = dict[Metric, float | Mapping[str, float]]
"""For each metric, its value, or a value for each value of its one label."""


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
    readings: Readings = {
        metrics.GROUP_LAG_MESSAGES: {str(lag.partition): lag.messages for lag in lags},
        metrics.GROUP_LAG_SECONDS: {str(lag.partition): lag.seconds for lag in lags},
        metrics.INPUT: {str(lag.partition): lag.end for lag in lags},
        metrics.SERVER_UP: {"kafka": status.members is not None, "redis": status.index is not None},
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
                for label, value in reading.items():
                    family.add_metric([label], value)
            else:
                family.add_metric([], reading)
            yield family
