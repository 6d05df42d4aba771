"""What holds for any stream, in any batches."""

from collections import Counter, defaultdict
from uuid import uuid4

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dev.articles import abridged, copy_of, make_article, make_articles
from newsfold.engine.restore import restore
from newsfold.index.inspect import look_up, read_head
from newsfold.store.memory import MemoryStore
from newsfold.store.redis import RedisStore
from tests.engine.feed import NOW, Feed, on_day

seeded = settings(
    max_examples=25, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)


def variant(number, story, share, day):
    article = make_article(story, language=["ko", "zh", "en"][story % 3], sentences=8)
    return on_day(copy_of(article, number) if share is None else abridged(article, number, share=share), day)


streams = st.lists(
    st.tuples(st.integers(0, 3), st.sampled_from([None, 0.0, 0.5, 0.8, 1.0]), st.sampled_from([0, 0, 1, 2, 5])),
    min_size=5,
    max_size=40,
).map(lambda rows: [variant(number, *row) for number, row in enumerate(rows)])
batches = st.integers(1, 40)


def roomy():
    return Feed(MemoryStore())


@seeded
@given(streams, batches)
def test_each_article_is_in_one_cluster_led_by_an_earlier_kept_article(stream, batch):
    feed = roomy()
    events = feed.add(stream, batch)
    kept = {}
    for event in events:
        if event.match:
            named = kept[event.match.event_id]
            assert (event.duplicate_of or event.related_to, event.story_id) == (named.id, named.story_id)
        if event.verdict == "duplicate":
            assert event.cluster_id == event.match.event_id
        else:
            kept[event.cluster_id] = event
            assert event.cluster_id == event.event_id
    assert {name: state.size for name, state in feed.clusters.items()} == Counter(event.cluster_id for event in events)


@seeded
@given(streams, batches)
def test_the_center_is_the_medoid(stream, batch):
    feed = roomy()
    members = defaultdict(list)
    for event in feed.add(stream, batch):
        members[event.cluster_id].append(event.event_id)
    for name, state in feed.clusters.items():
        [found] = look_up(feed.store, name)
        cluster = found.cluster
        assert [card.event_id.hex() for card in found.members] == members[name][:32]
        if len(cluster.members) < 3:
            assert state.center == state.kept
            continue
        vectors = [np.frombuffer(member.sketch, np.int8).astype(float) for member in cluster.members]
        sums = [sum(a @ b / np.linalg.norm(a) / np.linalg.norm(b) for b in vectors) for a in vectors]
        center = members[name].index(state.center.event_id)
        assert sums[center] == pytest.approx(max(sums))


@seeded
@given(streams, batches, batches, st.integers(0, 40))
def test_a_replay_changes_nothing(stream, batch, replay_batch, crash_after):
    feed, undisturbed = roomy(), roomy()
    arrivals = [feed.arrive(record) for record in stream]
    before_the_crash = feed.judge(arrivals[:crash_after], batch)
    events = feed.judge(arrivals, replay_batch)
    assert events[:crash_after] == before_the_crash
    assert feed.judge(arrivals + arrivals, batch) == events + events
    assert read_head(feed.store).sequence == len(stream)
    assert [event.cluster_id for event in undisturbed.judge(arrivals, batch)] == [event.cluster_id for event in events]


@seeded
@given(stream=streams, batch=batches)
def test_memory_and_redis_give_the_same_events(redis, stream, batch):
    store = RedisStore(redis.url, uuid4().hex)
    assert Feed(store).add(stream, batch) == roomy().add(stream, batch)
    store.close()


@seeded
@given(streams, batches)
def test_a_restored_index_goes_on_as_the_original_does(stream, batch):
    original, rebuilt = roomy(), roomy()
    arrivals = [original.arrive(record) for record in stream]
    half = len(arrivals) // 2
    published = original.judge(arrivals[:half], batch)
    epoch = rebuilt.engine.judge([], now=NOW).epoch
    for start in range(0, half, batch):
        restore(rebuilt.engine, published[start : start + batch], epoch=epoch)
    assert rebuilt.judge(arrivals, batch) == original.judge(arrivals, batch)


def test_the_batch_size_changes_at_most_one_verdict_in_200():
    originals = list(make_articles(150, sentences=8))
    stream = originals + [abridged(each, n, share=n / 4) for n in range(4) for each in originals]
    small, large = (roomy().verdicts(*stream, batch=batch) for batch in (7, 500))
    assert sum(a != b for a, b in zip(small, large, strict=True)) <= len(stream) / 200


@pytest.fixture
def loser_to(redis):
    """Gives a feed whose first commit comes just after another's, of these articles."""

    def make(articles):
        name = uuid4().hex
        winner, loser = Feed(RedisStore(redis.url, name)), Feed(RedisStore(redis.url, name))
        commit = loser.store.commit

        def commit_too_late(change):
            loser.store.commit = commit
            winner.add(articles, partition=1)
            return commit(change)

        loser.store.commit = commit_too_late
        return loser

    return make


def test_the_loser_of_a_race_sees_the_winners_articles(loser_to):
    article = make_article(1)
    loser = loser_to([article])
    judged = loser.engine.judge([loser.arrive(abridged(article))], now=NOW)
    assert (judged.conflicts, judged.events[0].duplicate_of) == (1, article["id"])


def reprints(count, first=0):
    article = make_article(1)
    return [copy_of(article, first + n) | {"body": article["body"] + " *" * n} for n in range(1, count + 1)]


def test_texts_that_a_lost_race_made_exact_copies_do_not_crowd_out_their_originals(loser_to):
    events = loser_to(reprints(14)).add(reprints(15, first=100))
    assert [event.reason for event in events] == ["exact_copy"] * 14 + ["copy"]


def test_nor_do_they_take_room_in_the_buckets(loser_to):
    loser, patient = loser_to(reprints(5)), Feed()
    patient.add(reprints(5))
    for feed in (loser, patient):
        feed.add(reprints(5, first=100))
    assert read_head(loser.store).slices[1].postings == read_head(patient.store).slices[1].postings


def test_term_counts_outlive_the_process():
    first, steady = roomy(), roomy()
    for feed in (first, steady):
        feed.add(make_articles(100))
    first.engine.flush()
    later = [steady.arrive(abridged(article, share=0.4)) for article in make_articles(20)]
    assert Feed(first.store).judge(later) == steady.judge(later)


@pytest.mark.parametrize("size", [30, 300])
def test_a_batch_takes_seven_round_trips_whatever_its_size(redis, size):
    name = uuid4().hex
    Feed(RedisStore(redis.url, name)).add(make_articles(300), partition=1)
    feed = Feed(RedisStore(redis.url, name))
    feed.add([make_article(0, seed=1)])
    before = feed.store.round_trips
    feed.add(
        [each for article in make_articles(size // 3) for each in (abridged(article), copy_of(article, 2), article)]
    )
    assert feed.store.round_trips - before == 7
