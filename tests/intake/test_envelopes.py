import json
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from newsfold.errors import Unusable
from newsfold.intake.reader import ArticleReader
from newsfold.settings import Settings

ROW = {"id": 7, "title": "Bridge shut", "body": "It is shut.", "source": "Dale Post"}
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
        change("u", ROW, ROW | {"body": "__debezium_unavailable_value"}),
    ],
)
def test_a_row_in_an_envelope_is_the_row(record):
    assert read(record) == read(ROW)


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
