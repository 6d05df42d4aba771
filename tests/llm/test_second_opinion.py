"""What the engine asks, and what it does with the answers."""

from contextlib import closing
from uuid import uuid4

import pytest

from dev.articles import abridged, copy_of, make_article, make_articles, rewritten
from newsfold.engine.batch import Engine
from newsfold.engine.restore import restore
from newsfold.index.inspect import read_head
from newsfold.llm.advisers import Advice
from newsfold.llm.usage import Usage
from newsfold.store.memory import MemoryStore
from newsfold.store.protocol import Change
from newsfold.store.redis import RedisStore
from tests.engine.feed import NOW, Feed

FIRST = make_article(0)
REWRITE = rewritten(FIRST)
SCORER_KEEPS, SCORER_DROPS = 1, 0.01
"""Thresholds at which the scorer's verdict on a rewrite is certain, whatever its weights."""


class Script:
    """Answers each pair with a word, or by the two ids. None is a server that is down."""

    def __init__(self, judge):
        self.judge = judge if callable(judge) else lambda new, earlier: judge
        self.questions = []

    def ask(self, questions):
        self.questions += questions
        answers = [[self.judge(each.new.id, earlier.id) for earlier in each.earlier] for each in questions]
        return Advice([words if all(words) else None for words in answers], Usage(questions=len(questions)))

    @property
    def shown(self):
        return {each.new.id: [earlier.id for earlier in each.earlier] for each in self.questions}


def advised(judge, store=None, **settings):
    feed, script = Feed(store, **settings), Script(judge)
    feed.engine = Engine(feed.engine.settings, feed.store, script)
    return feed, script


class Recording(MemoryStore):
    """Keeps the last value of every field that was written."""

    def __init__(self):
        super().__init__()
        self.written = {}

    def commit(self, change: Change):
        self.written |= {(table, field): value for table, own in change.put.items() for field, value in own.items()}
        return super().commit(change)

    @property
    def everything(self):
        return b"".join(self.written.values())


@pytest.mark.parametrize("batch", [1, 2])
@pytest.mark.parametrize(
    ("word", "threshold", "verdict", "dropped", "kept"),
    [
        ("same", SCORER_KEEPS, "duplicate", 1, 0),
        ("same", SCORER_DROPS, "duplicate", 0, 0),
        ("follow_up", SCORER_DROPS, "related", 0, 1),
        ("different", SCORER_DROPS, "unique", 0, 1),
        ("different", SCORER_KEEPS, "unique", 0, 0),
        ("unsure", SCORER_DROPS, "related", 0, 1),
    ],
)
def test_each_answer_has_its_effect(word, threshold, verdict, dropped, kept, batch):
    feed, script = advised(word, threshold=threshold)
    first, event = feed.add([FIRST, REWRITE], batch)
    assert (event.verdict, event.rule) == (verdict, "llm")
    assert (event.story_id == first.story_id) == (word != "different")
    assert script.shown == {REWRITE["id"]: [FIRST["id"]]}
    assert FIRST["body"].split()[0] in script.questions[0].earlier[0].opening
    assert read_head(feed.store).llm == Usage(questions=1, dropped=dropped, kept=kept)


def test_unsure_leaves_a_link_to_the_scorer():
    feed, _ = advised("unsure", threshold=SCORER_KEEPS)
    assert feed.add([FIRST, REWRITE]) == Feed(threshold=SCORER_KEEPS).add([FIRST, REWRITE])


def test_without_answers_the_events_are_those_of_the_scorer_alone():
    originals = list(make_articles(30))
    articles = originals + [make(each, n) for each in originals for n, make in enumerate((rewritten, abridged))]
    feed, script = advised(None)
    assert feed.add(articles, batch=25) == Feed().add(articles, batch=25)
    assert script.questions


def test_copies_recrawls_revisions_and_strangers_are_not_asked_about():
    revision = rewritten(FIRST) | {name: FIRST[name] for name in ("id", "url", "source")}
    feed, script = advised("different")
    events = feed.add([FIRST, FIRST, copy_of(FIRST), abridged(FIRST, 2), make_article(1), revision])
    assert [event.reason for event in events] == ["new", "recrawl", "exact_copy", "copy", "new", "revision"]
    assert script.questions == []


def test_it_cannot_hide_a_near_copy_with_a_changed_figure():
    report = FIRST | {"body": f"{FIRST['body']}\n이 사고로 3명이 숨졌다."}
    update = copy_of(FIRST, 2) | {"body": f"{FIRST['body']}\n이 사고로 7명이 숨졌다."}
    feed, _ = advised("same")
    *_, event = feed.add([report, REWRITE, update])
    assert (event.verdict, event.rule) == ("related", "changed_figure")


def test_it_is_shown_the_article_that_readers_got_and_not_a_dropped_one():
    feed, script = advised("same", threshold=SCORER_DROPS)
    later = rewritten(REWRITE, 2)
    feed.add([FIRST, REWRITE])
    *_, event = feed.add([abridged(FIRST, 3), later])
    assert script.shown[later["id"]] == [FIRST["id"]]
    assert event.duplicate_of == FIRST["id"]


@pytest.mark.parametrize("batch", [1, 10])
def test_it_drops_the_repeat_of_an_article_that_only_it_has_kept(batch):
    feed, script = advised(lambda new, old: "follow_up" if old == FIRST["id"] else "same", threshold=SCORER_DROPS)
    _, kept, event = feed.add([FIRST, REWRITE, rewritten(REWRITE, 2)], batch)
    assert (kept.verdict, event.duplicate_of) == ("related", REWRITE["id"])
    assert [bool(each.opening) for each in script.questions[-1].earlier] == [True, True]


@pytest.mark.parametrize(("on_first", "verdict"), [("same", "duplicate"), ("follow_up", "related")])
def test_the_answer_on_the_delivered_article_outranks_that_on_one_dropped_meanwhile(on_first, verdict):
    later = rewritten(FIRST, 2)
    pair = later["id"], FIRST["id"]
    feed, _ = advised(lambda *ids: on_first if ids == pair else "same", threshold=SCORER_KEEPS)
    assert feed.verdicts(FIRST, REWRITE, later) == ["unique", "duplicate", verdict]


def test_at_most_four_are_shown():
    feed, script = advised("follow_up", threshold=SCORER_KEEPS)
    feed.add([FIRST, *(rewritten(FIRST, number) for number in range(8))])
    assert max(map(len, script.shown.values())) == 4


def test_the_most_doubtful_come_first_and_a_narrower_band_asks_only_those():
    originals = list(make_articles(12))
    articles = originals + [rewritten(each) for each in originals]
    scores = {event.id: event.scores.match for event in Feed(threshold=SCORER_KEEPS).add(articles)[12:]}
    feed, script = advised(None, threshold=SCORER_KEEPS)
    feed.add(articles)
    in_order = [scores[id] for id in script.shown]
    assert in_order == sorted(scores.values(), reverse=True)

    feed, narrow = advised(None, threshold=SCORER_KEEPS, llm_band=1 - in_order[6])
    feed.add(articles)
    assert list(narrow.shown) == list(script.shown)[: len(narrow.shown)] != list(script.shown)


def test_the_users_own_settings_outrank_it():
    for rule, settings in {
        "drop_copies": {"drop": "copies"},
        "avoided_source": {"avoid_sources": FIRST["source"]},
    }.items():
        feed, _ = advised("same", **settings)
        _, event = feed.add([FIRST, REWRITE])
        assert (event.verdict, event.rule) == ("related", rule)


def test_a_replay_gets_the_stored_verdict_and_asks_nothing():
    feed, script = advised("follow_up", threshold=SCORER_DROPS)
    arrivals = [feed.arrive(FIRST), feed.arrive(REWRITE)]
    events = feed.judge(arrivals)
    script.judge = lambda *_: "same"
    assert feed.judge(arrivals) == events
    assert len(script.questions) == 1


def test_restored_events_keep_their_verdicts_and_get_their_openings_back():
    feed, _ = advised("same", threshold=SCORER_KEEPS)
    events = feed.add([FIRST, REWRITE])
    again, script = advised("same", threshold=SCORER_KEEPS)
    again.offset = 2
    restore(again.engine, events, epoch=again.engine.judge([], now=NOW).epoch)
    assert script.questions == []
    assert again.verdicts(rewritten(FIRST, 2)) == ["duplicate"]
    assert [bool(each.opening) for each in script.questions[0].earlier] == [True]


def test_an_article_stored_without_an_opening_is_shown_by_its_title():
    before = Feed()
    before.add([FIRST])
    feed, script = advised("same", before.store)
    feed.add([REWRITE], partition=1)
    assert [(each.title, each.opening) for each in script.questions[0].earlier] == [(FIRST["title"], "")]


def test_only_kept_articles_have_an_opening_and_a_withdrawal_erases_it():
    plain, (feed, script) = Feed(Recording()), advised("same", Recording())
    for each in (plain, feed):
        each.add([FIRST, REWRITE, abridged(FIRST, 2)])
    opening = script.questions[0].earlier[0].opening.encode()
    assert opening not in plain.store.everything
    assert len(opening) < len(feed.store.everything) - len(plain.store.everything) < 1000
    feed.add([{"deleted": True, "url": FIRST["url"]}])
    assert opening not in feed.store.everything


def test_a_withdrawal_erases_the_opening_of_every_version():
    revision = make_article(1) | {name: FIRST[name] for name in ("id", "title", "url", "source")}
    revision["body"] += "\n" + FIRST["body"]
    feed, _ = advised("different", Recording())
    assert feed.add([FIRST, revision])[1].reason == "revision"
    starts = [" ".join(each["body"].split()[:8]).encode() for each in (FIRST, revision)]
    assert all(start in feed.store.everything for start in starts)
    feed.add([{"deleted": True, "url": FIRST["url"]}])
    assert not any(start in feed.store.everything for start in starts)


def test_others_write_while_the_model_thinks_and_a_lost_attempt_asks_nothing_again(redis, cleanup, monkeypatch):
    name = uuid4().hex
    ours, theirs = (cleanup.enter_context(closing(RedisStore(redis.url, name))) for _ in range(2))
    other, articles = Feed(theirs), make_articles(9, seed=1)

    def slowly(new, earlier):
        assert other.engine.judge([other.arrive(next(articles), partition=1)], now=NOW).conflicts == 0
        return "same"

    feed, script = advised(slowly, ours, threshold=SCORER_KEEPS)
    feed.add([FIRST])

    def overtaken(change):
        monkeypatch.undo()
        other.add([next(articles)], partition=1)
        return ours.commit(change)

    monkeypatch.setattr(ours, "commit", overtaken)
    judged = feed.engine.judge([feed.arrive(REWRITE)], now=NOW)
    assert (judged.events[0].verdict, judged.conflicts, len(script.questions)) == ("duplicate", 1, 1)
    assert read_head(ours).llm.questions == 1
