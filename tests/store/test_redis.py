"""Several clients of one Redis."""

from uuid import uuid4

import pytest

from newsfold.errors import Unreachable
from newsfold.store.protocol import Change
from newsfold.store.redis import RedisStore


def put(value):
    return Change(put={"a": {b"x": value}})


def test_of_two_that_began_together_only_the_first_commits(connect):
    first, second = connect(), connect()
    first.begin({})
    second.begin({})
    assert first.commit(put(b"first"))
    assert not second.commit(put(b"second"))
    assert second.begin({"a": [b"x"]}) == {"a": {b"x": b"first"}}
    assert second.commit(put(b"second"))


def test_a_read_tells_that_the_commit_is_doomed(connect):
    first, second = connect(), connect()
    second.begin({})
    first.begin({})
    first.commit(put(b"first"))
    second.read({})
    assert second.disturbed


def test_a_lease_fails_other_commits_until_it_ends(connect):
    holder, early, late = connect(), connect(), connect()
    early.begin({})
    with holder.lease():
        late.begin({})
        assert not early.commit(put(b"early"))
        assert not late.commit(put(b"late"))
    late.begin({})
    assert late.commit(put(b"late"))


def test_a_holder_that_overstays_its_lease_neither_blocks_nor_overwrites(connect):
    frozen, other = connect(), connect()
    with frozen.lease():
        frozen.begin({})
        with other.lease():
            other.begin({})
            assert other.commit(put(b"other"))
        assert not frozen.commit(put(b"frozen"))


def test_a_new_connection_does_not_inherit_the_right_to_commit(start_redis):
    server = start_redis()
    store = RedisStore(server.url, "news")
    store.begin({})
    server.kill()
    server.start()
    with pytest.raises(Unreachable):
        store.read({})
    store.read({})
    assert not store.commit(put(b"stale"))


def test_names_that_begin_alike_share_nothing(redis):
    name = uuid4().hex
    longer = RedisStore(redis.url, f"{name}.2")
    longer.begin({})
    longer.commit(put(b"1"))
    assert RedisStore(redis.url, name).tables() == []
