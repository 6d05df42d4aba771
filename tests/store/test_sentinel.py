"""Real Sentinels, and real failovers."""

from contextlib import suppress

import pytest

from dev.process import free_port
from dev.redis_sentinel import SERVICE
from dev.waiting import wait_until
from newsfold.errors import NewsfoldError, Unreachable
from tests.store.writing import everywhere, read_all, write


@pytest.mark.parametrize("planned", [False, True])
def test_the_store_follows_a_failover(start_redis, start_sentinel, open_store, planned):
    primary, replica = start_redis(password="p@ss"), start_redis(password="p@ss")
    replica.ask("REPLICAOF", "127.0.0.1", primary.port)
    wait_until(lambda: replica.has_all_of(primary))
    sentinel = start_sentinel(primary)
    url = f"redis+sentinel://:p%40ss@127.0.0.1:{free_port()},{sentinel.address}/{SERVICE}/2"
    store = open_store(url)
    write(store, put=everywhere(b"1"))
    wait_until(lambda: replica.has_all_of(primary) and sentinel.knows_a_replica())
    if planned:
        sentinel.ask("SENTINEL", "FAILOVER", SERVICE)
    else:
        primary.kill()

    def reaches_the_replica():
        with suppress(Unreachable):
            assert read_all(store) == everywhere(b"1")
            return "cmdstat_hmget" in replica.info("commandstats")

    wait_until(reaches_the_replica, "the failover")
    if planned:
        assert primary.info("replication")["role"] == "master", "the store waited until the old primary was demoted"
    write(store, put=everywhere(b"2"))
    assert list(replica.info("keyspace")) == ["db2"]
    assert read_all(open_store(url)) == everywhere(b"2")


def test_work_goes_on_while_the_sentinels_are_down(start_redis, start_sentinel, open_store, monkeypatch):
    monkeypatch.setattr("newsfold.store.sentinel._ASK_SECONDS", 0)
    sentinel = start_sentinel(start_redis())
    store = open_store(f"redis+sentinel://{sentinel.address}/{SERVICE}")
    store.ping()
    sentinel.kill()
    write(store, put=everywhere(b"1"))
    store.close()
    with pytest.raises(Unreachable, match=f"Sentinel at {sentinel.address}"):
        store.ping()


def test_sentinel_may_share_the_password_or_have_its_own(start_redis, start_sentinel, open_store):
    primary = start_redis(password="s3cret")
    same, own = start_sentinel(primary, password="s3cret"), start_sentinel(primary, password="s3cret-2")
    open_store(f"redis+sentinel://:s3cret@{same.address}/{SERVICE}").ping()
    open_store(f"redis+sentinel://:s3cret@{own.address}/{SERVICE}?sentinel_password=s3cret-2").ping()
    for url, cause in {
        f":s3cret@{own.address}/{SERVICE}": "Sentinel at .* refused .*sentinel_password",
        f":s3cret-2@{own.address}/{SERVICE}": f"Redis at {primary.address} refused",
        f":s3cret@{same.address}/other": "knows no service called other",
    }.items():
        with pytest.raises(NewsfoldError, match=cause) as refusal:
            open_store(f"redis+sentinel://{url}").ping()
        assert "s3cret" not in str(refusal.value)


def test_tls_covers_sentinel_and_the_primary(start_redis, start_sentinel, open_store, tls):
    port = free_port()
    primary = start_redis(config=tls | {"tls-port": str(free_port())})
    start_sentinel(primary, config=tls | {"tls-port": str(port)})
    url = f"rediss+sentinel://127.0.0.1:{port}/{SERVICE}"
    write(open_store(f"{url}?ssl_ca_certs={tls['tls-cert-file']}"), put=everywhere(b"1"))
    assert primary.ask("DBSIZE") == 3
    with pytest.raises(Unreachable, match="certificate verify failed"):
        open_store(url).ping()


def test_sentinels_user_needs_only_the_documented_permission(start_redis, start_sentinel, open_store):
    sentinel = start_sentinel(start_redis())
    url = f"redis+sentinel://{sentinel.address}/{SERVICE}?sentinel_username=me&sentinel_password=s3cret"
    sentinel.ask("ACL", "SETUSER", "me", "on", ">s3cret")
    with pytest.raises(NewsfoldError, match="no permission for SENTINEL GET-MASTER-ADDR-BY-NAME"):
        open_store(url).ping()
    sentinel.ask("ACL", "SETUSER", "me", "+sentinel|get-master-addr-by-name")
    open_store(url).ping()
