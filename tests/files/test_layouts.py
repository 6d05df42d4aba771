import pytest

from newsfold.files.read.layouts import unpack, without_wrapper
from newsfold.intake.reader import ArticleReader
from newsfold.settings import Settings

TITLES, BODIES = ["Bridge shut", "Ferry sails"], ["It is shut.", "It has left."]
ROWS = [{"title": title, "text": body} for title, body in zip(TITLES, BODIES, strict=True)]
LINKS = [{"title": title, "url": "https://a.example/2", "description": "More"} for title in TITLES]

LAYOUTS = {
    "lists": {"query": "Dale", "date": "2024-04-01", "title": TITLES, "body": BODIES},
    "columns": {"title": dict(zip("01", TITLES, strict=True)), "body": dict(zip("01", BODIES, strict=True))},
    "index": dict(zip(("a-1", "a-2"), ROWS, strict=True)),
    "split": {"columns": ["title", "body"], "index": [0, 1], "data": [list(row.values()) for row in ROWS]},
    "any name": {"code": 200, "answer": {"page": {"found": ROWS}}},
    "titled wrapper": {"title": "Search", "url": "https://a.example", "date": "2024-04-01", "found": ROWS},
    "feed": {"feed": {"title": "Dale Post", "links": LINKS}, "href": "https://a.example", "entries": ROWS},
    "channel": {"rss": {"channel": {"title": "Dale Post", "description": "All the news", "item": ROWS}}},
    "hits": {"hits": {"total": {"value": 2}, "hits": [{"_id": "1", "_source": row} for row in ROWS]}},
    "under body": {"response": {"header": {"code": 0}, "body": {"items": ROWS, "total": 2}}},
    "under content": {"content": ROWS, "last": True},
    "desks": {"url": "https://a.example", "media": ROWS[:1], "heritage": ROWS[1:]},
    "with metadata": {"articles": ROWS, "desks": [{"id": 1, "title": "Politics"}], "errors": [{"title": "Slow down"}]},
    "a lead story": {"top": ROWS[0], "articles": ROWS[1:]},
    "groups": {"desks": [{"name": "A", "articles": ROWS}, {"name": "B", "articles": []}]},
    "wrapped rows": {"kind": "Listing", "data": {"children": [{"kind": "post", "data": row} for row in ROWS]}},
    "wrapped twice": {"edges": [{"cursor": "a", "node": {"id": 1, "attributes": row}} for row in ROWS]},
    "alerts": {
        "title": "Current warnings",
        "features": [
            {"geometry": None, "properties": {"headline": title, "description": body, "sent": "2024-04-01"}}
            for title, body in zip(TITLES, BODIES, strict=True)
        ],
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_articles(layout):
    articles = list(map(ArticleReader(Settings()).read, unpack(LAYOUTS[layout], {})))
    assert ([each.title for each in articles], [each.body for each in articles]) == (TITLES, BODIES)


@pytest.mark.parametrize(
    "record",
    [
        {"title": "a", "body": "b", "more": ROWS},
        {"title": "a", "related": ROWS, "images": LINKS},
        {"title": "a", "url": "https://a.example/1", "summary": "b", "see_also": LINKS},
        {"title": "a", "blocks": [{"text": body} for body in BODIES]},
        {"title": "a", "body": BODIES},
        {"body": BODIES, "tags": ["x", "y"]},
        {"title": ["a"], "body": BODIES, "url": ["https://a.example/1"]},
        {"title": ["Bridge", "shut"], "body": BODIES, "url": "https://a.example/1"},
        {"title": {"rendered": "a"}, "content": {"rendered": "b"}},
        {"title": None, "items": []},
        {"title": "a", "url": "https://a.example/1", "topics": LINKS},
        {"title": "a", "summary": "b", "entries": [{"text": "c"}]},
        {"title": ["Bridge", "shut"], "description": "b"},
        {"_source": ROWS[0]},
        {"id": 3, "title": "", "body": "", "comments": [{"text": "c"}]},
        {"data": ROWS[0], "related": LINKS, "meta": {"hits": []}},
        {"words": "a", "tags": []},
        {"title": "a", "date": "2024-04-01", "topics": LINKS, "keywords": []},
        {"id": 1, "title": "a", "updates": [{"text": "b", "date": "2024-04-01"}], "items": []},
        {"words": "a", "url": "https://a.example/1", "images": LINKS},
    ],
)
def test_a_record_with_lists_of_its_own_stays_one(record):
    assert unpack(record, {}) is None


def test_columns_that_do_not_line_up_are_refused():
    (row,) = unpack({"title": TITLES, "body": BODIES[:1], "link": ["a", "b"]}, {})
    assert row.cause == "bad_row"


def test_an_index_is_kept():
    assert [row["index"] for row in unpack(LAYOUTS["index"], {})] == ["a-1", "a-2"]


def test_a_blank_row_costs_only_itself():
    assert len(unpack({"0": ROWS[0], "1": {"title": None, "text": None}, "2": ROWS[1]}, {})) == 3


def test_a_list_of_dates_that_falls_short_is_refused():
    (row,) = unpack({"title": list("abc"), "body": list("xyz"), "date": ["2024-04-01"] * 2}, {})
    assert row.cause == "bad_row"


def test_an_object_that_the_user_points_into_is_one_article():
    assert unpack({"payload": {"head": "a", "story": "b"}}, {"title": "payload.head", "body": "payload.story"}) is None


def test_a_feed_with_no_items_is_no_article():
    assert unpack({"title": "Current warnings", "updated": "2024-04-01", "features": []}, {}) == []


def test_a_channels_posts_with_styled_text():
    text = ["Fire at ", {"type": "bold", "text": "Dale"}, ", no one hurt."]
    post = {"id": 2, "date": "2024-04-01T09:00:00", "date_unixtime": "1711929600", "from": "Dale Now", "from_id": "c1"}
    paragraphs = ["It is shut.", {"type": "quote", "text": "We will fix it."}]
    rows = unpack({"name": "Dale Now", "id": 1, "messages": [post | {"text": text}, post | {"text": paragraphs}]}, {})
    first, second = map(ArticleReader(Settings()).read, rows)
    assert (first.body, first.source, first.published_at.hour) == ("Fire at Dale, no one hurt.", "Dale Now", 0)
    assert second.body == "It is shut.\nWe will fix it."


def test_a_record_is_taken_out_of_its_wrapper_only_where_that_is_sure():
    assert without_wrapper({"id": 1, "kind": "post", "data": ROWS[0]}, {}) == {"id": 1, "kind": "post"} | ROWS[0]
    for record in (
        {"error": {"title": "Not found"}},
        {"title": "", "data": ROWS[0]},
        {"id": 1, "image": LINKS[0]},
        {"id": 1, "deleted": True, "data": ROWS[0] | {"id": 2}},
        {"one": ROWS[0], "other": ROWS[1]},
    ):
        assert without_wrapper(record, {}) == record
