"""What the page remembers, and the lists that it makes of that."""

import tracemalloc

from msgspec.structs import replace

from newsfold import dedupe
from newsfold.events import Match, Scores
from newsfold.web import panels
from newsfold.web.history import History, Wait
from newsfold.web.previews import ListRow, preview_dead_letter
from newsfold.web.recent import Recent, one_page

[EVENT] = dedupe([{"id": "a", "title": "A title"}])


def add(recent, event_id, time=0, repeats=None, **fields):
    if repeats:
        fields = {"verdict": "duplicate", "reason": "copy", "match": Match(repeats, "", None)} | fields
    recent.add_article(ListRow.of(replace(EVENT, event_id=event_id, **fields), None, time))


def ids(articles):
    return [article.event_id for article in articles]


def test_the_newest_are_kept_whatever_order_they_are_read_in():
    recent = Recent(limit=3)
    for time in (5, 9, 1, 7, 2, 9):
        add(recent, f"at {time}", time)
    assert ids(recent.articles()) == ["at 9", "at 7", "at 5"]
    assert (recent.reach().articles, recent.reach().since) == (3, 5)
    assert panels.count_verdicts(recent) == {"unique": 3, "related": 0, "duplicate": 0}


def test_recrawls_push_out_no_other_article():
    recent = Recent(limit=2)
    add(recent, "news")
    for time in range(1, 10):
        add(recent, f"again {time}", time, repeats="news", reason="recrawl")
    assert ids(recent.articles()) == ["again 9", "again 8", "news"]


def test_a_page_follows_the_last_one_though_newer_articles_have_come():
    recent = Recent(limit=100)
    for time in range(5):
        add(recent, str(time), time)
    first, after = one_page(ids(recent.articles()), str, None, 3)
    add(recent, "newer", 9)
    assert (first, one_page(ids(recent.articles()), str, after, 3)) == (["4", "3", "2"], (["1", "0"], None))


def test_memory_levels_off():
    recent, history = Recent(limit=100), History()

    def memory_after(times):
        for time in times:
            add(recent, str(time), time, source=f"source {time}", released_from=f"dropped {time}")
            recent.add_dead_letter(preview_dead_letter(b"", {}, ("letters", 0, time), time), (), time)
            history.count("unique", time)
            history.note_lag(1, time)
        history.forget_old(times[-1])
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    early, late = memory_after(range(0, 5_000, 10)), memory_after(range(5_000, 30_000, 10))
    tracemalloc.stop()
    assert late < 1.3 * early


def test_a_search_takes_words_in_any_order_case_width_script_and_spacing():
    recent = Recent(limit=100)
    add(recent, "ko", title="해원시 물류 센터에 큰불")
    add(recent, "zh", title="青屿大桥今日通车")
    add(recent, "en", title="Dale Bridge shuts for 30 days", source="Ombry Post", url="https://ombry.example/b?n=1")
    for words, found in {
        "큰불 물류센터": ["ko"],
        "大橋 通车": ["zh"],
        "３０ BRIDGE dale": ["en"],
        "ombry post": ["en"],
        "ombry.example/b": ["en"],
        "bridge 큰불": [],
    }.items():
        assert ids(recent.articles(words)) == found


def test_the_closest_drops_are_those_with_the_lowest_scores():
    recent = Recent(limit=100)
    add(recent, "kept", scores=Scores(0.1, 0, 0))
    add(recent, "exact", repeats="kept", reason="exact_copy", scores=Scores(1, 1, 1))
    for score in (0.9, 0.6, 0.7, 0.8):
        add(recent, str(score), repeats="kept", scores=Scores(score, 0, 0))
    add(recent, "released", verdict="related", reason="released", released_from="0.7")
    assert ids(recent.articles(order="closest")) == ["0.6", "0.8", "0.9"]
    assert panels.count_verdicts(recent) == {"unique": 1, "related": 1, "duplicate": 4}


def test_sources_are_ranked_by_how_often_they_repeat_others():
    recent = Recent(limit=100)
    add(recent, "wire", source="wire")
    add(recent, "daily", url="https://www.daily.example/1")
    add(recent, "update", source="wire", repeats="wire")
    add(recent, "again", source="monthly", repeats="wire", reason="recrawl")
    add(recent, "wall", source="locked", flaw="wall")
    for number in range(3):
        add(recent, f"weekly {number}", source="weekly", repeats="wire" if number else None)
    for number in range(62):
        add(recent, f"portal {number}", source="portal", repeats=number < 18 and ("wire" if number % 3 else "daily"))
    assert [(s.source, s.repeats, s.articles, s.repeated, s.flaws) for s in panels.notable_sources(recent)] == [
        ("portal", 18, 62, {"wire": 12, "daily.example": 6}, {}),
        ("weekly", 2, 3, {"wire": 2}, {}),
        ("locked", 0, 1, {}, {"wall": 1}),
    ]


def test_past_lag_rises_while_a_message_waited():
    history = History()
    history.estimate_lag([Wait(1000, 1000.2), Wait(1010, 1022)], lag_now=7, now=1040)
    assert [point.seconds for point in history.lag()] == [0.2, 0, 5, 10, 12, 0, 2, 7, 7]


def test_past_lag_includes_a_wait_that_ended_a_moment_ago():
    history = History()
    history.estimate_lag([Wait(501, 1001)], lag_now=0, now=1003)
    assert [(point.time, point.seconds) for point in history.lag()] == [(1000, 500)]
