"""A worker that has run for long, or has met one article very often, is no larger and no slower."""

from datetime import timedelta

import psutil

from dev.articles import START, abridged, copy_of, make_article, make_articles
from newsfold.index.inspect import summarize
from newsfold.store.redis import RedisStore
from tests.faults.promise import assert_promise, wait_for_members


def test_redis_and_the_worker_level_off_over_ninety_days(make_pipeline, start_redis):
    pipeline = make_pipeline(redis=start_redis())
    worker = psutil.Process(pipeline.start_worker("--batch-size", "100").pid)
    articles = list(make_articles(9_000, start=START, step=timedelta(days=1 / 100), sentences=4))
    stored, resident = [], []
    for month in range(3):
        pipeline.produce(articles[month * 3_000 : (month + 1) * 3_000])
        pipeline.wait_until_done()
        with pipeline.redis.client() as client:
            stored.append(sum(client.hlen(key) for key in client.scan_iter(_type="hash")))
        resident.append(worker.memory_info().rss)
    assert stored[2] < 1.2 * stored[1]  # with no eviction it would be 1.5
    assert resident[2] < 1.2 * resident[1]


def test_a_cluster_of_10_000_takes_no_more_time_for_an_article(pipeline):
    worker = psutil.Process(pipeline.start_worker("--batch-size", "200").pid)
    wait_for_members(pipeline, 1)
    article = make_article(1, sentences=8)
    copies = [article, *(copy_of(article, n) if n % 4 else abridged(article, n, share=0.9) for n in range(1, 10_000))]
    positions, seconds = [], []
    for start in range(0, 10_000, 2_000):
        before = worker.cpu_times().user
        positions += pipeline.produce(copies[start : start + 2_000])
        pipeline.wait_until_done()
        seconds.append(worker.cpu_times().user - before)
    assert min(seconds[-2:]) < 2 * max(seconds[:2])  # with work that grew with the cluster it would be over 2.3
    assert_promise(pipeline, positions)
    assert summarize(RedisStore(pipeline.redis.url, pipeline.name)).largest_cluster == 10_000
