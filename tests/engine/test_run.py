import gc
from datetime import timedelta

import pytest

from dev.articles import make_articles
from newsfold.article import Origin
from newsfold.engine.run import Run, arrive
from newsfold.files.summary import Summary
from newsfold.intake.reader import ArticleReader
from newsfold.settings import Settings
from newsfold.store.memory import MemoryStore
from tests.engine.feed import Feed


def test_an_article_whose_window_was_evicted_is_counted_and_noted():
    settings = Settings(batch_size=10)
    records = [*make_articles(100, step=timedelta(days=1), sentences=2), *make_articles(1, seed=1)]
    articles = map(ArticleReader(settings).read, records)
    run, summary = Run(settings, MemoryStore(spare=0), endless=True), Summary(settings)
    events = list(run.results(arrive(article, Origin(row=row), "a", row, 0) for row, article in enumerate(articles, 1)))
    summary.too_old = run.too_old
    assert len(events) == 101
    assert next(summary.notes()).startswith("1 article too old to compare")


@pytest.mark.parametrize("collects", [True, False])
def test_a_batch_leaves_the_garbage_collector_as_it_was(collects):
    try:
        (gc.enable if collects else gc.disable)()
        Feed().add(make_articles(3))
        assert gc.isenabled() == collects
    finally:
        gc.enable()
