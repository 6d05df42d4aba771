"""The window, the stream's time and eviction."""

from datetime import timedelta

import pytest

from dev.articles import START, abridged, copy_of, make_article, make_articles
from newsfold.index.head import Progress, Span
from newsfold.index.inspect import summarize
from newsfold.store.memory import MemoryStore
from newsfold.store.redis import RedisStore
from tests.engine.feed import NOW, Feed, on_day

A = make_article(0, seed=99)


def traffic(day, count=70):
    return list(make_articles(count, seed=int(day), start=START + timedelta(days=day), sentences=3))


@pytest.mark.parametrize(("day", "verdict"), [(2.9, "duplicate"), (-2.9, "duplicate"), (3.1, "unique")])
def test_the_window_reaches_both_ways_and_no_further(day, verdict):
    assert Feed().verdicts(A, on_day(abridged(A), day), batch=1) == ["unique", verdict]


@pytest.mark.parametrize(("day", "verdict"), [(29, "duplicate"), (36, "unique")])
def test_an_exact_copy_is_known_for_30_days_after_its_fingerprint_is_gone(day, verdict):
    feed = Feed()
    [kept] = feed.add([A])
    feed.add(traffic(day))
    assert summarize(feed.store).articles == 70
    [copy] = feed.add([on_day(copy_of(A), day)])
    assert copy.verdict == verdict
    assert (copy.cluster_id == kept.event_id) == (verdict == "duplicate")


@pytest.mark.parametrize("date", ["1970-01-01T00:00:00Z", "2099-01-01T00:00:00Z", None, "A13면 1단"])
def test_wrong_dates_take_the_streams_time_and_evict_nothing(date):
    feed = Feed()
    feed.add([A, *(article | {"published_at": date} for article in traffic(1, 200))], batch=20)
    assert feed.verdicts(abridged(A, 1), abridged(A, 2) | {"published_at": date}) == ["duplicate", "duplicate"]


def test_a_burst_of_believable_wrong_dates_evicts_nothing():
    feed = Feed(MemoryStore(spare=1000))
    feed.add([A, *traffic(300, 200)], batch=20)
    assert feed.verdicts(abridged(A)) == ["duplicate"]


def test_a_source_that_lags_a_day_meets_its_whole_window():
    for hours in range(0, 36, 6):  # wherever the slices' edges fall
        feed, start = Feed(), hours / 24
        feed.add([on_day(A, start), *traffic(start + 3.95)], batch=20)
        assert feed.verdicts(on_day(abridged(A), start + 2.95)) == ["duplicate"]


def test_eviction_waits_for_the_slowest_partition():
    feed = Feed()
    feed.add([A], partition=0)
    feed.add(traffic(60), partition=1)
    assert feed.verdicts(abridged(A), partition=0) == ["duplicate"]


def test_eviction_waits_for_a_partition_that_has_not_been_read_yet():
    feed = Feed()
    feed.add([A])
    arrivals = [feed.arrive(article) for article in traffic(60)]
    feed.engine.judge(arrivals, now=NOW, progress=Progress({"0": Span(None, 72)}, behind=frozenset("1")))
    assert feed.verdicts(abridged(A), partition=1) == ["duplicate"]


def test_an_unpublished_verdict_outlives_eviction():
    feed = Feed()
    feed.add(traffic(0, 1))
    batch, progress = [feed.arrive(A), feed.arrive(abridged(A))], Progress({"0": Span(None, 2)})
    first = feed.engine.judge(batch, now=NOW, progress=progress).events
    for later in (NOW + 600, NOW + 601):  # partition 0 has gone quiet, as its worker is dead
        feed.engine.judge([feed.arrive(each, partition=1) for each in traffic(later % 100 + 60)], now=later)
    assert summarize(feed.store).articles <= 140
    again = feed.engine.judge(batch, now=NOW + 602, progress=progress).events
    for name in ("verdict", "reason", "duplicate_of", "cluster_id", "story_id", "scores"):
        assert [getattr(event, name) for event in again] == [getattr(event, name) for event in first]


def test_nothing_is_admitted_after_a_batch_that_failed_to_be_published():
    def fail():
        raise TimeoutError

    feed = Feed()
    feed.add(traffic(0, 1))
    with pytest.raises(TimeoutError):
        feed.engine.judge([feed.arrive(A)], now=NOW, progress=Progress({"0": Span(None, 1)}, require_published=fail))
    assert feed.verdicts(abridged(A)) == ["unique"]


def test_a_kept_article_replayed_after_its_verdict_is_gone_is_not_its_own_duplicate():
    feed = Feed()
    arrival = feed.arrive(A)
    feed.judge([arrival])
    feed.add(traffic(10))
    assert [event.verdict for event in feed.judge([arrival])] == ["unique"]


def test_a_stream_without_dates_ages_by_the_time_of_receipt():
    feed = Feed()
    undated = {"published_at": None}
    feed.add([A | undated], received=NOW - 10 * 86_400)
    feed.add([article | undated for article in traffic(1)])
    assert summarize(feed.store).articles == 70
    assert feed.verdicts(abridged(A) | undated) == ["unique"]


def test_redis_levels_off_over_ninety_days(start_redis, cleanup):
    server = start_redis()
    feed, client = Feed(RedisStore(server.url, "news")), cleanup.enter_context(server.client())
    fields = []
    for day in range(90):
        feed.add(traffic(day, 40))
        fields.append(sum(client.hlen(f"news:{table}") for table in feed.store.tables()))
    assert max(fields[65:]) < 1.05 * max(fields[40:65])


@pytest.mark.parametrize("kind", ["one old date", "one date ahead", "a month behind", "the same items"])
def test_memory_follows_the_window_whatever_one_source_does(kind):
    feed, articles = Feed(MemoryStore(spare=50)), []
    feed.engine.judge([], now=NOW)
    for day in range(28):
        now = (START + timedelta(days=day + 1)).timestamp()
        for part in range(2):
            date = {"one old date": -400, "one date ahead": 200, "a month behind": day - 30}.get(kind, 0)
            odd = make_articles(4, seed=1000 + (kind != "the same items") * (2 * day + part), sentences=2)
            arrivals = [feed.arrive(each, received=now) for each in traffic(day, 40)[part::2]]
            arrivals += [feed.arrive(on_day(each, date), partition=1, received=now) for each in odd]
            feed.engine.judge(arrivals, now=now, progress=Progress({"0": Span(None, 0), "1": Span(None, 0)}))
        articles.append(summarize(feed.store).articles)
    assert max(articles[10:]) < 7 * 48


def test_a_full_redis_still_evicts_what_is_due(start_redis, cleanup):
    server = start_redis()
    feed, client = Feed(RedisStore(server.url, "news", spare=0)), cleanup.enter_context(server.client())
    feed.add(traffic(0, 1500))
    client.config_set("maxmemory", client.info("memory")["used_memory"] - 500_000)
    feed.add(traffic(10, 40))
    assert summarize(feed.store).articles == 40
