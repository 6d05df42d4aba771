from hypothesis import given, settings
from hypothesis import strategies as st

from newsfold.pair.differences import mark_differences


def marks(passages, mark="new"):
    return [passage.text.strip() for passage in passages if passage.mark == mark]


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


def test_a_korean_word_inside_a_longer_one_is_not_new():
    left, _ = mark_differences("도로공사 측은 우회를 당부했다", "한국도로공사는 우회를 당부했다")
    assert marks(left) == ["측은"]
