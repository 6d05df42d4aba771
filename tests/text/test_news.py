"""Two crawls of one version have the same news, and any change of content shows."""

from operator import attrgetter

import pytest

from newsfold.article import Article
from newsfold.text.clean import clean
from newsfold.text.titles import headline_of
from tests.scorers.learned.reports import CHINESE, ENGLISH, GERMAN, KOREAN

KO, ZH, EN = KOREAN.whole(), CHINESE.whole(), ENGLISH.whole()


def news(article, title="{}", body="{}", n=0):
    fields = {"title": title.format(article["title"], n=n), "body": body.format(article["body"], n=n)}
    return clean(Article(id="", **fields)).news


def said(*arguments, **options):
    found = news(*arguments, **options)
    return found.title, found.body


@pytest.mark.parametrize(
    ("article", "body"),
    [
        (EN, "{}\n{n} likes · {n} replies"),
        (EN, "{} Read by {n} people"),
        (EN, "{}\nViews: 1,{n:03}"),
        (EN, "{}\n{n} cheers"),
        (EN, "Posted {n} minutes ago\n{}"),
        (EN, "{n}h ago\n{}\nComments ({n})"),
        (EN, "{n} hours ago {}"),
        (EN, "Last updated {n} days ago.\nBy Ada Quill\n{}"),
        (KO, "{}\n조회수 {n}회 · 좋아요 {n}개"),
        (KO, "{} 추천 {n} 비추천 {n}"),
        (KO, "{n}분 전 수정\n{}"),
        (KO, "{}\n{n}명이 읽었습니다."),
        (KO, "{}\n후속강추 {n} 쏠쏠정보 {n}"),
        (ZH, "{}\n浏览量：{n}"),
        (ZH, "{}{n}人点赞 {n}条跟帖"),
        (ZH, "{n}分钟前\n{}\n阅读({n})"),
        (ZH, "{}\n本文已被浏览{n}次。"),
        (GERMAN, "vor {n} Stunden\n{}\n{n} Aufrufe"),
    ],
)
def test_a_counter_or_an_age_is_noise(article, body):
    assert said(article, body=body, n=17) == said(article)


@pytest.mark.parametrize(
    ("article", "title"),
    [
        (EN, "{} ({n} comments)"),
        (EN, "UPDATE {n}-{}"),
        (EN, "{} | {n} views"),
        (KO, "[속보] {} [댓글 {n}] - 한울신문"),
        (ZH, "{}（{n}条评论）_东湾网"),
        (GERMAN, "{} ({n} Kommentare)"),
    ],
)
def test_a_titles_counter_tag_and_outlet_are_noise(article, title):
    assert said(article, title, n=17) == said(article)


@pytest.mark.parametrize(
    ("article", "title", "body"),
    [
        (EN, "{}", "{}\nDeath toll: {n}"),
        (EN, "{}", "{}\n{n} injured"),
        (EN, "{}", "{} The owner sold {n} shares."),
        (EN, "{}", "{}\nMarlow {n}\nTenby 2"),
        (EN, "{}", "{n} years ago the same ferry sank. {}"),
        (EN, "{} ({n} missing)", "{}"),
        (EN, "{} - day {n}", "{}"),
        (KO, "{}", "{}\n사망 {n}명"),
        (KO, "{}", "{} 이 글에는 댓글 {n}개가 달렸다."),
        (ZH, "{}", "{}\n死亡{n}人"),
        (EN, "{}", "It was calm. " * 2000 + "Stop {n} was not. " + "It was calm. " * 2000),
    ],
    ids=range(11),
)
def test_a_figure_that_only_looks_like_a_counter_is_content(article, title, body):
    assert said(article, title, body, 3) != said(article, title, body, 4)


@pytest.mark.parametrize("article", [KO, ZH, EN, GERMAN], ids=["ko", "zh", "en", "de"])
@pytest.mark.parametrize("mark", ["", "…", " [...]", "... [+120 chars]", "… 더보기"])
def test_a_cut_body_is_the_start_of_the_whole_one(article, mark):
    whole = news(article)
    assert whole.is_whole and not whole.is_cut
    for length in range(40, len(article["body"]) - 2, 7):
        cut = news(article | {"body": article["body"][:length] + mark})
        assert whole.body.startswith(cut.body) and len(cut.body) > length / 2
        assert cut.is_cut or not mark


def test_spacing_and_the_shape_of_quotes_are_noise():
    body = 'He said "no". She left.'
    assert news({"title": "", "body": body}).body == news({"title": "", "body": "He  said “no”.\r\n\r\nShe left."}).body


def test_a_summary_that_repeats_the_title_and_the_outlet_is_no_body():
    article = Article(
        id="", title="Ferry runs aground - Lantern", body="Ferry runs aground \xa0 Lantern", source="Lantern"
    )
    assert attrgetter("title", "body")(clean(article).news) == (b"Ferryrunsaground", b"")


@pytest.mark.parametrize(
    ("title", "evidence", "headline", "labels"),
    [
        ("Ferry aground - lantern", {"source": "Lantern"}, "Ferry aground", []),
        ("Ferry aground - lantern", {"url": "https://www.lantern.example/1"}, "Ferry aground", []),
        ("Ferry aground - Lantern", {}, "Ferry aground Lantern", []),
        ("Ferry runs aground off Marlow - Lantern", {}, "Ferry runs aground off Marlow", []),
        ("Ferry runs aground off Marlow - two dead", {}, "Ferry runs aground off Marlow two dead", []),
        ("走进东湾看变化 | 老船厂改建的图书馆正式开放", {}, "老船厂改建的图书馆正式开放", ["走进东湾看变化"]),
    ],
)
def test_a_part_of_a_title_is_an_outlet_only_on_evidence(title, evidence, headline, labels):
    assert attrgetter("text", "labels")(headline_of(title, **evidence)) == (headline, labels)
