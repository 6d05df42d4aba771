import pytest

from newsfold.intake.reader import ArticleReader
from newsfold.intake.urls import anchor_of, is_home_page
from newsfold.settings import Settings


@pytest.mark.parametrize(
    ("ending", "anchor"),
    [
        ("", ""),
        ("#", ""),
        ("?a=1#e1 ", "e1"),
        ("#post=12&utm_source=feed", "post=12"),
        ("#utm_source=feed", ""),
        ("#e1:~:text=bridge", "e1"),
        ("#%EA%B0%80", "가"),
        ("#/news/1", ""),
    ],
)
def test_the_anchor_of_an_articles_url(ending, anchor):
    article = ArticleReader(Settings()).read({"title": "Bridge shut", "url": f"https://a.example/briefs{ending}"})
    assert anchor_of(article.url) == anchor


@pytest.mark.parametrize("ending", ["", "/", "/#e1", "/#/", "?utm_source=rss", "/index.html", "/zh-cn/", "/ko/main.do"])
def test_a_home_page(ending):
    assert is_home_page(f"https://a.example{ending}")


@pytest.mark.parametrize(
    "ending", ["/?p=12", "/index.php?id=3", "/news", "/12", "/#/news/1", "/en/bridge", "/mainland"]
)
def test_any_other_page(ending):
    assert not is_home_page(f"https://a.example{ending}")
