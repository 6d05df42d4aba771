"""Real ACL users, and servers with commands turned off."""

import re

import pytest

from dev import ROOT
from newsfold.errors import NewsfoldError, Unreachable
from newsfold.store.protocol import Change, StoreFull
from newsfold.store.redis import RedisStore
from tests.store.writing import FIELDS, everywhere, fill, read_all, write


def documented_rules(cluster):
    page = (ROOT / "docs/redis.md").read_text(encoding="utf-8")
    everyone, for_a_cluster = re.findall(r"^ACL SETUSER newsfold (?:on >PASSWORD )?(.*)", page, re.MULTILINE)
    return everyone.split() + (for_a_cluster.split() if cluster else [])


@pytest.fixture
def store_with(servers):
    def make(*rules):
        for server in servers:
            server.ask("ACL", "SETUSER", "newsfold", "reset", "on", ">s3cret", *rules)
        return RedisStore(f"redis://newsfold:s3cret@{servers[0].address}", "news")

    return make


def use_everything(store):
    store.refuse_eviction()
    store.require_writable()
    store.ping()
    with store.lease():
        write(store, put=everywhere(b"1") | {"b": {b"x": b"1"}})
    write(store, drop=["b"], put={"a": {FIELDS[0]: b""}})
    assert len(list(store.scan("a"))) == len(FIELDS) - 1
    store.drop(store.tables())
    assert read_all(store) == {"a": {}, "head": {}}


def test_the_documented_acl_is_enough(servers, store_with):
    store = store_with(*documented_rules(cluster=len(servers) > 1))
    use_everything(store)
    assert store.memory()[0] > 0
    fill(servers[0])
    write(store, put={"head": {b"head": b"1"}})


def test_without_info_or_config_the_memory_is_unknown(store_with, caplog):
    store = store_with("~*", "+@all", "-@dangerous", "+cluster|slots")  # Redis 6 counts all of CLUSTER as dangerous
    use_everything(store)
    store.refuse_eviction()
    assert store.memory() is None
    assert caplog.text.count("does not tell its maxmemory-policy") == 1


@pytest.mark.parametrize("how", ["forbidden", "turned off"])
def test_one_redis_needs_no_scripting_even_to_make_room(start_redis, how):
    if how == "forbidden":
        server = start_redis()
        server.ask("ACL", "SETUSER", "default", "-@scripting", "-info")
    else:
        server = start_redis(config={"rename-command eval": "", "rename-command info": ""})
    store = RedisStore(server.url, "news")
    use_everything(store)
    write(store, put=everywhere(b"1"))
    fill(server)
    with pytest.raises(StoreFull):
        write(store, drop=["a"])
    with store.lease():
        store.drop(["a"])
    assert store.tables() == ["head"]


def test_a_missing_permission_is_named_and_nothing_is_written(servers, store_with):
    cluster = len(servers) > 1
    lacks = {"-eval": "EVAL", "-cluster": "CLUSTER SLOTS"} if cluster else {"-multi": "MULTI", "-hset": "HSET"}
    for rule, named in (lacks | {"-hmget": "HMGET", "resetkeys": "MGET .*key"}).items():
        store = store_with("~*", "+@all", rule)
        with pytest.raises(NewsfoldError, match=f"no permission for {named}") as refusal:
            read_all(store)
            store.commit(Change(put=everywhere(b"1")))
        assert not isinstance(refusal.value, Unreachable)
        assert "password" not in str(refusal.value)
        assert not any(server.ask("DBSIZE") for server in servers)


def test_a_wrong_password_is_called_that(servers, store_with):
    store_with("~*", "+@all")
    with pytest.raises(NewsfoldError, match="refused the user or the password"):
        RedisStore(f"redis://newsfold:wrong@{servers[0].address}", "news").ping()


def test_a_redis_that_takes_no_writes_is_noticed_by_whoever_may_write(servers, store_with):
    working, asking = RedisStore(servers[0].url, "news"), RedisStore(servers[0].url, "news")
    working.begin({})
    asking.require_writable()
    assert working.commit(Change(put=everywhere(b"1")))
    fill(servers[-1])
    with pytest.raises(StoreFull):
        asking.require_writable()
    store_with("~*", "+@all", "-@write").require_writable()
