"""Another worker commits while a batch is under way."""

from contextlib import closing
from uuid import uuid4

from dev.articles import abridged, make_articles
from newsfold.store.redis import RedisStore
from tests.engine.feed import Feed


def test_buckets_may_hold_articles_that_came_after_the_head_was_read(redis, cleanup, monkeypatch):
    name = uuid4().hex
    slow, quick = (Feed(cleanup.enter_context(closing(RedisStore(redis.url, name)))) for _ in range(2))
    first, *others = make_articles(300, sentences=6)
    quick.add([first], partition=1)
    fingerprint = slow.engine.scorer.fingerprint

    def overtaken(scorer, texts, counts):
        monkeypatch.undo()
        quick.add(others, partition=1)
        return fingerprint(texts, counts)

    monkeypatch.setattr(type(slow.engine.scorer), "fingerprint", overtaken)
    events = slow.add([abridged(each) for each in others[-3:]])
    assert [event.duplicate_of for event in events] == [each["id"] for each in others[-3:]]
