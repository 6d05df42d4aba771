"""What the released commit really writes to Redis and Kafka, opened by today's commands."""

import json
import subprocess
from contextlib import closing
from datetime import timedelta

import pytest
from confluent_kafka import OFFSET_END, TopicPartition

from dev import released
from dev.articles import START, abridged, copy_of, make_articles
from dev.pipeline import NEWSFOLD
from dev.topics import partitions_of
from dev.waiting import wait_until
from newsfold.corrections import Correction
from newsfold.index.inspect import read_head
from newsfold.store.redis import RedisStore
from newsfold.worker.editor import correct, correct_all
from tests.faults.promise import by_id, edition, wait_for_log, with_copies, withdrawal
from tests.worker.test_corrections import front_page
from tests.worker.test_faust_agent import start_app

pytestmark = pytest.mark.slow

OLD = list(make_articles(10, seed=1, start=START - timedelta(days=10), language="en"))
"""Only their exact copies are still known."""
RECENT = [each for language in ("ko", "zh", "en") for each in with_copies(150, language=language)]


def repeats():
    """Each with the id of the article that it repeats."""
    return [(copy_of(each, 7), each["id"]) for each in OLD + RECENT[::30]] + [
        (abridged(each, 8, share=0.9) | {"title": each["title"]}, each["id"]) for each in RECENT[3::30]
    ]


def assert_recognised(before, after):
    """An old fingerprint tells a little less, so now and then a near copy is delivered, as related."""
    events = [(after[article["id"]], before[original]) for article, original in repeats()]
    assert all(event["story_id"] == original["story_id"] for event, original in events)
    missed = [event["id"] for event, original in events if event["cluster_id"] != original["cluster_id"]]
    assert len(missed) <= 4
    assert all(id.endswith("-copy-8") for id in missed)


@pytest.mark.parametrize("way", ["converted by workers", "rebuild"])
def test_a_released_pipeline_goes_on_with_no_manual_step(make_pipeline, start_redis, way):
    pipeline = make_pipeline(redis=start_redis())
    old = pipeline.start_worker(command=(*released.COMMAND, "worker"), env=released.import_path(released.FIRST))
    for articles in (OLD, RECENT):
        pipeline.produce(articles, partition=0)
        before = by_id(pipeline)
    with pipeline.redis.client() as client:
        client.config_set("maxmemory", client.info("memory")["used_memory"] + 500_000)
    if way == "converted by workers":  # Kafka has less than the index
        ends = [TopicPartition(*at, OFFSET_END) for at in partitions_of(pipeline.admin, [pipeline.topics.unique])]
        for deleted in pipeline.admin.delete_records(ends).values():
            deleted.result()
    else:
        assert pipeline.run("rebuild").returncode == 0

    workers = [pipeline.start_worker() for _ in range(2)]
    assert old.wait() == 1
    assert "upgrade newsfold" in old.output
    same, revised, withdrawn = RECENT[6], RECENT[9], RECENT[12]
    pipeline.produce([*(article for article, _ in repeats()), same, edition(revised, 2), withdrawal(withdrawn)])
    pipeline.wait_until_done()
    after = {event["id"]: event for event in sorted(pipeline.events(), key=lambda event: event["filing"]["sequence"])}
    assert_recognised(before, after)
    assert after[same["id"]]["reason"] == "recrawl"
    assert after[revised["id"]]["revision_of"] == before[revised["id"]]["event_id"]
    assert pipeline.events(pipeline.topics.withdrawn)[0]["event_ids"] == [before[withdrawn["id"]]["event_id"]]
    logs = "".join(worker.output for worker in workers)
    assert ("converting" in logs, "rebuilt the index" in logs) == (way == "converted by workers", False)
    assert all(worker.running for worker in workers)


def test_what_the_last_release_stored_and_corrected_can_be_corrected(make_pipeline):
    pipeline = make_pipeline(partitions=None)
    path = released.import_path(released.LATEST)
    old = pipeline.start_worker("--partitions", "3", command=(*released.COMMAND, "worker"), env=path)
    wait_for_log(old, "reading")
    a, b, c, d = make_articles(4)
    pipeline.produce([a, short := abridged(a), b, copy_of(b), c, d, withdrawal(d)], partition=0)
    wait_until(lambda: pipeline.events(pipeline.topics.withdrawn), "the old worker's events")
    assert pipeline.start([*released.COMMAND, "release", short["id"]], env=path).wait() == 0

    new = pipeline.start_worker()
    assert (old.wait(), "upgrade newsfold" in old.output) == (1, True)
    asked = [
        Correction("release", copy_of(b)["id"]),
        Correction("fold", c["id"], into=a["id"]),
        Correction("merge", story_id=b["id"], into=a["id"]),
        Correction("pin", short["id"]),
    ]
    with closing(RedisStore(pipeline.settings.redis, pipeline.name)) as store:
        assert correct(pipeline.settings, store, Correction("release", short["id"])).outcome == "unchanged"
        assert {each.outcome for each in correct_all(pipeline.settings, store, asked)} == {"done"}
        assert "rebuil" not in new.output
        assert pipeline.run("rebuild").returncode == 0
        assert {each.outcome for each in correct_all(pipeline.settings, store, asked)} == {"unchanged"}
    articles, stories = front_page(pipeline)
    assert (articles, list(stories)) == ({each["url"] for each in (a, short, b, copy_of(b))}, [short["url"]])


def test_the_faust_agent_upgrades_an_index(pipeline):
    old = pipeline.start_worker(command=(*released.COMMAND, "worker"), env=released.import_path(released.FIRST))
    pipeline.produce(OLD + RECENT, partition=0)
    before = by_id(pipeline)
    old.stop()

    def by_article():
        return {event["id"]: event for event in pipeline.events()}

    pipeline.produce([article for article, _ in repeats()], partition=1)
    start_app(pipeline)
    wait_until(lambda: len(by_article()) == len(before) + len(repeats()), "every verdict")
    assert_recognised(before, by_article())


@pytest.mark.parametrize("scorer", ["learned", "cosine", "tfidf", "title"])
def test_dedupe_converts_a_released_index(start_redis, tmp_path, scorer):
    redis = start_redis()

    def dedupe(command, name, articles, **options):
        (tmp_path / name).write_text("\n".join(map(json.dumps, articles)))
        flags = ["--redis", redis.url, "--scorer", scorer, "-o", f"out-{name}"]
        subprocess.run([*command, "dedupe", name, *flags], cwd=tmp_path, check=True, **options)
        return {event["id"]: event for event in map(json.loads, (tmp_path / f"out-{name}").read_text().splitlines())}

    before = dedupe(released.COMMAND, "old.jsonl", OLD + RECENT, env=released.environment(released.FIRST))
    with closing(RedisStore(redis.url, "files")) as store, redis.client() as client:
        assert read_head(store).is_old
        client.config_set("maxmemory", client.info("memory")["used_memory"] + 300_000)  # 5% of the index
        assert_recognised(before, dedupe([NEWSFOLD], "new.jsonl", [article for article, _ in repeats()]))
        assert not any(name.startswith(("buckets", "rulings", "originals")) for name in store.tables())
