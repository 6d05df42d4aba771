import pytest

import newsfold
from dev.articles import abridged, copy_of, make_articles


@pytest.mark.parametrize("language", ["ko", "zh", "en"])
def test_made_up_articles_are_unrelated_and_their_copies_are_not(language):
    articles = list(make_articles(200, language=language))
    assert articles[:5] == list(make_articles(5, language=language))
    events = newsfold.dedupe([*articles, copy_of(articles[0]), abridged(articles[1])])
    assert [event.verdict for event in events] == ["unique"] * 200 + ["duplicate"] * 2
