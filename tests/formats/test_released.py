"""What a released version stored still opens. Never remake one of these files: migrate, and keep a new one too."""

import gzip
from contextlib import closing
from itertools import count
from pathlib import Path
from uuid import uuid4

import pytest
from msgspec import msgpack

from newsfold.engine.migration.convert import upgrade
from newsfold.engine.restore import restore
from newsfold.events import decode_event
from newsfold.index.inspect import summarize
from newsfold.store.protocol import Change
from newsfold.store.redis import RedisStore
from tests.engine.feed import NOW, Feed


@pytest.fixture(params=["0.1.0", "0.2.0"])
def stored(request):
    return msgpack.decode(gzip.decompress(Path(__file__).with_name(f"{request.param}.msgpack.gz").read_bytes()))


def assert_remembered(feed, stored):
    """A replay gets the old events, and a reprint that is no exact copy meets the old fingerprint."""
    events = [decode_event(each) for each in stored["events"]]
    assert feed.add(stored["articles"]) == events
    kept = [
        (article, event)
        for article, event in zip(stored["articles"], events, strict=True)
        if event.verdict == "unique" and len(event.body) > 100
    ]
    assert len(kept) > 10
    for article, event in kept:
        [again] = feed.add([{"title": event.title, "body": f"{event.body} *", "date": article.get("published_at")}])
        assert (again.reason, again.cluster_id) == ("copy", event.event_id)


@pytest.fixture
def open_index(stored, redis, cleanup, monkeypatch):
    """Gives a new client of the stored index each time."""
    monkeypatch.setattr("newsfold.engine.migration.convert._AT_ONCE", 10)
    name = uuid4().hex

    def open_store():
        return cleanup.enter_context(closing(RedisStore(redis.url, name)))

    store = open_store()
    store.begin({})
    assert store.commit(Change(put=stored["index"]))
    return lambda: Feed(open_store())


def test_its_index_opens(stored, open_index):
    feed = open_index()
    upgrade(feed.engine)
    assert_remembered(feed, stored)


@pytest.mark.parametrize("stored", ["0.1.0"], indirect=True)
@pytest.mark.parametrize("step", [0, 5, 8, 12])
def test_a_second_process_takes_up_its_conversion(stored, open_index, step):
    """It finds what the first would leave if it died there. The first then goes on, and must do no harm."""
    first, second, steps = open_index(), open_index(), count()

    def interrupt():
        if next(steps) == step:
            assert upgrade(second.engine)

    upgrade(first.engine, interrupt)
    assert summarize(second.store).articles == len(stored["events"])
    assert_remembered(second, stored)


def test_a_withdrawn_page_of_its_index_stays_withdrawn(stored, open_index):
    feed = open_index()
    upgrade(feed.engine)
    feed.offset = len(stored["articles"])
    pairs = zip(stored["articles"], map(decode_event, stored["events"]), strict=True)
    pages = [article for article, event in pairs if event.verdict == "unique" and event.url]
    assert len(pages) > 10
    assert all(each.event_ids for each in feed.add([{"deleted": True, "url": page["url"]} for page in pages]))
    assert {event.rule for event in feed.add(pages)} == {"withdrawn_text"}


def test_its_events_rebuild_an_index(stored):
    feed = Feed()
    restore(feed.engine, [decode_event(each) for each in stored["events"]], epoch=feed.engine.judge([], now=NOW).epoch)
    assert_remembered(feed, stored)


def test_its_weights_judge_as_they_did(stored, tmp_path):
    (tmp_path / "weights.json").write_text(stored["weights"])
    events = Feed(weights=str(tmp_path / "weights.json")).add(stored["articles"], batch=20)
    then = [decode_event(each) for each in stored["events"]]
    pairs = [(new, old) for new, old in zip(events, then, strict=True) if new.reason != "revision"]
    assert len(pairs) > 50
    assert [new.verdict for new, _ in pairs] == [old.verdict for _, old in pairs]
