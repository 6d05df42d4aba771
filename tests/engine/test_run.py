import gc
from collections import Counter
from datetime import timedelta

from dev.articles import make_article, make_articles
from newsfold.article import Origin
from newsfold.engine.run import Run, arrive
from newsfold.files.summary import Summary
from newsfold.intake.reader import ArticleReader
from newsfold.settings import Settings
from newsfold.store.memory import MemoryStore
from tests.engine.feed import Feed, on_day

BY_NAME = ("verdicts:", "pages:", "texts:")


def test_an_article_whose_window_was_evicted_is_counted_and_noted():
    settings = Settings(batch_size=10)
    records = [*make_articles(100, step=timedelta(days=1), sentences=2), *make_articles(1, seed=1)]
    articles = map(ArticleReader(settings).read, records)
    run, summary = Run(settings, MemoryStore(spare=0), endless=True), Summary(settings)
    events = list(run.results(arrive(article, Origin(row=row), "a", row, 0) for row, article in enumerate(articles, 1)))
    summary.too_old = run.too_old
    assert len(events) == 101
    assert next(summary.notes()).startswith("1 article too old to compare")


def test_a_batch_does_not_touch_the_programs_garbage_collector(monkeypatch):
    feed, seen = Feed(), []
    read = feed.store.read
    monkeypatch.setattr(
        feed.store, "read", lambda wanted: seen.append((gc.isenabled(), gc.get_threshold())) or read(wanted)
    )
    feed.add(make_articles(3))
    assert set(seen) == {(True, gc.get_threshold())}


def test_look_ups_do_not_grow_with_the_years_that_an_archive_spans(monkeypatch):
    def look_ups(days):
        store, asked = MemoryStore(), Counter()
        read = store.read

        def counting(wanted):
            asked.update({"fields": sum(len(own) for name, own in wanted.items() if name.startswith(BY_NAME))})
            return read(wanted)

        monkeypatch.setattr(store, "read", counting)
        settings = Settings(batch_size=10)
        reader = ArticleReader(settings)
        articles = [reader.read(on_day(make_article(n, sentences=2), n * days / 400 - days)) for n in range(400)]
        arrivals = [arrive(article, Origin(row=row), "a", row, 0) for row, article in enumerate(articles)]
        run = Run(settings, store)
        first = list(run.results(arrivals))
        assert list(run.results(arrivals)) == first
        return asked["fields"]

    assert look_ups(3650) < 1.2 * look_ups(365)
