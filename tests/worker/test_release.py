"""`release`, `withdraw` and the look-up under them, beside a running worker."""

import time
from contextlib import closing

import pytest

from dev.articles import abridged, copy_of, make_articles
from dev.waiting import wait_until
from newsfold.errors import NewsfoldError
from newsfold.kafka.viewer import Viewer
from newsfold.store.redis import RedisStore
from newsfold.worker.editor import Unanswered, release, withdraw
from newsfold.worker.lookup import find_events
from tests.faults import faulty_worker
from tests.faults.promise import SOON_EXPELLED, by_id


@pytest.fixture
def store(pipeline):
    with closing(RedisStore(pipeline.settings.redis, pipeline.name)) as store:
        yield store


@pytest.fixture
def records_read(monkeypatch):
    read, real = [], Viewer.read
    monkeypatch.setattr(Viewer, "read", lambda *given: (read.append(each) or each for each in real(*given)))
    return read


def test_release_happens_once_and_reads_only_what_the_index_points_at(pipeline, store, records_read, monkeypatch):
    monkeypatch.setattr("newsfold.worker.lookup.CLOCK_SECONDS", 0)
    first, second, *others = make_articles(200)
    dropped, cut_short = copy_of(first), copy_of(second)
    worker = pipeline.start_worker()
    pipeline.produce([*others, *map(copy_of, others)])
    pipeline.wait_until_done()
    time.sleep(1)  # the index knows an event's time to the second
    pipeline.produce([first, second, dropped, cut_short, *map(abridged, others)], partition=0)
    before = by_id(pipeline)

    with closing(Viewer(pipeline.settings)) as viewer:
        [found] = find_events(viewer, store, pipeline.settings, dropped["url"] + "?utm_source=x")
    assert found.event.body == dropped["body"]
    released = release(pipeline.settings, store, dropped["id"])
    assert (released.is_new, released.event.body) == (True, dropped["body"])
    assert len(records_read) < 10

    worker.stop()
    with pytest.raises(Unanswered):
        release(pipeline.settings, store, cut_short["id"], wait=0)
    assert faulty_worker.start(pipeline, "after_redis_write:kill", *SOON_EXPELLED).wait() != 0
    pipeline.start_worker()
    names = [before[cut_short["id"]]["event_id"], dropped["id"], first["id"]]
    assert [release(pipeline.settings, store, name).is_new for name in names] == [False] * 3
    assert sorted(event["id"] for event in pipeline.events(pipeline.topics.related)) == [dropped["id"], cut_short["id"]]
    stories = {s["story_id"]: s for s in sorted(pipeline.events(pipeline.topics.stories), key=lambda s: s["version"])}
    for article in (first, second):
        story = stories[before[article["id"]]["story_id"]]
        assert (story["article_count"], story["cluster_count"]) == (2, 2)


def test_withdraw_names_one_page_and_waits_for_its_event(pipeline, store):
    article, one, other, bare = make_articles(4)
    copy, bare = abridged(article), {"title": bare["title"], "body": bare["body"]}
    with pytest.raises(Unanswered, match="no worker answered"):
        withdraw(pipeline.settings, store, "https://news.example/early", wait=0)
    worker = pipeline.start_worker("--field", "url=link")
    sent = [article, copy, one | {"id": "7"}, other | {"id": "7"}, bare]
    pipeline.produce([each | {"link": each.get("url")} for each in sent], partition=0)
    events = by_id(pipeline)

    done = pipeline.run("withdraw", article["id"])
    assert f"{article['id']!r} is withdrawn, with 1 version," in done.stdout
    assert f"{copy['id']!r} can take its place" in done.stdout
    with pytest.raises(NewsfoldError, match=f"2 pages have the id or URL '7'.* {one['url']}, {other['url']}"):
        withdraw(pipeline.settings, store, "7")
    with pytest.raises(NewsfoldError, match="has the id 'nothing'"):
        withdraw(pipeline.settings, store, "nothing")
    assert withdraw(pipeline.settings, store, "https://news.example/typo").event_ids == []
    [nameless] = [event for event in events.values() if not event["url"]]
    assert withdraw(pipeline.settings, store, nameless["id"]).event_ids == [nameless["event_id"]]

    assert withdraw(pipeline.settings, store, copy["url"]).event_ids == [events[copy["id"]]["event_id"]]
    with pytest.raises(NewsfoldError, match="was withdrawn"):
        release(pipeline.settings, store, copy["id"])

    # A withdrawal that gets in before a release wins, though the release was asked for while the page still stood.
    pipeline.produce([(late := copy_of(one)) | {"link": late["url"]}])
    pipeline.wait_until_done()
    worker.stop()
    for correction in (withdraw, release):
        with pytest.raises(Unanswered):
            correction(pipeline.settings, store, late["url"], wait=0)
    pipeline.start_worker()
    pipeline.wait_until_done()
    assert [each["outcome"] for each in pipeline.events(pipeline.settings.corrected)[-2:]] == ["done", "refused"]
    assert not pipeline.events(pipeline.topics.related)


def test_release_tells_apart_the_outlets_that_share_an_id(pipeline, store):
    [article] = make_articles(1)
    kept, second, third = (each | {"id": "7"} for each in (article, copy_of(article, 1), copy_of(article, 2)))
    pipeline.start_worker()
    pipeline.produce([kept, second, third], partition=0)
    pipeline.wait_until_done()
    ids = [event["event_id"] for event in pipeline.events(pipeline.topics.duplicate)]
    with pytest.raises(NewsfoldError, match=f"2 different dropped articles .* Name one of {ids[0]}, {ids[1]}"):
        release(pipeline.settings, store, "7")

    releases = [release(pipeline.settings, store, name) for name in (ids[0], "7", "7")]
    assert [each.is_new for each in releases] == [True, True, False]
    assert [each.event.url for each in releases[:2]] == [second["url"], third["url"]]

    pipeline.produce([second], partition=0)  # its re-crawl repeats the released article, and not the one that hid it
    recrawl = wait_until(lambda: pipeline.events(pipeline.topics.duplicate)[2:])[0]
    assert (recrawl["reason"], recrawl["cluster_id"]) == ("recrawl", releases[0].event.event_id)
    assert not release(pipeline.settings, store, recrawl["event_id"]).is_new

    other, [rewritten] = copy_of(article, 3), make_articles(1, seed=1)
    pipeline.produce([other, other | {"title": rewritten["title"], "body": rewritten["body"]}], partition=0)
    pipeline.wait_until_done()
    assert {each["verdict"] for each in pipeline.events() if each["id"] == other["id"]} == {"unique", "duplicate"}
    latest = release(pipeline.settings, store, other["id"])  # readers have a later text than the dropped one
    assert (latest.is_new, latest.event.title) == (False, rewritten["title"])
