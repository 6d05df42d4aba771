"""Counts what a worker has committed, and warns of what an operator should look at."""

import collections
import logging
import time
from collections.abc import Iterable, Sequence
from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Histogram, disable_created_metrics, generate_latest
from prometheus_client.process_collector import ProcessCollector

from newsfold.events import Flaw, Verdict
from newsfold.intake.payload import CAUSES
from newsfold.llm.usage import Cause, Usage
from newsfold.ops import metrics
from newsfold.settings import Settings
from newsfold.worker.offsets import PartitionOffsets
from newsfold.worker.processor import ENGINE_ERROR, InputMessage, ProcessedBatch
from newsfold.worker.timers import Timer

WARN_SECONDS = 60
_STAGE_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
_WAIT_BUCKETS = (0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300, 900, 3600)

log = logging.getLogger(__name__)


class Counts:
    def __init__(self, settings: Settings) -> None:
        self._is_exported = settings.metrics_port is not None
        self._warn_of_age, self._warn_of_letters = Timer(WARN_SECONDS), Timer(WARN_SECONDS)
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self._registry = CollectorRegistry()
        ProcessCollector(registry=self._registry)
        self._counters = {
            metric: Counter(metric.name, metric.help, metric.labels, registry=self._registry)
            for metric in metrics.FROM_WORKERS
            if metric.kind == "counter"
        }
        known_labels = {
            metrics.ARTICLES: get_args(Verdict),
            metrics.FLAWS: get_args(Flaw),
            metrics.DEAD_LETTERS: (*CAUSES, ENGINE_ERROR),
            metrics.DELETED: settings.named_inputs,
            metrics.LLM_FAILURES: get_args(Cause),
            metrics.LLM_TOKENS: ("input", "output"),
            metrics.LLM_CHANGES: ("dropped", "kept"),
        }
        for metric, labels in known_labels.items():  # a series that starts at 0 lets `increase` see its first event
            for label in labels:
                self._counters[metric].labels(label)
        self._stages = self._histogram(metrics.STAGE_SECONDS, _STAGE_BUCKETS)
        self._waits = self._histogram(metrics.END_TO_END_SECONDS, _WAIT_BUCKETS)

    def expose(self) -> str:
        return generate_latest(self._registry).decode()

    def add_batch(self, messages: Sequence[InputMessage], outcome: ProcessedBatch, publish_seconds: float) -> None:
        too_old = sum(judged.too_old for judged in outcome.judged)
        causes = collections.Counter(refusal.cause for _, refusal in outcome.refused)
        if too_old and self._warn_of_age.is_due():
            log.warning("%d articles of this batch are too old to compare with their whole window", too_old)
        if causes and self._warn_of_letters.is_due():
            log.warning("dead letters in this batch: %s. See `newsfold dead-letters`", dict(causes))
        if not self._is_exported:
            return
        events = [event for judged in outcome.judged for event in judged.events]
        by_label: dict[metrics.Metric, Iterable[str]] = {
            metrics.ARTICLES: (event.verdict for event in events),
            metrics.FLAWS: (event.flaw for event in events if event.flaw),
            metrics.DEAD_LETTERS: causes.elements(),
        }
        for metric, labels in by_label.items():
            for label, count in collections.Counter(labels).items():
                self._counters[metric].labels(label).inc(count)
        for metric, count in {
            metrics.RECRAWLS: sum(event.reason == "recrawl" for event in events),
            metrics.REVISIONS: sum(event.reason == "revision" for event in events),
            metrics.WITHDRAWALS: sum(len(judged.withdrawals) for judged in outcome.judged),
            metrics.REPLAYS: sum(judged.replays for judged in outcome.judged),
            metrics.CONFLICTS: sum(judged.conflicts for judged in outcome.judged),
            metrics.TOO_OLD: too_old,
        }.items():
            self._counters[metric].inc(count)
        for judged in outcome.judged:
            if judged.llm:
                self._add_llm_usage(judged.llm)
        for stage in {stage for judged in outcome.judged for stage in judged.seconds}:
            self._stages.labels(stage).observe(sum(judged.seconds.get(stage, 0) for judged in outcome.judged))
        self._stages.labels("publish").observe(publish_seconds)
        now = time.time()
        for message in messages:
            self._waits.observe(max(now - message.produced, 0))  # a producer's clock may run ahead of ours

    def add_deleted(self, positions: Iterable[PartitionOffsets]) -> None:
        for position in positions:
            if count := position.deleted_unread:
                topic, number = position.at
                self._counters[metrics.DELETED].labels(topic).inc(count)
                log.error(
                    "%d messages of %s, partition %d, from offset %s on, were deleted before they were read",
                    *(count, topic, number, position.committed),
                )

    def add_rebuild(self) -> None:
        self._counters[metrics.REBUILDS].inc()

    def _add_llm_usage(self, usage: Usage) -> None:
        self._counters[metrics.LLM_QUESTIONS].inc(usage.questions)
        self._counters[metrics.LLM_SECONDS].inc(usage.seconds)
        for metric, counts in (
            (metrics.LLM_FAILURES, usage.failures),
            (metrics.LLM_TOKENS, {"input": usage.input_tokens, "output": usage.output_tokens}),
            (metrics.LLM_CHANGES, {"dropped": usage.dropped, "kept": usage.kept}),
        ):
            for label, count in counts.items():
                self._counters[metric].labels(label).inc(count)

    def _histogram(self, metric: metrics.Metric, buckets: Sequence[float]) -> Histogram:
        return Histogram(metric.name, metric.help, metric.labels, buckets=buckets, registry=self._registry)
