"""What `serve` keeps in SQLite, and the lists that it makes of that."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from itertools import count, permutations

import pytest
from msgspec import json
from msgspec.structs import replace

from newsfold import dedupe
from newsfold.errors import NewsfoldError
from newsfold.events import Compared, Match, Pick, Scores, StoryState, Withdrawal
from newsfold.web import articles, database, panels, stories
from newsfold.web.database import Database
from newsfold.web.history import LagHistory
from newsfold.web.mirror import ClusterLink, Mirror, Place, forget_old, forget_states
from newsfold.web.previews import preview_dead_letter
from newsfold.web.stories import StoryQuery

[EVENT] = dedupe([{"id": "a", "title": "A title"}])
HOUR, NOW = 3600, 2_000_000_000
offsets = count()


@pytest.fixture
def db():
    return Database(None, 100)


def write(db, method, *record):
    with db.transaction():
        mirror = Mirror(db)
        getattr(mirror, method)(*record)
        mirror.settle()
        forget_old(db, {})


def add(db, event_id, sequence=None, repeats=None, date=0, time=NOW, produced=0, **fields):
    offset = next(offsets)
    fields = {"id": event_id, "story_id": event_id, "cluster_id": repeats or event_id} | fields
    if repeats:
        fields = {"verdict": "duplicate", "reason": "copy", "match": Match(repeats, "", None)} | fields
    filing = replace(EVENT.filing, sequence=offset if sequence is None else sequence, time=date, produced=produced)
    write(db, "add_event", replace(EVENT, event_id=event_id, filing=filing, **fields), Place("lane", offset, time))


def add_story(db, story_id, version=1, title="", date=0, **fields):
    best, seen = Pick(story_id, story_id, title, None, None), datetime.fromtimestamp(date, UTC)
    counts = {"article_count": 1, "cluster_count": 1, "source_count": 1}
    fields = {"key": "", "best": best, "latest": best, "first_seen": seen, "last_seen": seen} | counts | fields
    write(db, "add_story", StoryState(story_id=story_id, version=version, **fields), NOW)


def add_letter(db, value):
    value, offset = value if isinstance(value, bytes) else json.encode(value), next(offsets)
    letter = preview_dead_letter(value, {}, ("letters", 0, offset), NOW)
    write(db, "add_letter", letter, value, Place("letters", offset, NOW))


def withdraw(db, *event_ids, **fields):
    fields = {"id": event_ids[0], "url": None, "source": None, "replacement": None} | fields
    withdrawal = Withdrawal(event_id="w", event_ids=[*event_ids], origin=EVENT.origin, filing=EVENT.filing, **fields)
    write(db, "add_withdrawal", withdrawal)


def page(db, text="", order="newest", after=None, limit=100):
    found, last = articles.search(db, articles.Query(text, order=order), after, limit)
    return [article.event_id for article in found], last


def ids(db, *arguments, **options):
    return page(db, *arguments, **options)[0]


def story_ids(db, words="", **filters):
    return [each.story_id for each in stories.list_stories(db, "top", StoryQuery(words, **filters), None, 100)[0]]


def test_the_newest_are_kept_whatever_order_they_are_read_in():
    db = Database(None, 3)
    for number in (5, 9, 1, 7, 2, 9):
        add(db, f"at {number}", number, time=number)
    assert ids(db) == ids(db, "title") == ["at 9", "at 7", "at 5"]
    assert articles.reach(db) == articles.Reach(3, 5)
    assert panels.count_verdicts(db) == {"unique": 3, "related": 0, "duplicate": 0}


def test_recrawls_push_out_no_other_article():
    db = Database(None, 2)
    add(db, "news", 0)
    for number in range(1, 10):
        add(db, f"again {number}", 1, repeats="news", reason="recrawl")
    assert ids(db) == ["again 9", "again 8", "news"]


def test_what_kafka_has_deleted_is_forgotten(db):
    add(db, "old")
    add_story(db, "old")
    start = next(offsets)
    add(db, "new", time=NOW + HOUR)
    forget_old(db, {"lane": start})
    forget_states(db)
    assert (ids(db), ids(db, "title"), story_ids(db)) == (["new"], ["new"], [])


@pytest.mark.parametrize("query", [{}, {"text": "title"}, {"order": "closest"}])
def test_a_page_follows_the_last_one_though_that_has_changed(db, query):
    for number in range(5):
        add(db, str(number), repeats="kept", scores=Scores(1 - number / 10, 0, 0))
    first, after = page(db, limit=3, **query)
    add(db, "release", verdict="related", reason="released", released_from="2")
    assert (first, page(db, after=after, limit=3, **query)) == (["4", "3", "2"], (["1", "0"], None))


@pytest.mark.parametrize("limit", [1, 2, 3, 4])
def test_the_articles_with_an_id_come_first_and_then_those_with_it_in_the_headline(db, limit):
    for event_id, fields in {
        "a": {"id": "2025"},
        "title": {"title": "2025", "body": "2025"},
        "b": {"body": "in 2025"},
        "c": {"id": "2025", "body": "2025"},
    }.items():
        add(db, event_id, **fields)
    found, after = page(db, "2025", limit=limit)
    while after:
        more, after = page(db, "2025", after=after, limit=limit)
        found += more
    assert found == ["c", "a", "title", "b"]


def test_the_file_levels_off(db):
    def size_after(numbers):
        for number in numbers:
            add(db, str(number), title=f"Word {number}", time=number * 60)
            add_letter(db, {"id": str(number)})
            LagHistory(db).note(1, number * 60)
        return db.value("PRAGMA page_count")

    assert 1.3 * size_after(range(300)) > size_after(range(300, 900))


def test_a_search_takes_words_in_any_order_case_width_script_spacing_and_punctuation(db):
    add(db, "ko", title="해원시 물류 센터에 ‘큰불’", body="한국 회사의 창고에서 3일 화재가 났다. 여·야가 찾았다.")
    add(db, "zh", title="青屿大桥今日通车", body="市长出席了仪式。")
    english = {
        "source": "Ombry Post",
        "url": "https://www.ombry.example/b/?n=1&k=한",
        "body": "It’s 1,200 m toward Eln.",
    }
    add(db, "en", title="Dale Bridge “shuts” for 30 days", **english)
    for found, queries in {
        "ko": ["큰불 물류센터", "화재", "창고 3일", "'큰불'", "불", "한국회사", "여·야"],
        "zh": ["大橋 通车", "市長", "「仪式」", "式", "桥"],
        "en": ["３０ BRIDGE dale", "ombry post", '"shuts"', "it's 1200", "brid", "ombry.example/b"],
        None: [
            "bridge 큰불",
            "국회",
            "war",
            "화재창고",
            "市长通车",
            '"',
            "NOT",
            "*",
            "3 days",
            "\0",
            " ".join(map(str, range(999))),
        ],
    }.items():
        assert {query: ids(db, query) for query in queries} == {query: [found] if found else [] for query in queries}
    for url in ("ombry.example/b?k=%ED%95%9C&n=1", "http://m.OMBRY.example/b/?n=1&utm_source=x&k=한#top"):
        assert [each.id for each in articles.search(db, articles.Query(url, is_name=True))[0]] == ["en"]


def test_the_closest_drops_are_those_with_the_lowest_scores(db):
    add(db, "kept", scores=Scores(0.1, 0, 0))
    add(db, "exact", repeats="kept", reason="exact_copy", scores=Scores(1, 1, 1))
    for score in (0.9, 0.6, 0.7, 0.8):
        add(db, str(score), repeats="kept", scores=Scores(score, 0, 0))
    add(db, "released", verdict="related", reason="released", released_from="0.7")
    assert ids(db, order="closest") == ids(db, "title", order="closest") == ["0.6", "0.8", "0.9"]
    assert panels.count_verdicts(db) == {"unique": 1, "related": 1, "duplicate": 4}


def test_sources_are_ranked_by_how_often_they_repeat_others(db):
    add(db, "wire", source="wire")
    add(db, "daily", url="https://www.daily.example/1")
    add(db, "update", source="wire", repeats="wire")
    add(db, "again", source="monthly", repeats="wire", reason="recrawl")
    add(db, "wall", source="locked", flaw="wall")
    for number in range(3):
        add(db, f"weekly {number}", source="weekly", repeats="wire" if number else None)
    for number in range(62):
        add(db, f"portal {number}", source="portal", repeats=number < 18 and ("wire" if number % 3 else "daily"))
    assert [(s.source, s.repeats, s.articles, s.repeated, s.flaws) for s in panels.notable_sources(db)] == [
        ("portal", 18, 62, {"wire": 12, "daily.example": 6}, {}),
        ("weekly", 2, 3, {"wire": 2}, {}),
        ("locked", 0, 1, {}, {"wall": 1}),
    ]


@pytest.mark.parametrize("few", [0, 1000])
def test_top_stories_weigh_outlets_by_age_and_are_narrowed_by_their_articles(db, monkeypatch, few):
    monkeypatch.setattr(database, "_FEW_ROWS", few)
    for story_id, outlets, hours in (
        ("last week", 30, 150),
        ("this morning", 6, 8),
        ("now", 2, 0),
        ("one outlet", 1, 0),
    ):
        add_story(db, story_id, date=NOW - hours * HOUR)
        for number in range(max(outlets, 5)):
            fields = {"source": str(number % outlets), "category": "World" if number == 5 else None}
            add(db, f"{story_id} {number}", date=NOW - hours * HOUR, story_id=story_id, body=story_id, **fields)
    assert story_ids(db) == ["this morning", "now", "one outlet", "last week"]
    assert story_ids(db, category="world") == ["this morning", "last week"]
    assert story_ids(db, "week") == story_ids(db, "title", until=NOW - 8 * HOUR) == ["last week"]
    assert story_ids(db, since=NOW - 8 * HOUR, until=NOW, language="en") == ["this morning"]
    assert story_ids(db, "week", since=NOW) == []


def test_equal_stories_have_one_order_however_they_were_read():
    orders = set()
    for names in permutations("abc"):
        db = Database(None, 100)
        for name in names:
            add_story(db, name)
        orders.add(tuple(story_ids(db)))
    assert len(orders) == 1


def test_merges_moves_and_folds_give_the_same_stories_in_any_order():
    def articles_come(db):
        for event_id, story_id in ("aa", "bb", "cc", "db", "ea"):
            add(db, event_id, story_id=story_id)
        add(db, "f", repeats="e", story_id="a")

    def two_merges(db):
        add_story(db, "a", 2, merged_into="b", best=None)
        add_story(db, "a", 1)
        add_story(db, "b", 2, merged_into="c", best=None)

    def move(db):
        write(db, "add_cluster", ClusterLink("d", "z", 2), NOW)
        write(db, "add_cluster", ClusterLink("d", "b", 1), NOW)

    def fold(db):
        withdraw(db, "e", reason="repeat", replacement=Pick("d", "d", "", None, None))

    for steps in permutations([articles_come, two_merges, move, fold]):
        db = Database(None, 100)
        for step in steps:
            step(db)
        merged, moved = (stories.whole_story(db, story_id) for story_id in "az")
        assert [(each.event_id, each.story_id) for each in merged.articles] == [(name, "c") for name in "abc"]
        assert [(each.event_id, each.article_count) for each in moved.developments] == [("d", 3)]
        assert [(each.title, each.folded_into) for each in moved.articles if each.id == "e"] == [("A title", "d")]


@pytest.mark.parametrize("is_withdrawn_first", [False, True])
def test_a_withdrawn_page_leaves_the_file_and_its_neighbours_stay(tmp_path, is_withdrawn_first):
    db, secret = Database(tmp_path / "serve.db", 100), "Zyxwvut 탁월봉"
    page = {"title": secret, "body": f"{secret}.", "url": "https://a.example/list", "source": "A", "id": "7"}
    if is_withdrawn_first:
        withdraw(db, "release", id="7", source="A", url=page["url"])
    add(db, "dropped", repeats="other", **page)
    add(db, "recrawl", repeats="other", reason="recrawl", compared=Compared("dropped", "7", secret), **page)
    add(db, "release", reason="released", released_from="dropped", **page)
    add(db, "copy", repeats="release", match=Match("release", secret, None))
    add(db, "neighbour", url=page["url"], title="Next door")
    add_story(db, "release", title=secret)
    for letter in ({"id": "7", "press": "a", "x": secret}, {"x": secret, "link": "http://a.example/list/"}):
        add_letter(db, letter)
    add_letter(db, {"id": "7", "press": "B", "x": "Another outlet"})
    assert is_withdrawn_first or b"zyxwvut" in (tmp_path / "serve.db").read_bytes()
    withdraw(db, "release", id="7", source="A")

    stored = b"".join(path.read_bytes() for path in tmp_path.iterdir()).lower()
    assert [word for word in ("yxwvut", "탁월", "월봉") if word.encode() in stored] == []
    assert (ids(db, "탁월봉"), ids(db, "door"), story_ids(db)) == ([], ["neighbour"], [])
    assert [letter.withdrawn for letter in articles.letters_with(db, "")[0]] == [False, True, True]
    add(db, "undeleted", **page)
    assert ids(db, "탁월봉") == ["undeleted"]


def test_dead_letters_are_found_by_their_words_in_any_spelling(db):
    add_letter(db, b'{"id": "dale-17", "headline": "\\ud654\\uc7ac \\ud83d", "url": "https:\\/\\/a.example\\/1"')
    add_letter(db, b"\xff<html>")
    for words in ("dale-17", "화재", "http://www.a.example/1?utm_source=x", "html"):
        assert len(articles.letters_with(db, words)[0]) == 1


def test_the_file_is_for_one_server_and_never_replaces_another_file(tmp_path):
    db = Database(tmp_path, 100)
    with pytest.raises(NewsfoldError, match="in use"):
        Database(tmp_path, 100)
    (tmp_path / "notes.txt").write_text("Some notes of mine")
    with closing(sqlite3.connect(tmp_path / "mine.db")) as mine:
        mine.execute("CREATE TABLE mine (value)")
    for name, said in (("notes.txt", "not a file of serve"), ("mine.db", "another program"), ("no/a", "cannot write")):
        with pytest.raises(NewsfoldError, match=said):
            Database(tmp_path / name, 100)
    assert (tmp_path / "notes.txt").read_text() == "Some notes of mine"
    assert (tmp_path / "serve.sqlite").stat().st_mode & 0o077 == 0
    assert ids(db) == []


def test_past_lag_rises_while_a_message_waited(db):
    add(db, "quick", produced=1_000_000, time=1000.2)
    add(db, "slow", produced=1_010_000, time=1022)
    lag = LagHistory(db)
    lag.note(7, 1040)
    assert [point.seconds for point in lag.points()] == [0.2, 0, 5, 10, 12, 0, 2, 7, 7]


def test_past_lag_includes_a_wait_that_ended_a_moment_ago(db):
    add(db, "slow", produced=501_000, time=1001)
    lag = LagHistory(db)
    lag.note(0, 1003)
    assert [(point.time, point.seconds) for point in lag.points()] == [(1000, 500)]
