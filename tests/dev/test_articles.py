import pytest

import newsfold
from dev.articles import abridged, copy_of, make_articles


@pytest.mark.parametrize("language", ["ko", "zh", "en"])
def test_made_up_articles_are_unrelated_and_their_copies_are_not(language):
    articles = list(make_articles(200, language=language))
    assert articles[:5] == list(make_articles(5, language=language))
    events = newsfold.dedupe([*articles, copy_of(articles[0]), abridged(articles[1])])
    assert [event.verdict for event in events] == ["unique"] * 200 + ["duplicate"] * 2


def test_an_article_repeats_its_abridged_copy_too():
    """The fault tests send both at once, and must not depend on which a worker meets first."""
    articles = list(make_articles(1000))
    events = newsfold.dedupe([each for article in articles for each in (abridged(article, 2), article)])
    assert [event.verdict for event in events] == ["unique", "duplicate"] * 1000
    assert min(event.scores.match for event in events[1::2]) > 0.85
