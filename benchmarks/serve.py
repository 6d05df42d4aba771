"""Measure the lists, the searches and the memory of a `newsfold serve` that holds many articles.

A few thousand articles are judged once. Their events are then published again for each day, under new ids.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, timedelta
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any
from urllib.parse import urlencode

import psutil
from confluent_kafka import Producer
from msgspec import json
from msgspec.structs import replace

from benchmarks.parts import MILLISECONDS, RATE, Figure
from benchmarks.workload import Workload
from dev.entry import run
from dev.kafka_server import Kafka
from dev.pipeline import NEWSFOLD, Pipeline
from dev.redis_server import Redis
from dev.waiting import wait_until
from newsfold.errors import NewsfoldError
from newsfold.events import Event, StoryState
from newsfold.kafka.outgoing import OutputRecord, event_records, story_record
from newsfold.library import judge_records
from newsfold.settings import Settings

_DAY = 86_400
_REPEATS = 5
_OLD_WORD = "zyxwv"
"""It is in every body of the first two days, and in no later one, as the name of last month's storm would be."""


def main() -> None:
    from benchmarks.__main__ import describe, positive

    parser = argparse.ArgumentParser(prog="python -m benchmarks.serve", description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, help="any file that newsfold reads (default: made-up articles)")
    parser.add_argument("--articles", type=positive, default=500_000, help="how many serve holds (default: 500,000)")
    parser.add_argument("--body", type=positive, help="cut each body to this many characters, to fill it sooner")
    options = parser.parse_args()
    events, stories = judge(Workload(options.file, None), options.body)
    with (
        TemporaryDirectory(prefix="newsfold-") as folder,
        Redis(Path(folder, "redis")) as redis,
        Kafka(Path(folder, "kafka")) as kafka,
        Pipeline(kafka, redis, Path(folder)) as pipeline,
    ):
        pipeline.create_topics(4)
        publish(pipeline, events, stories, options.articles)
        for figure in measure(pipeline, events, options.articles):
            print(describe(figure), flush=True)


def judge(workload: Workload, longest_body: int | None) -> tuple[list[Event], list[StoryState]]:
    judged, results = judge_records(
        list(map(json.decode, workload.payloads)), Settings(), [], "first", strict=True, with_stories=True
    )
    events = [replace(each, body=each.body[:longest_body]) for each in results if isinstance(each, Event)]
    return events, list(judged.stories())


def publish(pipeline: Pipeline, events: list[Event], stories: list[StoryState], articles: int) -> None:
    producer = Producer(pipeline.client_config | {"compression.type": "lz4", "partitioner": "murmur2_random"})
    for day in range(-(-articles // len(events))):
        for record in _records_of_day(day, events, stories, pipeline.settings):
            producer.produce(record.topic, record.value, record.key)
        producer.flush()


def measure(pipeline: Pipeline, events: list[Event], articles: int) -> Iterator[Figure]:
    started, file = perf_counter(), pipeline.directory / "serve.sqlite"
    server = pipeline.start([NEWSFOLD, "serve", "--port=0", f"--serve-data={file}", f"--serve-articles={articles}"])
    address, process, sizes = server.wait_for_output(r"Serving at http://(\S+)/")[1], psutil.Process(server.pid), []

    def ask(path: str) -> Any:
        with closing(HTTPConnection(address)) as connection:
            connection.request("GET", path)
            answer = connection.getresponse()
            if answer.status != 200:
                raise NewsfoldError(f"{path} was refused: {answer.read()[:200]!r}")
            sizes.append(process.memory_info().rss)
            return json.decode(answer.read())

    wait_until(lambda: not ask("/v1/articles?limit=1")["incomplete"], "serve to fill", timeout=3600, longest_pause=2)
    held = ask("/v1/articles?limit=1")["reach"]["articles"]
    yield Figure("Articles held", held)
    yield Figure("Reading them from Kafka", held / (perf_counter() - started), RATE)
    yield Figure("Its file", file.stat().st_size / 1e6, "{:,.0f} MB")
    biggest = ask("/v1/stories")["stories"][0]["story_id"]
    for name, path in (_requests(events) | {"The biggest story": f"/v1/stories/{biggest}"}).items():
        times = []
        for _ in range(_REPEATS):
            started = perf_counter()
            ask(path)
            times.append(perf_counter() - started)
        yield Figure(name, median(times) * 1000, MILLISECONDS, at_most=200)
    yield Figure("Its most memory", max(sizes) / 1e6, "{:,.0f} MB", at_most=300)


def _requests(events: list[Event]) -> dict[str, str]:
    words = Counter(word for event in events for word in set(event.body.split()) if word.isalpha() and len(word) > 1)
    ranked = [word for word, _ in words.most_common()]
    common, usual, rare, event = ranked[0], ranked[len(ranked) // 100], ranked[-1], events[len(events) // 2]
    day = event.filing.time
    articles: dict[str, dict[str, object]] = {
        "The newest articles": {},
        "The closest drops": {"order": "closest"},
        "One source's articles": {"source": event.source or ""},
        "The most common word": {"q": common},
        "A rare word": {"q": rare},
        "Two common words": {"q": f"{common} {usual}"},
        "Two common words as one": {"q": common + ranked[1]},
        "One character": {"q": common[0]},
        "A whole headline": {"q": event.title},
        "A URL": {"q": f"https://0.example/{event.event_id}"},
        "The closest drops with a common word": {"order": "closest", "q": common},
        "The closest drops with a rare word": {"order": "closest", "q": rare},
    }
    stories: dict[str, dict[str, object]] = {
        "Top stories": {},
        "Top stories of the first day": {"since": day, "until": day + _DAY},
        "Top stories of a category": {"category": event.category or "none"},
        "Top stories in another language": {"language": "other"},
        "Top stories with a common word": {"q": common},
        "Top stories with a less common word": {"q": usual},
        "Top stories with a rare word": {"q": rare},
        "Top stories with a word of the first days": {"q": _OLD_WORD},
        "Top stories of the first week": {"until": day + 7 * _DAY},
    }
    paths = {name: f"/v1/articles?{urlencode(query)}" for name, query in articles.items()}
    paths |= {name: f"/v1/stories?{urlencode(query | {'order': 'top'})}" for name, query in stories.items()}
    return paths | {"The overview": "/v1/overview"}


def _records_of_day(
    day: int, events: list[Event], stories: list[StoryState], settings: Settings
) -> Iterator[OutputRecord]:
    def renamed(record: Any, *fields: str) -> Any:
        return record and replace(record, **{name: getattr(record, name)[:-4] + f"{day:04x}" for name in fields})

    def later(moment: datetime) -> datetime:
        return moment + timedelta(days=day)

    for number, event in enumerate(events, day * len(events)):
        moved = replace(
            renamed(event, "event_id", "cluster_id", "story_id"),
            id=f"{event.id}-{day}",
            body=f"{event.body} {_OLD_WORD}" if day < 2 else event.body,
            url=f"https://{day}.example/{event.event_id}",
            match=renamed(event.match, "event_id"),
            compared=renamed(event.compared, "event_id"),
            filing=replace(event.filing, sequence=number, time=event.filing.time + day * _DAY),
        )
        yield next(event_records(moved, settings))
    for story in stories:
        dates = {"first_seen": later(story.first_seen), "last_seen": later(story.last_seen)}
        yield story_record(replace(renamed(story, "story_id"), best=renamed(story.best, "event_id"), **dates), settings)


if __name__ == "__main__":
    run(main)
