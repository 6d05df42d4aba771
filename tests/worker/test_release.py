"""`release`, `withdraw` and the look-up under them, beside a running worker."""

import time
from contextlib import closing

import pytest

from dev.articles import abridged, copy_of, make_articles
from newsfold.engine.batch import Engine
from newsfold.engine.restore import restore
from newsfold.errors import NewsfoldError
from newsfold.kafka.viewer import Viewer
from newsfold.store.redis import RedisStore
from newsfold.worker import release as releasing
from newsfold.worker.lookup import find_events
from newsfold.worker.release import release
from newsfold.worker.withdraw import Unanswered, withdraw
from tests.faults.promise import by_id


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
    pipeline.start_worker()
    pipeline.produce([*others, *map(copy_of, others)])
    pipeline.wait_until_done()
    time.sleep(1)  # the index knows an event's time to the second
    pipeline.produce([first, second, dropped, cut_short, *map(abridged, others)], partition=0)
    before = by_id(pipeline)
    engine = Engine(pipeline.settings, store)

    with closing(Viewer(pipeline.settings)) as viewer:
        [found] = find_events(viewer, store, pipeline.settings, dropped["url"] + "?utm_source=x")
    assert found.event.body == dropped["body"]
    assert release(engine, [dropped["id"]])[0].is_new
    assert len(records_read) < 10

    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(releasing, "restore", lambda *_, **__: 1 / 0)
        release(engine, [cut_short["id"]])
    names = [before[cut_short["id"]]["event_id"], dropped["id"], first["id"]]
    assert [each.is_new for each in release(engine, names)] == [False] * 3
    assert sorted(event["id"] for event in pipeline.events(pipeline.topics.related)) == [dropped["id"], cut_short["id"]]
    stories = {s["story_id"]: s for s in sorted(pipeline.events(pipeline.topics.stories), key=lambda s: s["version"])}
    for article in (first, second):
        story = stories[before[article["id"]]["story_id"]]
        assert (story["article_count"], story["cluster_count"]) == (2, 2)


def test_withdraw_names_one_page_and_waits_for_its_event(pipeline, store, monkeypatch):
    article, one, other, bare = make_articles(4)
    copy, bare = abridged(article), {"title": bare["title"], "body": bare["body"]}
    with pytest.raises(Unanswered, match="no worker answered"):
        withdraw(pipeline.settings, store, "https://news.example/early", wait=0)
    pipeline.start_worker("--field", "url=link")
    sent = [article, copy, one | {"id": "7"}, other | {"id": "7"}, bare]
    pipeline.produce([each | {"link": each.get("url")} for each in sent], partition=0)
    events = by_id(pipeline)

    done = pipeline.run("withdraw", article["id"])
    assert f"{article['id']!r} is withdrawn, with 1 version," in done.stdout
    assert f"{copy['id']!r} can take its place" in done.stdout
    with pytest.raises(NewsfoldError, match=f"2 pages have the id '7'.* {one['url']}, {other['url']}"):
        withdraw(pipeline.settings, store, "7")
    with pytest.raises(NewsfoldError, match="has the id 'nothing'"):
        withdraw(pipeline.settings, store, "nothing")
    assert withdraw(pipeline.settings, store, "https://news.example/typo").event_ids == []
    [nameless] = [event for event in events.values() if not event["url"]]
    assert withdraw(pipeline.settings, store, nameless["id"]).event_ids == [nameless["event_id"]]

    assert withdraw(pipeline.settings, store, copy["url"]).event_ids == [events[copy["id"]]["event_id"]]
    with pytest.raises(NewsfoldError, match="was withdrawn"):
        release(Engine(pipeline.settings, store), [copy["id"]])

    def withdraw_first(*arguments, **options):
        withdraw(pipeline.settings, store, late["url"])
        return restore(*arguments, **options)

    pipeline.produce([(late := copy_of(one)) | {"link": late["url"]}])
    pipeline.wait_until_done()
    monkeypatch.setattr(releasing, "restore", withdraw_first)
    [(released, _)] = release(Engine(pipeline.settings, store), [late["id"]])
    pipeline.wait_until_done()
    assert any(released.event_id in each["event_ids"] for each in pipeline.events(pipeline.topics.withdrawn))
