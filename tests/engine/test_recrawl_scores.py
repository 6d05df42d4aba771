"""The scores of a re-crawl say that two texts are the same only if they are."""

import pytest

from dev.articles import make_article
from newsfold import dedupe
from newsfold.events import Scores

PAGE = make_article(1, sentences=30) | {"url": "https://news.example/1", "updated_at": "2025-03-12T06:00:00Z"}


def test_an_unchanged_page_is_identical():
    assert dedupe([PAGE, PAGE])[1].scores == Scores(1, 1, 1)


def test_a_cut_off_page_has_the_share_that_is_left():
    event = dedupe([PAGE, PAGE | {"body": PAGE["body"][: len(PAGE["body"]) // 4] + "..."}])[1]
    assert (event.rule, event.scores.title) == ("cut_off", 1)
    assert event.scores.body == pytest.approx(0.25, abs=0.03)


def test_an_older_version_is_not_identical():
    newer = PAGE | {"body": f"주민 1,200명이 대피했다.\n{PAGE['body']}", "updated_at": "2025-03-12T08:00:00Z"}
    event = dedupe([newer, PAGE])[1]
    assert (event.rule, event.scores) == ("older_version", Scores(1, 1, 0))
