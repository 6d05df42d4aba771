"""Several clients of one store, on one Redis and on a cluster."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from newsfold.errors import NewsfoldError, Unreachable
from newsfold.store.protocol import Change, StoreFull
from newsfold.store.redis import RedisStore
from tests.store.writing import FIELDS, everywhere, fill, read_all, write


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


@pytest.mark.parametrize("reads_on", [False, True])
def test_a_stream_that_is_left_unread_lets_no_late_commit_through(connect, reads_on):
    first, second = connect(), connect()
    second.begin({})
    second.stream({"a": [b"x"]})
    if reads_on:
        second.read({})
    first.begin({})
    assert first.commit(put(b"first"))
    assert not second.commit(put(b"second"))
    assert first.read({"a": [b"x"]}) == {"a": {b"x": b"first"}}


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


def test_names_that_begin_alike_share_nothing(servers):
    write(RedisStore(servers[0].url, "news.2"), put=everywhere(b"1"))
    assert RedisStore(servers[0].url, "news").tables() == []


def test_clients_that_count_together_lose_no_count_and_see_no_half_commit(connect):
    def add_one(store):
        found = read_all(store)
        seen = {found["a"].get(field, b"0") for field in FIELDS}
        committed = store.commit(Change(put=everywhere(b"%d" % (int(min(seen)) + 1))))
        assert len(seen) == 1 or not committed
        return committed

    def count(store):
        for _ in range(20):
            done = add_one(store)
            while not done:
                with store.lease():
                    done = add_one(store)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count, [connect() for _ in range(4)]))
    assert read_all(connect()) == everywhere(b"80")


@pytest.mark.parametrize("full", [False, True])
def test_drop_fails_the_commits_that_began_before_it(connect, servers, full):
    first, second = connect(), connect()
    write(first, put=everywhere(b"1"))
    first.begin({})
    second.begin({})
    if full:
        fill(servers[0])
    first.drop(["a", "head"])
    assert not second.commit(Change(put={"head": {b"head": b"stale"}}))
    assert not first.commit(Change(put={"head": {b"head": b"stale"}}))
    assert first.tables() == []


@pytest.mark.parametrize("policy", ["noeviction", "volatile-lru"])
def test_a_full_redis_refuses_only_commits_that_need_room(connect, servers, policy):
    store, other = connect(), connect()
    write(store, put=everywhere(b"1") | {"old": {b"x": b"1"}})
    for server in servers:
        server.ask("CONFIG", "SET", "maxmemory-policy", policy)
    fill(servers[0])
    with store.lease():
        assert read_all(store) == everywhere(b"1")
        with pytest.raises(StoreFull, match="out of memory"):
            store.commit(Change(drop=["old"], put=everywhere(b"2")))
        assert read_all(store) == everywhere(b"1")
        assert sorted(store.tables()) == ["a", "head", "old"]
        other.begin({})
        write(store, drop=["old"], put={"head": {b"head": b"3"}, "a": dict.fromkeys(FIELDS, b"")})
    assert not other.commit(Change(put={"head": {b"head": b"stale"}}))
    assert store.tables() == ["head"]
    assert read_all(other) == {"a": {}, "head": {b"head": b"3"}}


def test_one_full_node_refuses_the_whole_commit_until_drop_makes_room(connect, servers):
    store = connect()
    write(store, put={"old": {number.to_bytes(4): bytes(500) for number in range(30_000)}})
    servers[-1].ask("CONFIG", "SET", "lazyfree-lazy-user-del", "yes")
    servers[-1].ask("CONFIG", "SET", "maxmemory", 4 << 20)
    used, limit = store.memory()
    assert used > limit > 0
    with pytest.raises(StoreFull):
        write(store, put=everywhere(b"1"))
    assert store.tables() == ["old"]
    store.drop(["old"])
    write(store, put=everywhere(b"1"))


def test_an_evicted_lease_lets_only_one_of_two_commit(connect, servers):
    holder, other = connect(), connect()
    write(holder, put=everywhere(b"1"))
    servers[0].ask("CONFIG", "SET", "maxmemory-policy", "volatile-lru")
    holder.refuse_eviction()
    with holder.lease():
        holder.begin({})
        evicted = servers[0].info("stats")["evicted_keys"]
        fill(servers[0])
        servers[0].ask("CONFIG", "SET", "maxmemory", 0)
        assert servers[0].info("stats")["evicted_keys"] == evicted + 1
        assert read_all(other) == everywhere(b"1")
        assert other.commit(put(b"other"))
        assert not holder.commit(put(b"holder"))


def test_a_policy_that_evicts_tables_is_refused_on_any_node(connect, servers):
    servers[0].ask("CONFIG", "SET", "maxmemory-policy", "allkeys-lru")
    with pytest.raises(NewsfoldError, match=f"{servers[0].address} has maxmemory-policy allkeys-lru"):
        connect().refuse_eviction()
