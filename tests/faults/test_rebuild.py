"""A rebuild gives the index that there was, in the room that it had."""

import resource
import signal
import subprocess
import time
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from random import Random

import pytest
from msgspec import structs

from dev.articles import START, abridged, copy_of, make_articles
from dev.pipeline import NEWSFOLD
from dev.waiting import wait_until
from newsfold.engine.batch import Engine
from newsfold.engine.restore import entry_of, restore, states_around
from newsfold.events import decode_event, decode_withdrawal
from newsfold.index.inspect import open_view, read_head, summarize
from newsfold.store.redis import RedisStore
from newsfold.text.clean import clean
from newsfold.worker.rebuild import rebuild
from newsfold.worker.recovery import postings, preparer
from tests.engine.feed import NOW, Feed
from tests.faults import faulty_worker
from tests.faults.promise import (
    SOON_EXPELLED,
    assert_promise,
    by_id,
    changing_news,
    edition,
    triggering,
    wait_for_log,
    wait_for_members,
    withdrawal,
)

DAY = timedelta(days=1)


@pytest.fixture
def fragile(make_pipeline, start_redis):
    return make_pipeline(redis=start_redis())


def store_of(pipeline):
    return closing(RedisStore(pipeline.redis.url, pipeline.name))


def contents(pipeline):
    """Each page's versions, and the states of all clusters and stories, less the centers that rest on term counts."""
    topics = pipeline.topics
    results = [decode_event(record.value) for record in pipeline.read(topics.unique, topics.duplicate)]
    results += [decode_withdrawal(record.value) for record in pipeline.read(topics.withdrawn)]
    results.sort(key=lambda result: result.filing.sequence)
    with store_of(pipeline) as store:
        clusters, stories = states_around(Engine(pipeline.settings, store), results)
        view = open_view(store)
        view.read(pages=[entry_of(result, None).page for result in results])
        pages = [
            [(v.trace and v.trace.article.event_id, v.outlines, v.replaced_by, v.withdrawn) for v in page.versions]
            for page in (view.page(entry_of(result, None).page) for result in results)
        ]
    picked = [structs.replace(each, best=bool(each.best)) for each in stories]
    return pages, [structs.replace(each, center=None) for each in clusters], picked


def used_memory(client):
    info = client.info("memory")
    return info["used_memory"] - info["mem_clients_normal"] - info["mem_aof_buffer"]


def feed_by_day(pipeline, days, extra=lambda day: []):
    """Partition 2 gets only what `extra` gives."""
    for day in days:
        start = START + day * DAY
        articles = list(make_articles(400, seed=day, start=start, step=DAY / 400, sentences=6))
        for partition, some in enumerate((articles[::2], articles[1::2], extra(day))):
            pipeline.produce(some, partition=partition)
        pipeline.wait_until_done()


@pytest.mark.parametrize("recrawls", ["--publish-recrawls", "--no-publish-recrawls"])
def test_a_rebuild_gives_the_same_pages_clusters_and_stories(pipeline, recrawls, monkeypatch):
    news = list(changing_news(600, Random(1)))
    worker = pipeline.start_worker(recrawls, "--batch-size", "50")
    positions = pipeline.produce(news)
    pipeline.wait_until_done()
    before = contents(pipeline)
    assert sum(any(withdrawn for *_, withdrawn in page) for page in before[0]) > 20

    if recrawls == "--publish-recrawls":
        monkeypatch.setattr(preparer, "LEAST_EVENTS", 0)
        monkeypatch.setattr(preparer, "process_count", lambda _: 2)
        assert_promise(pipeline, positions)
    with store_of(pipeline) as store:
        rebuild(Engine(pipeline.settings, store), lambda: None)
    assert contents(pipeline) == before

    withdrawn = {each["url"] for each in news if "deleted" in each}
    delivered = len(pipeline.events(pipeline.topics.unique))
    pipeline.produce([each for each in news if each["url"] in withdrawn and "deleted" not in each], partition=0)
    pipeline.wait_until_done()
    assert len(pipeline.events(pipeline.topics.unique)) == delivered
    assert worker.running


@pytest.mark.slow
def test_every_reference_names_a_delivered_article_after_a_worker_and_redis_are_lost_together(fragile):
    """The dead batch has a story's first article, a follow-up of it, a revision, and a page that is then withdrawn."""
    first, page, doomed = make_articles(3)
    follow_up = edition(copy_of(first), 2)
    workers = [faulty_worker.start(fragile, "after_redis_write:kill", "-X", "session.timeout.ms=12000") for _ in "ab"]
    wait_for_members(fragile, 2)
    positions = fragile.produce([edition(page, 1)], partition=0)
    fragile.wait_until_done()
    for worker in workers:  # so that these come in one batch
        worker.signal(signal.SIGSTOP)
    positions += fragile.produce([triggering(first), follow_up, edition(page, 2), doomed], partition=0)
    for worker in workers:
        worker.signal(signal.SIGCONT)
    wait_until(lambda: not all(worker.running for worker in workers), "a worker to die")
    positions += fragile.produce(
        [edition(copy_of(first), 3), edition(page, 3), withdrawal(doomed), doomed], partition=2
    )
    [withdrawn] = wait_until(lambda: fragile.events(fragile.topics.withdrawn), "the withdrawal")
    assert len(withdrawn["event_ids"]) == 1
    wait_until(lambda: len(fragile.events()) == 4, "the re-crawl, which names the withdrawn page")

    for worker in workers:
        worker.kill()
    with fragile.redis.client() as client:
        client.flushall()
    before_the_replay = time.time() - 3600
    positions += fragile.produce([copy_of(first, 2), copy_of(follow_up, 3)], partition=1, timestamp=before_the_replay)
    positions += fragile.produce([copy_of(doomed)], partition=2)
    fragile.start_worker()
    assert_promise(fragile, positions)
    versions = [event for event in fragile.events() if event["url"] == page["url"]]
    assert sorted(event["reason"] for event in versions) == ["new", "revision", "revision"]


@pytest.mark.parametrize("expired", [1, 2])
def test_a_withdrawn_page_stays_away_when_kafka_has_only_its_recrawl_left(expired):
    [article], rebuilt = make_articles(1), Feed()
    published = Feed().add([article, withdrawal(article), article], batch=1)
    restore(rebuilt.engine, published[expired:], epoch=rebuilt.engine.judge([], now=NOW).epoch)
    rebuilt.offset = len(published)
    assert [event.rule for event in rebuilt.add([article, copy_of(article)])] == ["withdrawn_text", None]


def test_the_recrawl_of_an_unpublished_copy_takes_nothing_from_its_cluster_when_it_is_withdrawn():
    [article], rebuilt = make_articles(1), Feed()
    kept, _, recrawl = Feed().add([article, copy_of(article), copy_of(article)], batch=1)
    restore(rebuilt.engine, [kept, recrawl], epoch=rebuilt.engine.judge([], now=NOW).epoch)
    rebuilt.offset = 3
    rebuilt.add([copy_of(article), withdrawal(copy_of(article))], batch=1)
    assert rebuilt.clusters[kept.cluster_id].size == 1
    assert rebuilt.stories[kept.story_id].best.id == article["id"]


def test_the_old_index_serves_on_when_a_rebuild_has_no_temporary_space(pipeline):
    articles = list(make_articles(1_200))
    pipeline.start_worker()
    positions = pipeline.produce(articles)
    pipeline.wait_until_done()
    with store_of(pipeline) as store:
        epoch = read_head(store).epoch
        done = subprocess.run(
            [NEWSFOLD, "rebuild"],
            env=pipeline.env,
            capture_output=True,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000)),
        )
        assert (done.returncode, read_head(store).epoch) == (1, epoch)
    assert all(words in done.stderr for words in ("temporary space", "TMPDIR", "The index is unchanged"))
    assert "Traceback" not in done.stderr
    assert_promise(pipeline, positions + pipeline.produce(map(abridged, articles[:20])))


@pytest.mark.slow
def test_a_shorter_window_is_a_way_out_of_a_full_redis(fragile):
    articles = list(make_articles(3_000, step=DAY / 4_000, sentences=6))
    worker = fragile.start_worker("--batch-size", "100", *SOON_EXPELLED)
    with fragile.redis.client() as client:
        empty = used_memory(client)
        fragile.produce(articles[:-300], partition=0)
        fragile.wait_until_done()
        client.config_set("maxmemory", empty + int(0.8 * (used_memory(client) - empty)))
    fragile.produce([copy := abridged(articles[-301]), *articles[-300:]], partition=0)
    wait_for_log(worker, "is out of memory")
    worker.stop()

    done = fragile.run("rebuild", "--window", "1h")
    assert done.returncode == 0, done.stderr
    fragile.start_worker("--window", "1h", "--batch-size", "100")
    assert by_id(fragile)[copy["id"]]["duplicate_of"] == articles[-301]["id"]


@pytest.mark.slow
def test_a_rebuild_needs_no_more_room_than_the_index_had_though_a_partition_is_quiet(fragile):
    worker = fragile.start_worker()
    with fragile.redis.client() as client, store_of(fragile) as store:
        feed_by_day(fragile, range(28), lambda day: [] if day else make_articles(5, seed=99))
        articles = summarize(store).articles
        client.config_set("maxmemory", int(1.1 * client.info("memory")["used_memory"]))
        worker.signal(signal.SIGSTOP)
        client.flushall()
        [recent] = make_articles(1, seed=26, start=START + 26 * DAY, sentences=6)
        fragile.produce([again := abridged(recent)], partition=2)
        worker.signal(signal.SIGCONT)
        assert by_id(fragile)[again["id"]]["duplicate_of"] == recent["id"]
        assert summarize(store).articles <= 1.1 * articles < 3_000
    assert "out of memory" not in worker.output


@pytest.mark.slow
@pytest.mark.parametrize("source", ["one fixed date", "its last 20 items again"])
def test_memory_follows_the_window_over_28_days_whatever_one_source_does(fragile, source):
    def odd(day):
        if source == "one fixed date":
            return make_articles(8, seed=100 + day, step=timedelta(), sentences=6)
        return list(make_articles(day + 1, seed=100, step=DAY, sentences=6))[-20:]

    fragile.start_worker()
    with store_of(fragile) as store:
        feed_by_day(fragile, range(28), odd)
        assert summarize(store).articles < 7 * 408
        assert fragile.run("rebuild").returncode == 0
        assert 4 * 400 <= summarize(store).articles < 7 * 408


@pytest.mark.parametrize("most_held", [2_000, postings.MOST_HELD])
def test_a_rebuild_finds_candidates_however_often_it_writes_their_buckets(pipeline, most_held, monkeypatch):
    articles = list(make_articles(700, sentences=6))
    pipeline.start_worker()
    pipeline.produce(articles, partition=0)
    pipeline.wait_until_done()
    monkeypatch.setattr(postings, "MOST_HELD", most_held)
    with store_of(pipeline) as store:
        rebuild(Engine(replace(pipeline.settings, batch_size=50), store), lambda: None)

    copies = [{"id": f"copy-{n}", "title": f"[속보] {a['title']}", "body": a["body"]} for n, a in enumerate(articles)]
    pipeline.produce(copies[::7], partition=0)
    pipeline.wait_until_done()
    events = by_id(pipeline)
    assert {events[copy["id"]]["reason"] for copy in copies[::7]} == {"copy"}


@pytest.mark.parametrize(("key", "reads_them"), [("source", False), ("category", True)])
def test_what_has_left_the_window_is_not_read_again_unless_the_key_has_changed(pipeline, key, reads_them, monkeypatch):
    worker = pipeline.start_worker("--key", "source", "--window", "1h")
    for day in range(0, 9, 3):
        pipeline.produce(make_articles(600, seed=day, start=START + day * DAY, sentences=3), partition=0)
    pipeline.wait_until_done()
    worker.stop()
    read = set()
    monkeypatch.setattr("newsfold.index.entry.clean", lambda article: read.add(article.id) or clean(article))
    with store_of(pipeline) as store:
        rebuild(Engine(replace(pipeline.settings, key=key, window="1h"), store), lambda: None)
        feed = Feed(store, key=key, window="1h")
        [old] = make_articles(1, sentences=3)
        assert (old["id"] in read) == reads_them
        again = [old | {"body": old["body"] + "\n조회 12"}, old | {"id": "2", "url": "https://b.example/2"}]
        assert [each.reason for each in feed.add(again)] == ["recrawl", "exact_copy"]
