"""Merge, move, fold and pin on a running pipeline: by command, through a crash and a rebuild, and as readers see it."""

import json
from contextlib import closing

import pytest

from dev.articles import abridged, copy_of, make_articles
from newsfold.corrections import Correction
from newsfold.errors import NewsfoldError
from newsfold.store.redis import RedisStore
from newsfold.worker.editor import Unanswered, correct, correct_all
from tests.engine.consumer import consume
from tests.engine.test_merges import BRIDGE, EARLY, LATE
from tests.faults import faulty_worker
from tests.faults.promise import SOON_EXPELLED, assert_promise, by_id, newest, wait_for_members


@pytest.fixture
def store(pipeline):
    with closing(RedisStore(pipeline.settings.redis, pipeline.name)) as store:
        yield store


def front_page(pipeline):
    """What the consumer of the docs shows: the URLs of its articles, and the outlets of each story by its best URL."""
    topics = pipeline.topics
    pipeline.wait_until_done()
    articles, stories = consume(pipeline.events(topics.unique, topics.withdrawn, topics.stories))
    return {url for _, url, _, _ in articles}, {url: outlets for _, _, outlets, _, url in stories if url}


def stories(pipeline):
    pipeline.wait_until_done()
    return newest(pipeline.events(pipeline.topics.stories), "story_id")


def test_each_correction_happens_once_reaches_readers_outlives_a_rebuild_and_becomes_a_label(pipeline, store):
    a, b, c, d, e = (each | {"source": each["id"]} for each in make_articles(5))
    short = abridged(a)
    worker = pipeline.start_worker()
    positions = pipeline.produce([a, short, b, c, d, e], partition=0)
    events = by_id(pipeline)
    assert pipeline.run("merge", b["url"], events[a["id"]]["story_id"]).returncode == 0
    assert "is moved to the story" in pipeline.run("move", c["id"], a["id"]).stdout
    assert "has already" not in pipeline.run("move", b["id"]).stdout
    assert f"is now a duplicate of {e['id']!r}" in pipeline.run("fold", d["id"], e["url"]).stdout
    assert "is now the best article" in pipeline.run("pin", short["id"]).stdout
    corrected = {each["url"] for each in (a, b, c, e)}, {short["url"]: 3, b["url"]: 1}

    again = [
        Correction("move", c["id"], into=a["id"]),
        Correction("move", b["id"]),
        Correction("fold", d["id"], into=e["id"]),
        Correction("pin", short["id"]),
        Correction("merge", story_id=c["id"], into=a["id"]),
    ]
    for is_rebuilt in (False, True):
        if is_rebuilt:
            worker.stop()
            pipeline.delete_keys()
            pipeline.start_worker()
            positions += pipeline.produce([d], partition=0)  # its re-crawl is not delivered again
        articles, best = front_page(pipeline)
        assert best.pop(d["url"], None) or best.pop(e["url"]) == 2
        assert (articles, best) == corrected
        assert {each.outcome for each in correct_all(pipeline.settings, store, again)} == {"unchanged"}

    positions += pipeline.produce([copy_of(each, 2) for each in (a, b, c, d)], partition=0)
    after = by_id(pipeline)
    assert after[copy_of(d, 2)["id"]]["duplicate_of"] == e["id"]
    assert (front_page(pipeline)[1][short["url"]], len(front_page(pipeline)[1])) == (3 + 1, 3)
    assert after[copy_of(c, 2)["id"]]["story_id"] == events[a["id"]]["story_id"]
    assert after[copy_of(b, 2)["id"]]["story_id"] != events[a["id"]]["story_id"]
    assert pipeline.run("pin", "--undo", a["id"]).returncode == 0
    assert not stories(pipeline)[events[a["id"]]["story_id"]]["pinned"]
    assert_promise(pipeline, positions)

    assert pipeline.run("labels").returncode == 0
    labels = map(json.loads, (pipeline.directory / "released-labels.jsonl").read_text().splitlines())
    ids = {event["event_id"]: id for id, event in events.items()}
    pairs = {
        (ids[other], ids[label["id"]]): letter
        for label in labels
        if label.get("correction")
        for other, letter in label["earlier"].items()
    }
    assert pairs == {(a["id"], b["id"]): "D", (a["id"], c["id"]): "R", (d["id"], e["id"]): "S"}


@pytest.mark.parametrize(("step", "loses_redis"), [("inside_transaction", False), ("after_redis_write", True)])
def test_corrections_that_a_worker_dies_over_happen_once(pipeline, store, step, loses_redis):
    a, b, c = make_articles(3)
    doomed = faulty_worker.start(pipeline, f"{step}:kill", *SOON_EXPELLED)
    positions = pipeline.produce([a, b, c], partition=0)
    story_id = by_id(pipeline)[a["id"]]["story_id"]
    asked = [Correction("fold", b["id"], into=a["id"]), Correction("merge", story_id=c["id"], into=a["id"])]
    with pytest.raises(Unanswered):
        correct_all(pipeline.settings, store, asked, wait=0)
    assert doomed.wait() != 0
    if loses_redis:
        pipeline.delete_keys()
    pipeline.start_worker()
    assert_promise(pipeline, positions)
    assert [each["outcome"] for each in pipeline.events(pipeline.settings.corrected)] == ["done", "done"]
    assert front_page(pipeline)[0] == {a["url"], c["url"]}
    assert stories(pipeline)[story_id]["article_count"] == 3


def test_a_correction_counts_only_on_its_own_topic_where_nothing_else_does(pipeline):
    a, b = make_articles(2)
    pipeline.start_worker()
    pipeline.produce([a], partition=0)
    request = {"correction": {"action": "withdraw", "id": a["url"]}, "page": {"url": a["url"]}}
    pipeline.produce([request])
    pipeline.produce(
        [b, b"\xff", {"correction": {"action": "pin", "id": a["id"]}}], topic=pipeline.settings.corrections
    )
    assert front_page(pipeline)[0] == {a["url"]}
    causes = sorted(letter.headers["cause"] for letter in pipeline.read(pipeline.topics.dead_letter))
    assert causes == ["no_text", *["not_a_correction"] * 3]


def test_a_merge_by_the_engine_holds_for_another_worker_and_after_a_rebuild(pipeline):
    for _ in range(2):
        pipeline.start_worker()
    wait_for_members(pipeline, 2)
    for article, partition in ((EARLY, 0), (LATE, 2), (BRIDGE, 0), (copy_of(LATE, 7), 2)):
        pipeline.produce([article], partition=partition)
        events = by_id(pipeline)
    assert pipeline.run("rebuild").returncode == 0
    pipeline.produce([copy_of(LATE, 8)], partition=2)
    first, merged = (events[each["id"]]["story_id"] for each in (EARLY, LATE))
    assert stories(pipeline)[merged]["merged_into"] == first
    assert {by_id(pipeline)[copy_of(LATE, n)["id"]]["story_id"] for n in (7, 8)} == {first}
    assert list(front_page(pipeline)[1].values()) == [5]


@pytest.mark.parametrize("link", ["https://city.example/", "https://city.example/notices"])
def test_withdraw_takes_one_item_of_a_shared_link_and_says_so_only_once(pipeline, store, link):
    items = [each | {"url": link} for each in make_articles(3)]
    pipeline.start_worker()
    pipeline.produce(items, partition=0)
    events = [by_id(pipeline)[each["id"]]["event_id"] for each in items]
    with pytest.raises(NewsfoldError, match=f"3 pages have .* {items[0]['id']}, "):
        correct(pipeline.settings, store, Correction("withdraw", link))
    assert "is withdrawn, with 1 version" in pipeline.run("withdraw", items[1]["id"]).stdout
    again = pipeline.run("withdraw", items[1]["id"])
    assert (again.returncode, again.stdout) == (0, f"{items[1]['id']!r} was already withdrawn\n")
    names = (events[1], events[2], events[2])
    outcomes = [correct(pipeline.settings, store, Correction("withdraw", name)).outcome for name in names]
    assert outcomes == ["unchanged", "done", "unchanged"]
    told = pipeline.events(pipeline.topics.withdrawn)
    assert sorted(each["event_ids"] for each in told) == sorted([[events[1]], [events[2]]])
    assert [title for _, _, title, _ in consume(pipeline.events(pipeline.topics.unique) + told)[0]] == [
        items[0]["title"]
    ]
