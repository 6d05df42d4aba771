"""What the engine relies on: in memory, on one Redis and on a cluster alike."""

import pytest

from newsfold.store.memory import MemoryStore
from tests.store.writing import FIELDS, write


@pytest.fixture(params=["memory", "redis", "cluster"])
def store(request, open_store):
    return MemoryStore() if request.param == "memory" else open_store(request.getfixturevalue(request.param).url)


def test_a_read_gives_every_table_and_only_the_fields_that_exist(store):
    write(store, put={"a": {b"\x00\xff": b"\r\n", b"": b"\x00"}})
    found = store.read({"a": [b"\x00\xff", b"", b"missing", b""], "b": [b"x"], "c": []})
    assert found == {"a": {b"\x00\xff": b"\r\n", b"": b"\x00"}, "b": {}, "c": {}}


def test_a_stream_gives_each_wanted_field_once_with_its_value(store):
    stored = {number.to_bytes(2): b"%d" % number for number in range(0, 2500, 2)}
    write(store, put={"a": stored})
    fields = [number.to_bytes(2) for number in range(2500)]
    parts = store.stream({"a": fields, "b": [b"x"], "c": []})
    given = [(part.table, *each) for part in parts for each in zip(part.fields, part.values, strict=True)]
    assert sorted(given) == [*(("a", field, stored.get(field)) for field in fields), ("b", b"x", None)]


def test_a_stream_that_is_left_unread_answers_no_later_question(store):
    write(store, put={"a": {b"x": b"1"}, "b": {b"x": b"2"}})
    store.stream({"a": [b"x"]})
    assert store.begin({"b": [b"x"]}) == {"b": {b"x": b"2"}}


def test_a_put_leaves_other_fields_alone(store):
    write(store, put={"a": {b"x": b"1", b"y": b"1"}})
    write(store, put={"a": {b"x": b"2"}})
    assert store.begin({"a": [b"x", b"y"]}) == {"a": {b"x": b"2", b"y": b"1"}}


def test_an_empty_value_deletes_its_field_and_a_table_goes_with_its_last(store):
    write(store, put={"a": {b"x": b"1", b"y": b"1"}, "b": {b"x": b"1"}})
    write(store, put={"a": {b"x": b"", b"z": b"2", b"never": b""}, "b": {b"x": b""}, "c": {b"x": b""}})
    assert dict(store.scan("a")) == {b"y": b"1", b"z": b"2"}
    assert store.tables() == ["a"]


def test_tables_are_dropped_before_fields_are_put(store):
    write(store, put={"a": {b"x": b"1"}, "b": {b"x": b"1"}, "c": {}})
    write(store, drop=["a", "b", "never"], put={"a": {b"y": b"2"}})
    assert store.read({"a": [b"x", b"y"]}) == {"a": {b"y": b"2"}}
    assert store.tables() == ["a"]


def test_drop_takes_whole_tables_and_no_others(store):
    write(store, put={name: dict.fromkeys(FIELDS, b"1") for name in ("a", "a:1", "b")})
    store.drop([])
    store.drop(name for name in ("a", "b", "never"))
    assert store.tables() == ["a:1"]
    assert store.begin({"a": FIELDS, "a:1": FIELDS}) == {"a": {}, "a:1": dict.fromkeys(FIELDS, b"1")}


def test_one_change_may_be_large_and_a_scan_gives_each_field_once(store):
    fields = {number.to_bytes(4): b"v" for number in range(110_000)}
    write(store, put={"a": fields})
    assert store.read({"a": list(fields)}) == {"a": fields}
    assert sorted(store.scan("a")) == sorted(fields.items())
    assert list(store.scan("never")) == []


def test_the_holder_of_the_lease_commits(store):
    with store.lease():
        write(store, put={"a": {b"x": b"1"}})
        assert not store.disturbed
