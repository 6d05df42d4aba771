"""A real Redis Cluster, whose writers die and whose nodes fail, lose data and trade slots."""

import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from zlib import crc32

import pytest

from dev.process import free_port
from dev.waiting import wait_until
from newsfold.errors import NewsfoldError, Unreachable
from newsfold.store.cluster import SHARDS
from newsfold.store.node import Node
from newsfold.store.protocol import Change
from newsfold.store.router import Router
from tests.store.writing import FIELDS, die_between_shards, everywhere, fill, read_all, write

EMPTY = {"a": {}, "head": {}}


def keys_of(node):
    return node.ask("KEYS", "*")


def test_counters_are_spread_evenly_under_the_name_and_no_journal_is_left(cluster, open_store):
    write(open_store(cluster.url), put={"a": {number.to_bytes(4): b"1" for number in range(3000)}})
    for node in cluster.nodes:
        assert 900 < sum(node.ask("HLEN", key) for key in keys_of(node) if key.endswith(b":a")) < 1100
        assert all(key.startswith(b"news-") and b"journal" not in key for key in keys_of(node))


@pytest.mark.parametrize("shards", [0, 1, SHARDS - 1, SHARDS])
def test_a_writer_that_dies_between_shards_loses_nothing(cluster, open_store, monkeypatch, shards):
    def die():
        raise SystemExit

    writer, reader = open_store(cluster.url), open_store(cluster.nodes[1].url)
    write(writer, put=everywhere(b"1") | {"old": {b"x": b"1"}})
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Router, "run", die_between_shards(shards, die))
        write(writer, drop=["old"], put=everywhere(b"2"))
    for node in cluster.nodes:  # what was committed must be finished, with room or without
        fill(node)
    assert read_all(reader) == everywhere(b"2")
    assert sorted(reader.tables()) == ["a", "head"]
    assert reader.commit(Change(put={"head": {b"head": b"3"}}))


def test_a_writer_that_wakes_between_shards_undoes_no_later_commit(cluster, open_store, monkeypatch):
    def sleep_through_a_commit():
        monkeypatch.undo()
        write(other, put=everywhere(b"2"))

    frozen, other = open_store(cluster.url), open_store(cluster.url)
    monkeypatch.setattr(Router, "run", die_between_shards(5, sleep_through_a_commit))
    write(frozen, put=everywhere(b"1"))
    assert read_all(other) == everywhere(b"2")


@pytest.mark.parametrize("number", [0, 2], ids=["with the commit point", "without it"])
@pytest.mark.parametrize("loss", ["wiped", "rolled back"])
def test_a_node_that_loses_data_empties_the_store(cluster, open_store, number, loss):
    node, store, working = cluster.nodes[number], open_store(cluster.url), open_store(cluster.url)
    write(store, put=everywhere(b"1"))
    backup = {key: node.ask("DUMP", key) for key in keys_of(node) if loss == "rolled back"}
    write(store, put=everywhere(b"2"))
    store.begin({})
    working.begin({})
    node.ask("FLUSHALL")
    for key, value in backup.items():
        node.ask("RESTORE", key, 0, value)

    assert not store.commit(Change(put=everywhere(b"3")))
    assert working.read({"head": [b"head"]}) == {"head": {}}
    assert working.disturbed
    assert (read_all(store), store.tables(), list(store.scan("a"))) == (EMPTY, [], [])
    assert store.commit(Change(put={"head": {b"head": b"new"}}))
    assert read_all(working) == {"a": {}, "head": {b"head": b"new"}}
    assert not any(key.endswith(b":a") for each in cluster.nodes for key in keys_of(each))


def test_slots_move_under_load(start_cluster, open_store):
    cluster = start_cluster(password="s3cret")
    store, finished = open_store(cluster.url), threading.Event()
    write(store, put=everywhere(b"0") | {"still": dict.fromkeys(FIELDS, b"1")})

    def count():
        number = 0
        while not finished.is_set():
            assert read_all(store) == everywhere(b"%d" % number)
            number += 1
            assert store.commit(Change(put=everywhere(b"%d" % number)))
            assert dict(store.scan("still")) == dict.fromkeys(FIELDS, b"1")
        return number

    with ThreadPoolExecutor(1) as pool:
        counting = pool.submit(count)
        try:
            for slot in cluster.used_slots():
                before = store.round_trips
                cluster.move_slot(slot, cluster.nodes[cluster.nodes.index(cluster.owner(slot)) - 1])
                wait_until(lambda before=before: counting.done() or store.round_trips > before + 30)
        finally:
            finished.set()
    assert read_all(open_store(cluster.url)) == everywhere(b"%d" % counting.result())


def test_a_replica_takes_over_from_the_node_in_the_url(start_cluster, open_store):
    cluster = start_cluster(replicas=True)
    first = cluster.nodes[0]
    store = open_store(first.url)
    write(store, put=everywhere(b"1"))
    replica = cluster.replica_of(first)
    first.kill()

    def read():
        with suppress(Unreachable):
            return read_all(store)

    assert wait_until(read, "the failover") == everywhere(b"1")
    assert store.commit(Change(put=everywhere(b"2")))
    assert replica in cluster.primaries()
    assert read_all(open_store(f"redis://{first.address},{cluster.nodes[4].address}")) == everywhere(b"2")


def large_change(value):
    """For one shard, it has more fields and more tables than a command may name."""
    fields = (field for number in range(150_000) if crc32(field := number.to_bytes(4)) % SHARDS == 0)
    return {"drop": ["a", *map(str, range(1400))], "put": {"a": dict.fromkeys(fields, value)}}


def test_no_command_has_more_arguments_than_elasticache_serverless_takes(cluster, open_store, monkeypatch):
    sizes, send = [], Node.send
    monkeypatch.setattr(Node, "send", lambda node, commands: (sizes.extend(map(len, commands)), send(node, commands)))
    store, change = open_store(cluster.url), large_change(b"1")
    write(store, **change)
    assert store.begin({"a": list(change["put"]["a"])}) == change["put"]
    assert len(change["put"]["a"]) > 3_999 >= max(sizes)


@pytest.mark.parametrize("wakes", [False, True])
def test_a_large_write_that_stops_within_a_shard_is_applied_once(cluster, open_store, monkeypatch, wakes):
    writer, reader, change, run = open_store(cluster.url), open_store(cluster.url), large_change(b"1"), Router.run
    wanted = {"a": list(change["put"]["a"])}

    def stop_before_the_last_step(router, groups):
        if len(groups) < SHARDS or groups[0][0][0] != "EVAL":
            return run(router, groups)
        monkeypatch.undo()
        assert len(groups[0]) > 2
        run(router, {0: groups[0][:-1]})
        if wakes:  # another client has sent the first step again, which drops the table
            run(router, {0: groups[0][:1]})
            return run(router, groups | {0: groups[0][-1:]})
        raise SystemExit

    monkeypatch.setattr(Router, "run", stop_before_the_last_step)
    with suppress(SystemExit):
        write(writer, **change)
    assert reader.begin(wanted) == change["put"]


@pytest.mark.parametrize("certified", ["DNS:localhost", "IP:127.0.0.1", "DNS:other.example"])
def test_a_tls_node_is_certified_for_its_announced_address_or_the_urls_host(
    start_redis, open_store, tmp_path, certified
):
    def start(name, names):
        key, port, bus = tmp_path / f"{name}.pem", str(free_port()), str(free_port())
        command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", "-", "-subj", f"/CN={name}"]
        key.write_bytes(subprocess.run([*command, "-addext", f"subjectAltName={names}"], capture_output=True).stdout)
        with trusted.open("ab") as file:
            file.write(key.read_bytes())
        tls = {"tls-port": port, "tls-cert-file": str(key), "tls-key-file": str(key), "tls-auth-clients": "no"}
        announce = {"cluster-announce-ip": "127.0.0.1", "cluster-announce-port": port, "cluster-announce-bus-port": bus}
        return start_redis(config=tls | announce | {"cluster-enabled": "yes", "cluster-port": bus})

    trusted = tmp_path / "trusted.pem"
    in_url, with_slots = start("first", "DNS:localhost"), start("second", certified)
    with_slots.ask("CLUSTER", "ADDSLOTS", *range(16_384))
    in_url.ask("CLUSTER", "MEET", "127.0.0.1", with_slots.port, with_slots.config["cluster-port"])
    wait_until(lambda: all(b"cluster_state:ok" in node.ask("CLUSTER", "INFO") for node in (in_url, with_slots)))
    store = open_store(f"rediss://localhost:{in_url.config['tls-port']}?ssl_ca_certs={trusted}")
    if certified == "DNS:other.example":
        with pytest.raises(Unreachable, match="mismatch"):
            store.ping()
    else:
        write(store, put=everywhere(b"1"))
        assert read_all(store) == everywhere(b"1")


def test_a_database_number_is_refused(cluster, open_store):
    with pytest.raises(NewsfoldError, match="has no database 3"):
        open_store(f"{cluster.url}/3").ping()
