"""What the engine relies on, in memory and on Redis alike."""

import pytest

from newsfold.store.memory import MemoryStore
from newsfold.store.protocol import Change


@pytest.fixture(params=["memory", "redis"])
def store(request):
    return MemoryStore() if request.param == "memory" else request.getfixturevalue("connect")()


def write(store, **change):
    store.begin({})
    assert store.commit(Change(**change))


def test_a_read_gives_every_table_and_only_the_fields_that_exist(store):
    write(store, put={"a": {b"\x00\xff": b"\r\n", b"empty": b""}})
    found = store.read({"a": [b"\x00\xff", b"empty", b"missing"], "b": [b"x"], "c": []})
    assert found == {"a": {b"\x00\xff": b"\r\n", b"empty": b""}, "b": {}, "c": {}}


def test_a_put_leaves_other_fields_alone(store):
    write(store, put={"a": {b"x": b"1", b"y": b"1"}})
    write(store, put={"a": {b"x": b"2"}})
    assert store.begin({"a": [b"x", b"y"]}) == {"a": {b"x": b"2", b"y": b"1"}}


def test_tables_are_dropped_before_fields_are_put(store):
    write(store, put={"a": {b"x": b"1"}, "b": {b"x": b"1"}, "c": {}})
    write(store, drop=["a", "b", "never"], put={"a": {b"y": b"2"}})
    assert store.read({"a": [b"x", b"y"]}) == {"a": {b"y": b"2"}}
    assert store.tables() == ["a"]


def test_one_change_may_be_large(store):
    fields = {number.to_bytes(4): b"v" for number in range(50_000)}
    write(store, put={"a": fields})
    assert store.read({"a": list(fields)}) == {"a": fields}


def test_the_holder_of_the_lease_commits(store):
    with store.lease():
        write(store, put={"a": {b"x": b"1"}})
        assert not store.disturbed
