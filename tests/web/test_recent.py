"""What the page remembers, and how it marks differences."""

import tracemalloc

from hypothesis import given, settings
from hypothesis import strategies as st

from newsfold.web.differences import mark_differences
from newsfold.web.history import History, Wait
from newsfold.web.previews import ArticlePreview, ClusterPreview, DeadLetterPreview, RecordOffset, TitlePreview
from newsfold.web.recent import Recent


def add(recent, event_id, time=0, source=None, repeats=None, reason="copy"):
    verdict, match = ("duplicate", TitlePreview(repeats, "")) if repeats else ("unique", None)
    preview = ArticlePreview(
        event_id=event_id, verdict=verdict, reason=reason, title="", source=source, match=match, time=time
    )
    recent.add_article(preview, RecordOffset("topic", 0, 0))


def cluster(cluster_id, story_id, size, version=1):
    center = TitlePreview(cluster_id, "")
    return ClusterPreview(
        cluster_id=cluster_id, story_id=story_id, center=center, size=size, sources=[], version=version
    )


def marks(passages, mark="new"):
    return [passage.text.strip() for passage in passages if passage.mark == mark]


def test_the_newest_are_kept_whatever_order_they_are_read_in():
    recent = Recent(limit=3)
    for time in (5, 9, 1, 7, 2, 9):
        add(recent, f"at {time}", time)
    assert [article.event_id for article in recent.articles(None)] == ["at 9", "at 7", "at 5"]
    assert recent.verdicts() == {"unique": 3, "related": 0, "duplicate": 0}


def test_memory_levels_off():
    recent, history = Recent(limit=200), History()

    def memory_after(times):
        for time in times:
            add(recent, str(time), time, source=f"source {time}")
            recent.add_cluster(cluster(str(time), str(time), 1), time)
            recent.add_cluster(cluster("busy", "busy", time, version=time), time)
            recent.add_dead_letter(DeadLetterPreview(time=time, cause="", detail="", origin=str(time), excerpt=""))
            history.count("unique", time)
            history.note_lag(1, time)
        history.forget_old(times[-1])
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    early, late = memory_after(range(0, 5_000, 5)), memory_after(range(5_000, 50_000, 5))
    tracemalloc.stop()
    assert late < 1.3 * early
    assert recent.stories()[0].story_id == "busy"


def test_stories_sum_the_highest_version_of_each_cluster():
    recent = Recent()
    states = [cluster("a", "a", 4, version=9), cluster("a", "a", 2, version=3), cluster("b", "a", 1)]
    for state in [*states, cluster("c", "c", 3), cluster("alone", "alone", 1)]:
        recent.add_cluster(state, 0)
    assert [(story.story_id, story.articles, story.cluster_count) for story in recent.stories()] == [
        ("a", 5, 2),
        ("c", 3, 1),
    ]


def test_a_source_that_repeats_itself_does_not_repeat_others():
    recent = Recent()
    add(recent, "original", source="wire")
    add(recent, "update", source="wire", repeats="original")
    add(recent, "again", source="daily", repeats="forgotten", reason="recrawl")
    add(recent, "once", source="weekly", repeats="original")
    for number in range(10):
        add(recent, f"portal {number}", source="portal", repeats="original" if number else None)
    ranked = [(each.source, each.repeats, each.articles, each.most_repeated) for each in recent.sources()]
    assert ranked == [("weekly", 1, 1, "wire"), ("portal", 9, 10, "wire")]


def test_past_lag_rises_while_a_message_waited():
    history = History()
    history.estimate_lag([Wait(1000, 1000.2), Wait(1010, 1022)], lag_now=7, now=1040)
    assert [point.seconds for point in history.lag()] == [0.2, 0, 5, 10, 12, 0, 2, 7, 7]


def test_past_lag_includes_a_wait_that_ended_a_moment_ago():
    history = History()
    history.estimate_lag([Wait(501, 1001)], lag_now=0, now=1003)
    assert [(point.time, point.seconds) for point in history.lag()] == [(1000, 500)]


def test_a_changed_word_or_figure_is_marked_whole():
    left, right = mark_differences(
        "창고 화재로 주민 1,200명이 새벽에 긴급 대피했다.", "창고  화재로\n주민 1,300명이 새벽에 긴급 대피했다."
    )
    assert (marks(left), marks(right)) == (["1,200"], ["1,300"])


def test_a_rewrite_sets_new_words_apart_from_moved_ones():
    left, _ = mark_differences("주민들은 창고에서 7명을 구조했다", "창고 화재에 주민 대피, 3명을 구조")
    assert (marks(left), marks(left, "reworded")) == (["7"], ["주민들은 창고에서", "명을 구조했다"])


def test_chinese_is_marked_by_the_character():
    left, right = mark_differences("大桥今日正式通车", "大桥明日正式通车")
    assert (marks(left), marks(right)) == (["今"], ["明"])


@settings(derandomize=True, max_examples=100, deadline=None)
@given(*[st.text("ab 가나中1,.\n", max_size=40)] * 2)
def test_passages_make_up_the_text(left, right):
    for text, passages in zip((left, right), mark_differences(left, right), strict=True):
        assert "".join(passage.text for passage in passages) == text.lstrip()
