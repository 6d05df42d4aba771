"""Stories that prove to be one are merged, and an editor can merge, move, fold and pin."""

import json
from collections import defaultdict
from itertools import chain, permutations
from uuid import uuid4

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import newsfold
from dev.articles import abridged, copy_of, make_article
from newsfold.engine.restore import restore
from newsfold.events import Withdrawal
from newsfold.index import regroup
from newsfold.index.draft import Draft
from newsfold.index.results import trace_of
from newsfold.store.memory import MemoryStore
from newsfold.store.redis import RedisStore
from tests.engine.consumer import consume
from tests.engine.feed import NOW, Feed, on_day
from tests.engine.test_invariants import seeded
from tests.engine.test_pages import edited

A, B = make_article(1) | {"source": "Wire"}, make_article(2) | {"source": "Daily"}
# The first two are too far apart to be compared. The third lies between them.
EARLY, LATE, BRIDGE = on_day(A, 0), on_day(abridged(A, 1), 5), on_day(abridged(A, 2), 2.5)


def roomy(**settings):
    return Feed(MemoryStore(), **settings)


def rebuilt_from(results):
    feed = roomy()
    feed.offset = len(results)
    _, stories = restore(feed.engine, results, epoch=feed.engine.judge([], now=NOW).epoch)
    feed.stories = {each.story_id: each for each in stories}
    return feed


def shown(feed):
    return [story for story in feed.stories.values() if story.best]


@pytest.mark.parametrize("batch", [1, 2, 500])
def test_two_stories_that_prove_to_be_one_are_merged_into_the_first(batch):
    feed = roomy()
    early, late, copy, bridge = feed.add([EARLY, LATE, copy_of(LATE, 7), BRIDGE], batch)
    assert late.story_id == copy.story_id != early.story_id == bridge.story_id
    whole, merged = feed.stories[early.story_id], feed.stories[late.story_id]
    assert (merged.merged_into, merged.best, merged.first, merged.sources) == (early.story_id, None, None, [])
    assert (merged.article_count, merged.cluster_count, merged.source_count) == (0, 0, 0)
    assert (whole.merged_into, whole.article_count, whole.cluster_count) == (None, 4, 2)
    assert (whole.first.id, whole.first.published_at) == (EARLY["id"], early.published_at)
    assert whole.sources == ["Wire", "outlet 2", "outlet 1", "outlet 7"]


def test_a_round_up_of_two_stories_does_not_merge_them():
    lines = chain(*zip(A["body"].split("\n"), B["body"].split("\n"), strict=True))
    feed = roomy()
    feed.add([A, B, copy_of(A) | {"title": f"{A['title']} {B['title']}", "body": "\n".join(lines)}])
    assert len(shown(feed)) == 2


@pytest.mark.parametrize("later", [copy_of(LATE, 8), abridged(LATE, 8), edited(LATE)], ids=["copy", "near", "revision"])
def test_a_merge_holds_for_another_worker_a_replay_and_a_rebuild(redis, later):
    name = uuid4().hex
    one, other = Feed(RedisStore(redis.url, name)), Feed(RedisStore(redis.url, name))
    arrivals = [one.arrive(record) for record in (EARLY, LATE, BRIDGE)]
    published = one.judge(arrivals, 1)
    rebuilt = rebuilt_from(published)
    assert other.judge(arrivals) == published
    assert other.stories == rebuilt.stories == one.stories
    for feed in (other, rebuilt):
        assert feed.add([later], partition=1)[0].story_id == published[0].story_id
        assert [story.story_id for story in shown(feed)] == [published[0].story_id]


def test_a_withdrawal_reaches_the_story_that_took_its_own_in():
    feed = roomy()
    feed.add([EARLY, LATE, BRIDGE, {"deleted": True, "url": LATE["url"]}, {"deleted": True, "url": A["url"]}], 1)
    [story] = shown(feed)
    assert (story.best.id, story.first.id, story.sources) == (BRIDGE["id"], BRIDGE["id"], ["outlet 2"])
    assert story.article_count == 1


def test_dedupe_and_the_library_give_the_final_story(pipeline, tmp_path):
    records = [EARLY, LATE, BRIDGE]
    (path := tmp_path / "articles.jsonl").write_text("".join(json.dumps(each) + "\n" for each in records))
    done = pipeline.run("dedupe", str(path), "--batch-size", "1", "--stories", str(tmp_path / "stories.jsonl"))
    [story] = map(json.loads, (tmp_path / "stories.jsonl").read_text().splitlines())
    assert [json.loads(line)["story_id"] for line in done.stdout.splitlines()] == [story["story_id"]] * 3
    [story] = newsfold.stories(records)
    assert {event.story_id for event in newsfold.dedupe(records)} == {story.story_id}
    assert story.sources == ["Wire", "outlet 2", "outlet 1"]


def test_a_deduplicator_tells_which_story_an_earlier_id_now_stands_for():
    deduplicator = newsfold.Deduplicator()
    early, late = deduplicator.add_many([EARLY, LATE])
    assert deduplicator.story(late.story_id).best.id == LATE["id"]
    deduplicator.add(BRIDGE)
    story = deduplicator.story(late.story_id)
    assert (story.story_id, story.first.id, story.article_count) == (early.story_id, EARLY["id"], 3)
    assert deduplicator.story("ab" * 12) is deduplicator.story("no id") is None


def test_a_consumer_stops_showing_a_merged_story_in_whatever_order_it_reads():
    feed, states = roomy(), []
    for record in (EARLY, LATE, BRIDGE):
        states += feed.engine.judge([feed.arrive(record)], now=NOW).stories
    for order in permutations(states):
        assert [outlets for _, _, outlets, title, _ in consume(order)[1] if title] == [3]


def correct(feed, change, *arguments):
    """Apply one of the `regroup` functions. An event stands for its trace, and a string for a story's id."""
    index = feed.engine.index
    view = index.view(index.begin())
    draft = Draft(view, feed.engine.scorer, index.window, max(view.head.generations), NOW, with_openings=False)

    def given_as(argument):
        if argument is None or isinstance(argument, str):
            return argument and bytes.fromhex(argument)
        view.read(verdicts=[event_id := bytes.fromhex(argument.event_id)])
        return trace_of(event_id, argument.id, view.verdicts[event_id])

    is_changed = change(draft.groups, *map(given_as, arguments))
    clusters, stories = draft.groups.changed_states()
    assert index.commit(view.head, draft.finish())
    feed.clusters |= {each.cluster_id: each for each in clusters}
    feed.stories |= {each.story_id: each for each in stories}
    return is_changed


def test_a_moved_cluster_is_followed_by_its_copies_and_is_not_merged_back():
    feed = roomy()
    early, late, _ = feed.add([EARLY, LATE, BRIDGE])
    new_id = "ab" * 12
    assert correct(feed, regroup.move, late, None, new_id)
    assert not correct(feed, regroup.move, late, None, "cd" * 12)
    copy, near, _ = feed.add([copy_of(LATE, 8), abridged(LATE, 9), on_day(abridged(A, 3), 2.5)])
    assert copy.story_id == near.story_id == feed.clusters[late.cluster_id].story_id == new_id
    assert {story.story_id: story.first.id for story in shown(feed)}.keys() == {early.story_id, new_id}


def test_a_folded_article_and_its_copies_become_duplicates():
    feed = roomy()
    a, b, copy = feed.add([A, B, copy_of(B)])
    assert correct(feed, regroup.fold, b, a)
    assert not correct(feed, regroup.fold, b, a)
    later = feed.add([B, copy_of(B, 2), abridged(B, 3)])
    assert [(event.duplicate_of, event.story_id) for event in later[:2]] == [(A["id"], a.story_id)] * 2
    assert later[2].story_id == a.story_id
    assert (feed.clusters[b.cluster_id].size, feed.stories[b.story_id].merged_into) == (0, a.story_id)
    assert feed.stories[a.story_id].article_count == 5
    [withdrawal] = feed.add([{"deleted": True, "url": A["url"]}])
    assert withdrawal.replacement.id in (b.id, copy.id, later[1].id)


def test_a_pin_holds_until_it_is_undone_or_its_article_is_withdrawn():
    feed = roomy()
    first, copy = feed.add([A, copy_of(A)])

    def best():
        return feed.stories[first.story_id].best.id, feed.stories[first.story_id].pinned

    for undo in (lambda: correct(feed, regroup.pin, first.story_id, None), lambda: feed.add([gone(copy)])):
        correct(feed, regroup.pin, first.story_id, copy)
        feed.add([copy_of(A, 2)])
        assert best() == (copy.id, True)
        undo()
        assert best() == (first.id, False)


def gone(event):
    return {"deleted": True, "url": event.url}


def crawl(story, outlet, form, day):
    article = make_article(story, sentences=8)
    text = [article, abridged(article, outlet), edited(article), {"deleted": True}][form]
    page = {"id": f"{story}-{outlet}", "url": f"https://{outlet}.example/{story}", "source": f"outlet {outlet}"}
    return on_day(text, day) | page


crawls = st.builds(crawl, st.integers(0, 2), st.integers(0, 4), st.integers(0, 3), st.sampled_from([0, 2.5, 5]))
edits = st.tuples(st.sampled_from(["merge", "move", "split", "fold", "pin"]), st.integers(0, 99), st.integers(0, 99))


@settings(seeded, max_examples=60, phases=[Phase.generate])
@given(st.lists(st.one_of(crawls, crawls, edits), min_size=15, max_size=45))
def test_the_states_count_each_page_once_after_any_merges_and_corrections(steps):
    feed, standing, folded_into = roomy(), {}, {}

    def cluster_of(event):
        cluster_id = event.cluster_id
        while cluster_id in folded_into:
            cluster_id = folded_into[cluster_id]
        return cluster_id

    def story_of(event):
        story_id = feed.clusters[cluster_of(event)].story_id
        while feed.stories[story_id].merged_into:
            story_id = feed.stories[story_id].merged_into
        return story_id

    for number, step in enumerate(steps):
        if isinstance(step, dict):
            [result] = feed.add([step])
            if isinstance(result, Withdrawal):
                standing = {id: event for id, event in standing.items() if id not in result.event_ids}
            elif result.reason != "recrawl":
                standing[result.event_id] = result
        elif current := list({event.url: event for event in standing.values()}.values()):
            action, one, other = step[0], current[step[1] % len(current)], current[step[2] % len(current)]
            sizes, new_id = {id: state.size for id, state in feed.clusters.items()}, f"{number:024x}"
            arguments = {
                "merge": (regroup.merge, story_of(one), story_of(other)),
                "move": (regroup.move, one, story_of(other), new_id),
                "split": (regroup.move, one, None, new_id),
                "fold": (regroup.fold, one, other),
                "pin": (regroup.pin, story_of(one), one),
            }
            correct(feed, *arguments[action])
            emptied = [id for id, size in sizes.items() if size and not feed.clusters[id].size]
            folded_into |= dict.fromkeys(emptied, cluster_of(other))

    stories = defaultdict(list)
    for event in standing.values():
        stories[story_of(event)].append(event)
    newest = {event.url: event.event_id for event in standing.values()}.values()
    replaced = {event.revision_of for event in standing.values()}
    for id, story in feed.stories.items():
        events = stories[id] if story.best else []
        assert bool(story.best) >= any(event.event_id in newest for event in stories[id])
        assert story.article_count == len({event.url for event in events})
        assert story.cluster_count == len(set(map(cluster_of, events)))
        assert sorted(story.sources) == sorted({event.source for event in events})
        picks = {each.event_id for each in (story.best, story.latest, story.first) if each}
        assert picks <= {event.event_id for event in events} - replaced
        assert bool(story.first) == bool(story.best)


@settings(seeded, phases=[Phase.generate])
@given(st.lists(crawls, min_size=15, max_size=40), st.integers(1, 40))
def test_merges_are_the_same_in_any_batches_and_after_a_rebuild(history, batch):
    singly, batched = roomy(), roomy()
    published = singly.add(history, 1)
    batched.add(history, batch)
    # The terms' weights differ a little, so of two members that are equally central, either may be the best.
    for stories in (batched.stories, rebuilt_from(published).stories):
        assert [replace(stories[id], best=None) for id in sorted(stories)] == [
            replace(singly.stories[id], best=None) for id in sorted(singly.stories)
        ]
