"""The parts of the report: figures made from the measurements, each beside its target."""

from collections.abc import Callable, Iterator
from statistics import median, median_high
from typing import NamedTuple

import numpy as np

from benchmarks.formats import shares_of_json_lines
from benchmarks.measurements import CROWDING, Measurements
from benchmarks.rebuild import in_one_window, over_a_month
from benchmarks.registry import shares_of_json
from benchmarks.runs import Timed


class Figure(NamedTuple):
    name: str
    value: float
    form: str = "{:,.0f}"
    at_least: float | None = None
    at_most: float | None = None

    @property
    def target(self) -> str:
        if self.at_least is not None:
            return f"≥ {self.form.format(self.at_least)}"
        return "" if self.at_most is None else f"≤ {self.form.format(self.at_most)}"

    @property
    def missed(self) -> bool:
        too_low = self.at_least is not None and self.value < self.at_least
        return too_low or (self.at_most is not None and self.value > self.at_most)


RATE, MICROSECONDS, MILLISECONDS, BYTES, SHARE = "{:,.0f}/s", "{:,.0f} µs", "{:,.0f} ms", "{:,.0f} B", "{:.1%}"
TIMES = "{:.2f}×"


def engine(measured: Measurements) -> Iterator[Figure]:
    """The engine. Times are for one article"""
    run = measured.on_redis.median.engine
    yield Figure("On Redis", run.rate, RATE)
    yield Figure("In memory", measured.in_memory.median.rate, RATE)
    yield Figure("CPU, on Redis", run.cpu_seconds * 1e6, MICROSECONDS)
    for stage, seconds in run.stages.items():
        yield Figure(f"Stage: {stage}{' (before the engine)' if stage == 'read' else ''}", seconds * 1e6, MICROSECONDS)


def redis(measured: Measurements) -> Iterator[Figure]:
    """What an article costs Redis"""
    run = measured.on_redis.median
    yield Figure("Memory, in the window", run.redis.bytes, BYTES, at_most=2_500)
    yield Figure("Memory, for 30 days after that", run.lasting_bytes, BYTES)
    yield Figure("CPU", run.redis.cpu_seconds * 1e6, MICROSECONDS)
    yield Figure("Commands", run.redis.commands, "{:.2f}")
    yield Figure("Round trips a batch, median", median_high(run.round_trips), at_most=7)
    yield Figure("Round trips a batch, most", max(run.round_trips))


def resends(measured: Measurements) -> Iterator[Figure]:
    """The same pages, sent again"""
    run, times = (
        measured.on_redis.median,
        measured.on_redis.against(measured.on_redis, lambda a, _: a.resend_rate / a.rate),
    )
    yield Figure("Rate", run.resend_rate, RATE)
    yield Figure("Against new articles", times, TIMES, at_least=5)
    yield Figure("Redis memory each", run.resend_bytes, BYTES, at_most=100)


def released(measured: Measurements) -> Iterator[Figure]:
    """The engine on one core and on Redis, against the latest release's"""
    yield Figure("Rate", measured.on_redis.median.rate, RATE)
    yield Figure("The release's rate", measured.released.median.rate, RATE)
    yield Figure("Against the release", measured.on_redis.against(measured.released, _rates), SHARE, at_least=0.9)
    yield Figure("Redis memory an article", measured.on_redis.median.redis.bytes, BYTES, at_most=2_500)
    yield Figure("The release's Redis memory", measured.released.median.bytes, BYTES)


def single(measured: Measurements) -> Iterator[Figure]:
    """One article at a time, through Deduplicator.add"""
    runs = measured.one_at_a_time
    yield Figure("Time", 1e6 / runs.median.rate, MICROSECONDS)
    yield Figure("The release's time", 1e6 / runs.median.released_rate, MICROSECONDS)
    yield Figure("Against the release", runs.against(runs, lambda a, _: a.released_rate / a.rate), SHARE, at_most=0.5)


def trickle(measured: Measurements) -> Iterator[Figure]:
    """From produce to a read_committed consumer, at 10 articles a second"""
    ours, theirs = (median(each) * 1000 for each in measured.trickle_latencies())
    yield Figure("Median", ours, "{:,.1f} ms")
    yield Figure("The release's median", theirs, "{:,.1f} ms")
    yield Figure("Against the release", ours / theirs, SHARE, at_most=0.75)


def archive(measured: Measurements) -> Iterator[Figure]:
    """newsfold dedupe on one large file, with every core"""
    size, run = measured.archive()
    yield Figure(f"Rate, on {size:,} articles", run.rate, RATE)
    yield Figure("The release's rate", run.released_rate, RATE)
    yield Figure("Against the release", run.rate / run.released_rate, TIMES, at_least=1.5)


def peers(measured: Measurements) -> Iterator[Figure]:
    """The library against MinHash in memory, on word pairs and with no verification"""
    run = measured.peers.median
    yield Figure("newsfold.dedupe", run.rate, RATE)
    yield Figure("datasketch", run.datasketch, RATE)
    yield Figure("rensa", run.rensa, RATE)


def cluster(measured: Measurements) -> Iterator[Figure]:
    """The engine on a Redis Cluster of three nodes"""
    run = measured.on_cluster.median
    share = measured.on_cluster.against(measured.on_cluster, lambda each, _: each.rate / each.rate_on_one)
    yield Figure("Rate", run.rate, RATE)
    yield Figure("Against one Redis", share, SHARE, at_least=0.7)
    yield Figure("The fullest node's part of the index", max(run.node_bytes) / sum(run.node_bytes), SHARE, at_most=0.4)


def baseline(measured: Measurements) -> Iterator[Figure]:
    """Against datasketch's MinHashLSH on Redis, on titles alone"""
    theirs = measured.baseline.median
    rate = measured.on_redis.against(measured.baseline, _rates)
    cpu = measured.on_redis.against(measured.baseline, lambda a, b: a.redis.cpu_seconds / b.redis.cpu_seconds)
    yield Figure("Its rate", theirs.rate, RATE)
    yield Figure("Its Redis memory an article", theirs.redis.bytes, BYTES)
    yield Figure("Its Redis CPU an article", theirs.redis.cpu_seconds * 1e6, MICROSECONDS)
    yield Figure("Its Redis commands an article", theirs.redis.commands)
    yield Figure("The engine's rate, against it", rate, TIMES, at_least=20)
    yield Figure("The engine's Redis CPU, against it", cpu, SHARE, at_most=1 / 8)


def stream(measured: Measurements) -> Iterator[Figure]:
    """Kafka to Kafka, one worker"""
    run, share = measured.one_worker.median, measured.one_worker.against(measured.on_redis, _rates)
    yield Figure("Rate", run.rate, RATE)
    yield Figure("Against the engine on Redis", share, SHARE, at_least=0.7)
    yield Figure("Worker CPU an article", run.cpu_seconds * 1e6, MICROSECONDS)


def latency(measured: Measurements) -> Iterator[Figure]:
    """From produce to a read_committed consumer, at a fifth of the top rate"""
    p50, p95, p99, most = np.percentile(measured.latencies, [50, 95, 99, 100]) * 1000
    yield Figure("Median", p50, MILLISECONDS)
    yield Figure("p95", p95, MILLISECONDS)
    yield Figure("p99", p99, MILLISECONDS, at_most=50)
    yield Figure("Longest", most, MILLISECONDS)


def llm(measured: Measurements) -> Iterator[Figure]:
    """Latency at 50 articles a second, with a language model that takes a second to answer"""
    latencies, questions = measured.llm_latencies(rate=50, answer_seconds=1)
    p50, p99 = np.percentile(latencies, [50, 99]) * 1000
    yield Figure("Asked about", questions / len(latencies), SHARE)
    yield Figure("Median", p50, MILLISECONDS)
    yield Figure("p99", p99, MILLISECONDS)


def workers(measured: Measurements) -> Iterator[Figure]:
    """Two workers on one key"""
    cpu = measured.two_workers.against(measured.one_worker, lambda two, one: two.cpu_seconds / one.cpu_seconds)
    yield Figure("Rate", measured.two_workers.median.rate, RATE)
    yield Figure("CPU an article, against one worker's", cpu, SHARE, at_most=1.25)


def crowding(measured: Measurements) -> Iterator[Figure]:
    """Many more distinct articles in the window, and rewrites that come 48 hours later"""
    plain, crowded = measured.crowding
    yield Figure("Articles added", measured.crowd)
    yield Figure("Redis memory an article", crowded.bytes, BYTES)
    yield Figure("Rate", crowded.rate, RATE)
    yield Figure("Rate, against that without them", crowded.rate / plain.rate, SHARE, at_least=0.7)
    yield Figure("Articles with a near one to find", plain.sample)
    if plain.recall is not None and crowded.recall is not None:
        yield Figure("Candidate recall without them", plain.recall, SHARE)
        yield Figure("Candidate recall with them", crowded.recall, SHARE, at_least=plain.recall - 0.02)


def memory(measured: Measurements) -> Iterator[Figure]:
    """A worker's resident memory"""
    sizes = [size / 1e6 for _, size in measured.memory]
    yield Figure(f"Most, over {CROWDING * len(measured.workload):,} articles", max(sizes), "{:,.0f} MB", at_most=400)
    yield Figure("Growth over their second half", sizes[-1] - sizes[(len(sizes) - 1) // 2], "{:+,.0f} MB")


def rebuild(measured: Measurements) -> Iterator[Figure]:
    """A rebuild, from the command's start to its end: with every article in the window, and with a month of them"""
    ours, theirs = measured.rebuilds(in_one_window(measured.workload, measured.rebuilt))
    yield Figure(f"Time, for {measured.rebuilt:,} articles", ours.seconds, "{:,.1f} s")
    yield Figure("CPU, in all its processes", ours.cpu_seconds, "{:,.1f} s")
    yield Figure("Time, against the release's", ours.seconds / theirs.seconds, SHARE)
    yield Figure("CPU, against the release's", ours.cpu_seconds / theirs.cpu_seconds, SHARE)
    ours, theirs = measured.rebuilds(over_a_month(measured.workload, measured.rebuilt))
    yield Figure("A month: time", ours.seconds, "{:,.1f} s")
    yield Figure("A month: time, against the release's", ours.seconds / theirs.seconds, SHARE)
    yield Figure("A month: CPU, against the release's", ours.cpu_seconds / theirs.cpu_seconds, SHARE)


def formats(measured: Measurements) -> Iterator[Figure]:
    """Files and frames: the rate of a whole run, against JSON Lines in and out"""
    for way, share in shares_of_json_lines(measured.workload.articles):
        is_feed = way.startswith(("RSS", "Atom"))  # most of their time is feedparser's
        yield Figure(way, share, SHARE, at_least=None if is_feed else 0.5)


def http(measured: Measurements) -> Iterator[Figure]:
    """Over HTTP, 1,000 articles a request: the rate by the clock, against JSON Lines in and out"""
    runs = measured.posting
    yield Figure("POST /v1/articles", runs.median.rate, RATE)
    yield Figure("Against JSON Lines", runs.against(runs, lambda a, _: a.rate / a.file_rate), SHARE, at_least=0.5)
    yield Figure(
        "POST /v1/dedupe, against it", runs.against(runs, lambda a, _: a.batch_rate / a.file_rate), SHARE, at_least=0.5
    )


def registry(measured: Measurements) -> Iterator[Figure]:
    """Through Schema Registry: a worker's rate without its servers, against JSON"""
    for name, share in shares_of_json(measured.workload.articles):
        yield Figure(name, share, SHARE, at_least=0.5)


def start(measured: Measurements) -> Iterator[Figure]:
    """Starting"""
    yield Figure("newsfold --help", measured.help_seconds * 1000, MILLISECONDS, at_most=400)


def _rates(ours: Timed, theirs: Timed) -> float:
    return ours.rate / theirs.rate


PARTS: dict[str, Callable[[Measurements], Iterator[Figure]]] = {
    part.__name__: part
    for part in (
        engine,
        redis,
        resends,
        released,
        single,
        trickle,
        archive,
        peers,
        cluster,
        baseline,
        stream,
        latency,
        llm,
        workers,
        crowding,
        memory,
        rebuild,
        formats,
        http,
        registry,
        start,
    )
}
