"""Records as other tools write them."""

from datetime import UTC, datetime

import pytest

from newsfold.errors import Unusable
from newsfold.intake.reader import ArticleReader
from newsfold.settings import Settings

URL = "https://dale.example/bridge"
read = ArticleReader(Settings()).read


@pytest.mark.parametrize(("site", "source"), [("Dale Post", "Dale Post"), (None, "dale.example")])
def test_trafilaturas_source_is_the_url(site, source):
    article = read({"text": "It is shut.", "source": URL, "source-hostname": site, "hostname": "dale.example"})
    assert (article.url, article.source) == (URL, source)


def test_any_other_source_that_is_an_address_is_no_page():
    assert read({"title": "Bridge shut", "source": "https://dale.example/feed.xml"}).url is None


@pytest.mark.parametrize("text", ["content", "summary"])
def test_a_feed_readers_export_is_read(text):
    item = {"title": "Bridge shut", "alternate": [{"href": URL}], "origin": {"title": "Dale Post"}}
    article = read(item | {text: {"content": "<p>It is shut.</p>"}, "categories": ["user/-/state/starred"]})
    assert (article.body, article.url, article.source, article.category) == ("It is shut.", URL, "Dale Post", None)


@pytest.mark.parametrize("parts", [3, 5, 6, 7])
def test_a_date_may_be_an_array(parts):
    numbers = [2024, 4, 1, 9, 30, 15, 120_000_000][:parts]
    for value in (numbers, str(numbers)):
        assert read({"title": "a", "date": value}).published_at == datetime(*numbers[:6], tzinfo=UTC)


def test_newsapis_count_of_characters_is_no_part_of_the_body():
    record = {"title": "Bridge shut", "content": "It is shut for a… [+2150 chars]"}
    assert (read(record).body, read(record).extra) == ("It is shut for a…", {"content": record["content"]})


def test_newsapis_removed_row_is_no_article():
    with pytest.raises(Unusable, match="Removed"):
        read(dict.fromkeys(("title", "description", "content"), "[Removed]") | {"url": "https://gone.example"})
