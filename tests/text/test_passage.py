"""An outlet's own text loses its weight by recurring, with no rule for it."""

from dev.articles import make_articles
from newsfold.library import dedupe
from newsfold.settings import Settings
from tests.scorers.learned.reports import KOREAN

CAPTIONS = [each | {"body": each["body"] + KOREAN.footer} for each in (KOREAN.flash, KOREAN.other)]


def last_by_cosine(*articles):
    """Plain cosine has no other defence against a footer."""
    return dedupe(articles, Settings(scorer="cosine"))[-1]


def test_a_footer_seen_under_unrelated_articles_no_longer_makes_two_alike():
    earlier = [each | {"body": each["body"] + KOREAN.footer, "published_at": None} for each in make_articles(10)]
    assert last_by_cosine(*CAPTIONS).verdict == "duplicate"
    assert last_by_cosine(*earlier, *CAPTIONS).verdict == "unique"


def test_a_report_that_recurs_by_being_reprinted_keeps_its_weight():
    reprints = [KOREAN.whole() | {"title": KOREAN.title + "!" * number} for number in range(50)]
    event = last_by_cosine(*reprints, {"title": KOREAN.new_title + " 통영 어선", "body": KOREAN.body})
    assert event.verdict == "duplicate"
    assert event.scores.body > 0.8
