"""The contract's rules that hold whatever the scorer."""

import pytest

from dev.articles import abridged, copy_of, make_article, make_articles
from newsfold.index.inspect import look_up, summarize
from tests.engine.feed import Feed, on_day

A, B = make_article(1), make_article(2)


@pytest.mark.parametrize("batch", [1, 500])
def test_copies_are_caught_within_a_batch_and_across_batches(batch):
    kept, exact, near, again, other = Feed().add([A, copy_of(A), abridged(A, 2), A, B], batch)
    assert [event.reason for event in (kept, exact, near, again, other)] == [
        "new",
        "exact_copy",
        "copy",
        "recrawl",
        "new",
    ]
    for event in (exact, near, again):
        assert (event.duplicate_of, event.cluster_id, event.story_id) == (A["id"], kept.event_id, kept.event_id)
        assert (event.match.event_id, event.match.title, event.match.url) == (kept.event_id, A["title"], A["url"])


def test_an_exact_copy_of_a_duplicate_names_the_kept_article():
    *_, last = Feed().add([A, abridged(A), copy_of(abridged(A), 2)], batch=1)
    assert (last.reason, last.duplicate_of) == ("exact_copy", A["id"])


def test_an_id_or_a_url_alone_makes_no_duplicate():
    assert Feed().verdicts(A, B | {"id": A["id"], "url": A["url"]}) == ["unique", "unique"]


def test_a_title_alone_is_known_later_only_by_its_id_or_url():
    headline = {"id": "1", "url": "https://news.example/1", "title": "오늘의 운세"}
    same_url = headline | {"id": "2", "url": "http://news.example/1?utm_source=feed"}
    another_page = headline | {"id": "3", "url": "https://news.example/3"}
    days = [on_day(article, 10 * number) for number, article in enumerate([headline, same_url, another_page])]
    assert Feed().verdicts(*days) == ["unique", "duplicate", "unique"]


def test_keys_keep_even_exact_copies_apart_and_those_without_one_share_a_key():
    regions = ["east", "west", "east", None, None]
    events = Feed(key="region").add([copy_of(A, number) | {"region": region} for number, region in enumerate(regions)])
    assert [event.key for event in events] == ["east", "west", "east", "", ""]
    assert [event.verdict for event in events] == ["unique", "unique", "duplicate", "unique", "duplicate"]


@pytest.mark.parametrize(("drop", "verdict"), [("reports", "related"), ("stories", "duplicate")])
def test_a_full_report_after_its_flash_is_dropped_only_with_drop_stories(drop, verdict):
    flash, report = Feed(drop=drop).add([A | {"id": "flash", "url": None, "body": A["body"].split("\n")[0]}, A])
    assert (report.verdict, report.story_id, report.match.event_id) == (verdict, flash.story_id, flash.event_id)


@pytest.mark.parametrize("batch", [50, 2000])
def test_a_flood_of_duplicates_leaves_its_cluster_and_its_neighbours_in_reach(batch):
    feed = Feed()
    neighbour = B | {"title": " ".join(A["title"].split()[:4] + B["title"].split()[4:])}
    flood = [abridged(A, number, share=0.9) | {"source": None} for number in range(1000)]
    *_, last, last_neighbour = feed.add([A, neighbour, *flood, abridged(A, 5000), abridged(neighbour)], batch)
    assert (last.duplicate_of, last_neighbour.duplicate_of) == (A["id"], B["id"])
    assert summarize(feed.store).largest_cluster == 1002


def test_a_cluster_of_10000_costs_no_more_to_extend_than_one_of_2000():
    class Metered(Feed):
        def cost_of(self, records):
            """The bytes read and written."""
            sizes, read, commit = [], self.store.read, self.store.commit

            def measure(tables):
                sizes.extend(len(value) for table in tables.values() for value in table.values())
                return tables

            self.store.read = lambda wanted: measure(read(wanted))
            self.store.commit = lambda change: measure(change.put) and commit(change)
            self.add(records)
            self.store.read, self.store.commit = read, commit
            return sum(sizes)

    feed, article = Metered(), make_article(1, sentences=8)
    copies = [copy_of(article, n) if n % 4 else abridged(article, n, share=0.9) for n in range(1, 10_000)]
    feed.add([article, *copies[:2000]])
    feed.engine.flush()
    early = feed.cost_of(copies[2000:2040])
    feed.add(copies[2040:-40])
    feed.engine.flush()
    assert feed.cost_of(copies[-40:]) < 1.2 * early
    assert [state.size for state in feed.clusters.values()] == [10_000]


def test_every_version_can_be_looked_up_by_id_event_id_or_url():
    feed = Feed()
    events = feed.add(
        [A, abridged(A), A | {"body": A["body"] + "\n그 뒤 3명이 다쳤다."}, *make_articles(5, seed=1)], batch=2
    )
    for name in (A["id"], A["url"] + "?utm_source=x"):
        assert [found.event.event_id for found in look_up(feed.store, name)] == [events[0].event_id, events[2].event_id]
    [found] = look_up(feed.store, events[1].event_id)
    assert (found.cluster.size, found.compared_fingerprint) == (2, look_up(feed.store, A["id"])[0].fingerprint)
    assert look_up(feed.store, "nobody") == []
