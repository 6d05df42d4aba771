"""Merge, move, fold, pin, release and withdraw, in the engine."""

from random import Random

import pytest
from msgspec.structs import replace

from dev.articles import abridged, copy_of, make_articles
from newsfold.events import Event
from tests.engine.consumer import shown
from tests.engine.desk import Desk
from tests.faults.promise import Audit, audit_published, changing_news, edition, withdrawal

A, B, C = make_articles(3)


def counts(story):
    return story.article_count, story.cluster_count


def test_a_merge_happens_once_and_later_articles_join_the_story_that_stays():
    desk = Desk()
    a, b = desk.add([A, B])
    assert [desk.correct("merge", story_id=b.story_id, into=a.story_id).outcome for _ in "12"] == ["done", "unchanged"]
    assert desk.correct("merge", story_id=a.story_id, into=b.story_id).outcome == "unchanged"
    for each in (desk.rebuilt(), desk):
        assert (each.stories[b.story_id].merged_into, counts(each.stories[a.story_id])) == (a.story_id, (2, 2))
        assert each.add([copy_of(B)])[0].story_id == a.story_id


@pytest.mark.parametrize("moves_the_first", [False, True])
def test_a_cluster_that_is_moved_out_starts_one_story_however_often_that_is_asked(moves_the_first):
    desk = Desk()
    a, b, c = desk.add([A, B, C])
    desk.correct("merge", story_id=b.story_id, into=a.story_id)
    article, event = (A, a) if moves_the_first else (B, b)
    [copy] = desk.add([copy_of(article)])
    moved = desk.correct("move", copy)
    assert (moved.outcome, moved.story_id) == ("done", a.story_id)
    desk.correct("move", c, into=moved.into)
    for each in (desk.rebuilt(), desk):
        assert each.correct("move", event).outcome == each.correct("move", c, into=moved.into).outcome == "unchanged"
        assert (counts(each.stories[a.story_id]), counts(each.stories[moved.into])) == ((1, 1), (3, 2))
        assert each.clusters[event.cluster_id].story_id == each.add([abridged(article, 2)])[0].story_id == moved.into


def test_a_folded_repeat_leaves_readers_stays_counted_and_can_be_released_again_and_again():
    desk = Desk()
    a, b, _ = desk.add([A, B, copy_of(B)])
    assert [desk.correct("fold", b, into=a).outcome for _ in "12"] == ["done", "unchanged"]
    told = desk.results[-1]
    assert (told.reason, told.event_ids, told.replacement.event_id) == ("repeat", [b.event_id], a.event_id)
    assert shown(desk.results) == [(A["title"], A["body"])]
    for each in (desk.rebuilt(), desk):
        assert (each.clusters[a.cluster_id].size, counts(each.stories[a.story_id])) == (3, (3, 1))
        assert {event.duplicate_of for event in each.add([B, copy_of(B, 2)])} == {A["id"]}
        for _ in range(2):
            assert [each.correct("release", b).outcome for _ in "12"] == ["done", "unchanged"]
            released = each.results[-1]
            assert (released.related_to, released.story_id) == (A["id"], a.story_id)
            assert shown(each.results) == sorted((one["title"], one["body"]) for one in (A, B))
            assert each.correct("fold", b, into=a).id == released.event_id
        assert counts(each.stories[a.story_id]) == counts(each.rebuilt().stories[a.story_id]) == (4, 1)


def test_a_folded_repeat_stands_in_when_the_article_that_it_repeats_is_withdrawn():
    desk = Desk()
    a, b = desk.add([A, B])
    desk.correct("fold", b, into=a)
    desk.add([withdrawal(A)])
    assert shown(desk.results) == shown(desk.results[::-1]) == [(B["title"], "")]
    desk.correct("withdraw", b)
    assert shown(desk.results) == []


def test_a_folded_stand_in_gives_way_when_its_page_is_delivered_again():
    desk = Desk()
    a, b = desk.add([A, B])
    desk.correct("fold", b, into=a)
    desk.add([withdrawal(A), B], batch=1)
    assert shown(desk.results) == [(B["title"], B["body"])]


def test_a_released_article_is_not_replaced_from_the_cluster_that_it_has_left():
    desk = Desk()
    _, copy = desk.add([A, copy_of(A)])
    desk.correct("release", copy)
    assert desk.add([withdrawal(copy_of(A))])[0].replacement is None


def test_a_revised_page_that_was_folded_and_released_does_not_move_with_its_former_host():
    desk = Desk()
    a, _, b = desk.add([A, edition(B, 1), edition(B, 2)])
    desk.correct("fold", b, into=a)
    desk.correct("release", b)
    story_id = desk.correct("move", a).into
    desk.add([withdrawal(B)])
    assert desk.stories[story_id].article_count == desk.rebuilt().stories[story_id].article_count == 1


def test_an_old_version_stands_for_the_page_as_readers_now_have_it():
    desk = Desk()
    a, b, new_a, new_b = desk.add([edition(A, 1), edition(B, 1), edition(A, 2), edition(B, 2)])
    assert desk.correct("fold", b, into=new_b).outcome == "refused"
    folded = desk.correct("fold", b, into=a)
    assert (folded.id, folded.into) == (new_b.event_id, new_a.event_id)
    assert [title for title, _ in shown(desk.results)] == [new_a.title]


def test_a_pin_holds_until_it_is_undone_and_a_replay_does_not_bring_it_back():
    desk = Desk()
    a, copy = desk.add([A, abridged(A)])
    assert [desk.correct("pin", copy).outcome for _ in "12"] == ["done", "unchanged"]
    for each in (desk.rebuilt(), desk):
        each.add([copy_of(A, 2)])
        assert each.stories[a.story_id].best.event_id == copy.event_id
    assert [desk.correct("pin", story_id=a.story_id).outcome for _ in "12"] == ["done", "unchanged"]
    for each in (desk.rebuilt(), desk):
        assert each.apply(desk.received[0])[0] == desk.corrected[0]
        assert each.stories[a.story_id].best.event_id == a.event_id


def test_a_second_withdrawal_tells_readers_nothing_unless_the_first_was_a_crawlers():
    desk = Desk()
    a, _ = desk.add([A, withdrawal(A)])
    assert [desk.correct("withdraw", a).outcome for _ in "12"] == ["done", "unchanged"]
    assert [each.reason for each in desk.results[1:]] == [None, "editor"]
    assert desk.rebuilt().correct("withdraw", a).outcome == "unchanged"


def test_what_cannot_be_done_is_refused_with_a_reason_and_changes_nothing():
    desk = Desk(key="region")
    a, copy, b, c, elsewhere = desk.add([A, copy_of(A), B, C, A | {"url": "https://x.example/1", "region": "south"}])
    desk.add([withdrawal(C)])
    before = dict(desk.stories), list(desk.results)
    for reason, refused in [
        ("of itself", desk.correct("fold", a, into=a)),
        ("its own duplicates", desk.correct("fold", a, into=copy)),
        ("was not delivered", desk.correct("fold", copy, into=b)),
        ("was withdrawn", desk.correct("fold", b, into=c)),
        ("was withdrawn", desk.correct("pin", c)),
        ("different keys", desk.correct("fold", elsewhere, into=a)),
        ("different keys", desk.correct("merge", story_id=elsewhere.story_id, into=a.story_id)),
        ("No story", desk.correct("move", a, into="0" * 24)),
    ]:
        assert (refused.outcome, reason in refused.detail) == ("refused", True), refused.detail
    assert (desk.stories, desk.results) == before


def outline(desk):
    """Of its stories. An unpinned best article may differ after a rebuild, which weighs words afresh."""
    return {id: replace(story, best=story.best if story.pinned else None) for id, story in desk.stories.items()}


def correct_at_random(desk, random):
    events = [each for each in desk.results if isinstance(each, Event)][-40:]
    if not events:
        return
    one, other = random.choice(events), random.choice(events)
    action = random.choice(["merge", "move", "move", "fold", "fold", "pin", "release", "release", "withdraw"])
    if action == "merge":
        desk.correct(action, story_id=one.story_id, into=other.story_id)
    elif action == "move":
        desk.correct(action, one, into=random.choice([None, other.story_id]))
    elif one.reason != "recrawl":
        desk.correct(action, one, into=other if action == "fold" else None)


@pytest.mark.parametrize("seed", range(4))
def test_any_mix_of_corrections_keeps_the_counts_right_through_a_replay_and_a_rebuild(seed):
    desk, random = Desk(), Random(seed)
    for record in changing_news(150, random):
        desk.add([record])
        if random.random() < 0.4:
            correct_at_random(desk, random)
    assert audit_published(desk.published()) == Audit()
    rebuilt = desk.rebuilt()
    assert outline(rebuilt) == outline(desk)
    assert audit_published(rebuilt.published()) == Audit()
    for each in (desk, rebuilt):
        assert [each.apply(received)[0] for received in desk.received] == desk.corrected
    assert outline(rebuilt) == outline(desk)
