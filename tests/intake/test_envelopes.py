import json
from base64 import b64encode
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from msgspec.structs import replace

from newsfold.errors import Unusable
from newsfold.intake.reader import ArticleReader
from newsfold.settings import Settings

ROW = {"id": 7, "title": "Bridge shut", "body": "It is shut.", "source": "Dale Post"}
UNAVAILABLE = "__debezium_unavailable_value"
MIDNIGHT = datetime(2024, 4, 1, tzinfo=UTC)


def read(record, **options):
    return ArticleReader(Settings(**options)).read(record)


def change(op, before=None, after=None):
    return {"before": before, "after": after, "source": {"name": "db", "table": "news"}, "op": op, "ts_ms": 1}


def with_schema(payload, *columns):
    row = {"type": "struct", "fields": list(columns)}
    parts = [row | {"field": "before"}, row | {"field": "after"}]
    return {"schema": {"type": "struct", "fields": parts} if "op" in payload else row, "payload": payload}


@pytest.mark.parametrize(
    "record",
    [
        with_schema(ROW),
        {"schema": None, "payload": json.dumps(ROW)},
        change("c", after=ROW),
        change("r", after=json.dumps(ROW)),
        with_schema(change("u", ROW | {"title": "Old"}, ROW)),
        change("u", ROW, ROW | {"body": UNAVAILABLE}),
    ],
)
def test_a_row_in_an_envelope_is_the_row(record):
    assert read(record) == replace(read(ROW), is_row=True)
    assert not read(ROW).is_row


@pytest.mark.parametrize(
    "record", [with_schema(change("d", {"id": 7, "title": None})), {"id": 7, "deleted": False, "__deleted": "true"}]
)
def test_a_delete_is_a_withdrawal_of_the_row_before(record):
    article = read(record)
    assert (article.deleted, article.is_row, article.id, article.source) == (True, True, "7", None)


@pytest.mark.parametrize(
    ("record", "cause"), [(change("d"), "no_page"), ({"schema": None, "payload": None}, "tombstone")]
)
def test_an_empty_envelope_is_unusable(record, cause):
    with pytest.raises(Unusable) as refusal:
        read(record)
    assert refusal.value.cause == cause


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("io.debezium.time.Date", 19814),
        ("io.debezium.time.Timestamp", 1711929600 * 10**3),
        ("io.debezium.time.MicroTimestamp", 1711929600 * 10**6),
        ("io.debezium.time.NanoTimestamp", 1711929600 * 10**9),
        ("io.debezium.time.ZonedTimestamp", "2024-04-01T00:00:00Z"),
        ("org.apache.kafka.connect.data.Date", 19814),
        ("org.apache.kafka.connect.data.Timestamp", 1711929600 * 10**3),
    ],
)
def test_date_types_are_read_with_and_without_their_schema(kind, value):
    event = change("c", after=ROW | {"date": value})
    assert read(event).published_at == MIDNIGHT
    assert read(with_schema(event, {"field": "date", "name": kind})).published_at == MIDNIGHT


def test_a_column_with_no_zone_is_in_the_chosen_one():
    record = with_schema(ROW | {"date": 1711962000000}, {"field": "date", "name": "io.debezium.time.Timestamp"})
    assert read(record, timezone="Asia/Seoul").published_at == MIDNIGHT


def test_a_decimal_id_is_its_number():
    column = {"field": "id", "name": "org.apache.kafka.connect.data.Decimal", "parameters": {"scale": "0"}}
    assert read(with_schema(ROW | {"id": "AQA="}, column)).id == read(ROW | {"id": Decimal(256)}).id == "256"


def test_a_field_that_leads_into_the_envelope_is_still_followed():
    assert read(change("c", after={"head": "Bridge shut"}), field={"title": "after.head"}).title == "Bridge shut"


@pytest.mark.parametrize(
    "record",
    [
        change("c", after=ROW),
        change("u", ROW | {"is_deleted": True}, ROW | {"is_deleted": False}),
        change("u", after=ROW | {"is_deleted": 0}),
        ROW | {"__deleted": "false"},
        ROW | {"__op": "c"},
    ],
)
def test_a_row_that_the_database_has_is_told_from_a_crawl(record):
    assert (read(record).is_row, read(record).deleted) == (True, False)
    assert not read(ROW | {"is_deleted": False}).is_row


@pytest.mark.parametrize("record", [change("d", ROW), change("u", ROW, ROW | {"is_deleted": True})])
def test_a_deleted_rows_last_edit_is_not_the_time_of_the_withdrawal(record):
    record = record | {
        part: record[part] | {"updated_at": "2024-04-01"} for part in ("before", "after") if record[part]
    }
    article = read(record)
    assert (article.deleted, article.is_row, article.updated_at) == (True, True, None)


@pytest.mark.parametrize("wrap", [lambda row: change("u", after=row), lambda row: row, with_schema])
@pytest.mark.parametrize(
    "marker",
    [
        UNAVAILABLE,
        [UNAVAILABLE],
        b64encode(UNAVAILABLE.encode()).decode(),
        UNAVAILABLE.encode(),
        list(UNAVAILABLE.encode()),
        {UNAVAILABLE: UNAVAILABLE},
    ],
)
def test_a_value_that_an_update_left_out_is_no_value(wrap, marker):
    article = read(wrap(ROW | {"body": marker, "summary": "Shut.", "category": marker, "notes": marker}))
    assert (article.body, article.body_left_out, article.category, article.is_row) == ("", "body", None, True)
    assert article.extra == {"summary": "Shut."}


def test_the_body_is_not_left_out_with_a_lesser_text():
    article = read(change("u", after=ROW | {"content_html": UNAVAILABLE, "summary": UNAVAILABLE}))
    assert (article.body, article.body_left_out) == (ROW["body"], "")
    assert read(change("u", after={"title": "Shut", "content": None, "summary": UNAVAILABLE})).body_left_out
    assert read(change("u", ROW | {"body": None}, ROW | {"body": UNAVAILABLE})).body_left_out


@pytest.mark.parametrize(
    ("document_id", "id"), [({"$oid": "5f1a"}, "5f1a"), ({"$numberLong": "12"}, "12"), ("a-1", "a-1"), (1004, "1004")]
)
@pytest.mark.parametrize("delete", [change("d"), {"op": "d", "source": {}, "ts_ms": 1}, {"__deleted": True}])
def test_a_mongodb_delete_has_its_id_in_the_key(document_id, id, delete):
    reader, key = ArticleReader(Settings()), {"id": json.dumps(document_id)}
    assert reader.read(change("c", after=json.dumps({"_id": document_id, "title": "Shut"}))).id == id
    for form in (key, with_schema(key)):
        article = reader.read(delete, form.copy)
        assert (article.deleted, article.is_row, article.id) == (True, True, id)


@pytest.mark.parametrize("marks", [{}, {"__deleted": "false"}])
def test_a_flattened_date_is_a_count_of_days(marks):
    article = read(ROW | marks | {"date": 19814, "updated": 19814, "views": 19814})
    assert (article.published_at, article.updated_at, article.extra["views"]) == (MIDNIGHT, MIDNIGHT, 19814)
    assert read(ROW | {"date": 45383}).published_at == MIDNIGHT  # a spreadsheet's serial number
