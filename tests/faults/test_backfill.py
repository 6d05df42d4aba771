"""Old articles in a hurry. The finer rules of time are tested on the engine alone."""

from datetime import UTC, datetime, timedelta

import newsfold
from dev.articles import START, abridged, make_articles
from newsfold.index.inspect import summarize
from newsfold.store.redis import RedisStore
from tests.faults.promise import assert_promise, by_id, wait_for_log


def a_year(count):
    """Each article is copied two days later."""
    originals = list(make_articles(count, start=datetime(2023, 1, 1, tzinfo=UTC), step=timedelta(days=365 / count)))
    copies = [abridged(each) | {"published_at": later(each, days=2, seconds=1)} for each in originals]
    return sorted(originals + copies, key=lambda article: datetime.fromisoformat(article["published_at"]))


def later(article, **delay):
    return (datetime.fromisoformat(article["published_at"]) + timedelta(**delay)).isoformat()


def test_a_years_backfill_gives_the_verdicts_of_live_traffic_and_does_not_pile_up(pipeline):
    articles = a_year(1500)
    positions = pipeline.produce(articles)
    pipeline.start_worker()
    assert_promise(pipeline, positions)
    live = {event.id: event.duplicate_of for event in newsfold.dedupe(articles)}
    assert {name: event["duplicate_of"] for name, event in by_id(pipeline).items()} == live
    assert summarize(RedisStore(pipeline.redis.url, pipeline.name)).articles < 1600


def test_a_source_that_lags_by_a_day_meets_its_whole_window(pipeline):
    days = [list(make_articles(300, seed=day, start=START + timedelta(days=day), sentences=4)) for day in range(9)]
    pipeline.start_worker()
    positions = []
    for day, articles in enumerate(days):
        positions += pipeline.produce(articles)
        pipeline.wait_until_done()
        if day >= 4:  # published yesterday, at the far edge of its original's window
            original = days[day - 4][0]
            positions += pipeline.produce([abridged(original) | {"published_at": later(original, hours=71)}])
    assert_promise(pipeline, positions)


def test_an_archive_and_wrong_dates_beside_live_traffic_harm_no_live_verdict(pipeline):
    live = list(make_articles(100, seed=1, start=datetime.now(UTC)))
    worker = pipeline.start_worker()
    positions = pipeline.produce(live)
    pipeline.wait_until_done()

    wrong = [
        article | {"published_at": date}
        for seed, date in enumerate(["1970-01-01T00:00:00Z", "2099-01-01T00:00:00Z", None], start=2)
        for article in make_articles(100, seed=seed)
    ]
    positions += pipeline.produce([*a_year(700), *wrong])
    pipeline.wait_until_done()
    assert_promise(pipeline, positions + pipeline.produce(map(abridged, live)))
    wait_for_log(worker, "too old to compare")
