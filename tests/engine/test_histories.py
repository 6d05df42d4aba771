"""What holds for any history of re-crawls, revisions, copies and withdrawals."""

from collections import defaultdict

from hypothesis import given, settings
from hypothesis import strategies as st

from dev.articles import abridged, make_article
from newsfold.engine.restore import restore
from newsfold.events import Withdrawal
from newsfold.store.memory import MemoryStore
from tests.engine.feed import NOW, Feed
from tests.engine.test_invariants import seeded

STORIES = [make_article(number, sentences=8) for number in range(2)]
TEXTS = [
    lambda article: article,
    lambda article: article | {"body": article["body"] + "\n그 뒤 3명이 다쳤다."},
    lambda article: article | {"body": article["body"] + "\n그 뒤 4명이 숨졌다."},
    lambda article: article | {"body": article["body"][:150] + "..."},
    abridged,
    lambda _: {"deleted": True},
]


def crawl(story, outlet, text):
    page = {"id": f"{story}-{outlet}", "url": f"https://{outlet}.example/{story}", "source": f"outlet {outlet}"}
    return TEXTS[text](STORIES[story]) | page


histories = st.lists(st.builds(crawl, st.integers(0, 1), st.integers(0, 3), st.integers(0, 5)), min_size=8, max_size=40)
batches = st.integers(1, 40)
many = settings(seeded, max_examples=40)


def outcome(results):
    return [
        (each.verdict, each.event_ids if isinstance(each, Withdrawal) else (each.reason, each.story_id))
        for each in results
    ]


@many
@given(histories, batches)
def test_the_states_count_what_is_not_withdrawn(history, batch):
    feed = Feed(MemoryStore())
    standing, delivered = {}, set()
    for result in feed.add(history, batch):
        if isinstance(result, Withdrawal):
            assert set(result.event_ids) >= {id for id, event in standing.items() if event.url == result.url}
            standing = {id: event for id, event in standing.items() if id not in result.event_ids}
        elif result.reason != "recrawl":
            assert result.match is None or result.match.event_id in delivered & standing.keys()
            standing[result.event_id] = result
            delivered |= {result.event_id} if result.verdict != "duplicate" else set()
    clusters, stories = defaultdict(list), defaultdict(list)
    for event in standing.values():
        clusters[event.cluster_id].append(event)
        stories[event.story_id].append(event)
    assert {id: state.size for id, state in feed.clusters.items()} == {id: len(clusters[id]) for id in feed.clusters}
    newest = {event.url: id for id, event in standing.items()}
    replaced = {event.revision_of for event in standing.values()}
    for id, story in feed.stories.items():
        counts = [len({getattr(event, name) for event in stories[id]}) for name in ("url", "cluster_id", "source")]
        assert [story.article_count, story.cluster_count, story.source_count] == (counts if story.best else [0, 0, 0])
        assert bool(story.best) >= any(event.event_id in newest.values() for event in stories[id])
        assert {each.event_id for each in (story.best, story.latest) if each} <= standing.keys() - replaced


@many
@given(histories, batches)
def test_the_batch_size_and_a_replay_change_no_verdict(history, batch):
    feed, singly = Feed(MemoryStore()), Feed(MemoryStore())
    arrivals = list(map(feed.arrive, history))
    first = outcome(feed.judge(arrivals, batch))
    assert first == outcome(singly.judge(arrivals, 1)) == outcome(feed.judge(arrivals))


@many
@given(histories, batches)
def test_a_restored_index_has_the_same_states_and_goes_on_alike(history, batch):
    original, rebuilt = Feed(MemoryStore()), Feed(MemoryStore())
    arrivals = list(map(original.arrive, history))
    half = 2 * len(arrivals) // 3
    published = original.judge(arrivals[:half], batch)
    clusters, stories = restore(rebuilt.engine, published, epoch=rebuilt.engine.judge([], now=NOW).epoch)
    assert {each.story_id: each for each in stories} == original.stories
    assert {each.cluster_id: each for each in clusters} == original.clusters
    assert outcome(rebuilt.judge(arrivals, batch)) == outcome(original.judge(arrivals, batch))
