"""Workers that die, freeze, come and go."""

import re
import signal
from collections import Counter
from functools import partial
from itertools import islice

import pytest

from dev.articles import abridged, copy_of, make_articles
from dev.waiting import wait_until
from tests.faults import faulty_worker
from tests.faults.promise import (
    SOON_EXPELLED,
    assert_promise,
    by_id,
    triggering,
    wait_for_log,
    wait_for_members,
    with_copies,
)


@pytest.mark.parametrize("step", ["before_redis_write", "after_redis_write", "inside_transaction"])
def test_kill_9_loses_nothing_and_output_resumes_within_30_seconds(pipeline, step):
    articles = with_copies(60)
    articles[90] = triggering(articles[90])
    positions = pipeline.produce(articles)
    doomed = faulty_worker.start(pipeline, f"{step}:kill", "--batch-size", "40")
    assert doomed.wait() == -signal.SIGKILL
    pipeline.start_worker()
    assert_promise(pipeline, positions)

    killed_at = float(re.search(rf"{faulty_worker.STRUCK} (\S+)", doomed.output)[1])
    outputs = pipeline.read(pipeline.topics.unique, pipeline.topics.duplicate)
    assert min(record.timestamp for record in outputs if record.timestamp > killed_at) < killed_at + 30


def survivor_of(pipeline, fault, originals):
    """A worker that met the fault part way, and still kept the promise."""
    articles = with_copies(originals)
    articles[45] = triggering(articles[45])
    positions = pipeline.produce(articles)
    worker = faulty_worker.start(pipeline, fault, "--batch-size", "20")
    assert_promise(pipeline, positions)
    return worker


def test_a_lost_redis_reply_does_not_make_articles_their_own_duplicates(pipeline):
    worker = survivor_of(pipeline, "after_redis_write:lose_reply", 30)
    assert "the reply was lost" in worker.output
    assert worker.running


def test_a_transaction_that_fails_while_the_next_batch_waits_costs_no_article_and_no_rebuild(pipeline):
    worker = survivor_of(pipeline, "inside_transaction:fail_late", 60)
    assert "going back to the committed offsets" in worker.output
    assert "rebuilding" not in worker.output
    assert not pipeline.read(pipeline.topics.dead_letter)


@pytest.mark.parametrize("step", ["before_redis_write", "after_redis_write", "inside_transaction"])
def test_a_worker_frozen_until_it_is_expelled_repeats_nothing_when_it_wakes(pipeline, step):
    articles = with_copies(60)
    articles[30] = triggering(articles[30])
    positions = pipeline.produce(articles[:120])
    zombie = faulty_worker.start(pipeline, f"{step}:freeze", "--batch-size", "40", *SOON_EXPELLED)
    wait_for_log(zombie, faulty_worker.STRUCK)
    pipeline.start_worker()
    pipeline.wait_until_done()

    zombie.signal(signal.SIGCONT)
    wait_for_members(pipeline, 2)
    assert_promise(pipeline, positions + pipeline.produce(articles[120:]))


def test_workers_join_and_leave_under_load(pipeline):
    articles, positions = iter(with_copies(5000)), []

    def load_until(condition):
        """Articles keep coming for as long as the group takes to change."""

        def load():
            positions.extend(pipeline.produce(islice(articles, 30)))
            return condition()

        wait_until(load, "the group to change", timeout=120, longest_pause=0.1)
        assert next(articles, None), "the load ended first"

    def has_members(count):
        return sum(map(bool, pipeline.members())) == count

    first = pipeline.start_worker("--batch-size", "10")
    wait_for_members(pipeline, 1)
    second, third = pipeline.start_worker("--batch-size", "10"), pipeline.start_worker("--batch-size", "25")
    load_until(lambda: has_members(3))
    for leaver, left in ((first, 2), (second, 1)):
        leaver.signal(signal.SIGTERM)
        load_until(partial(has_members, left))
        assert leaver.wait() == 0
    assert_promise(pipeline, positions)
    assert third.running


def test_three_workers_keep_one_of_200_simultaneous_copies(make_pipeline):
    pipeline = make_pipeline(partitions=6)
    workers = [pipeline.start_worker("--batch-size", "100") for _ in range(3)]
    wait_for_members(pipeline, 3)
    copies = [
        copy_of(article, number) if number % 2 else abridged(article, number, share=1.0)
        for article in make_articles(50)
        for number in range(200)
    ]
    assert_promise(pipeline, pipeline.produce(copies))
    events = pipeline.events()
    assert Counter(event["verdict"] for event in events) == {"unique": 50, "duplicate": 9_950}
    assert all(worker.running for worker in workers)
    assert pipeline.members() == [2, 2, 2]
    turns = [[each["filing"]["sequence"] for each in events if each["origin"]["partition"] // 2 == n] for n in range(3)]
    assert max(map(min, turns)) < min(map(max, turns))  # none had to wait until another was done


def test_an_article_that_breaks_the_engine_is_dead_lettered_alone(pipeline):
    articles = with_copies(20)
    poison = next(make_articles(1, seed=9)) | {"id": "poison"}
    positions = pipeline.produce([*articles[:31], poison, *articles[31:]])
    faulty_worker.start(pipeline, "engine:raise")
    assert_promise(pipeline, positions)
    [letter] = pipeline.read(pipeline.topics.dead_letter)
    assert (letter.headers["cause"], letter.json()["id"]) == ("engine_error", "poison")


def test_an_admitted_article_that_its_replay_dead_letters_hides_nothing(pipeline):
    [article] = make_articles(1)
    pipeline.produce([triggering(article | {"id": "poison"})])
    doomed = faulty_worker.start(pipeline, "after_redis_write:kill", *SOON_EXPELLED)
    assert doomed.wait() == -signal.SIGKILL
    faulty_worker.start(pipeline, "engine:raise")
    pipeline.wait_until_done()
    assert len(pipeline.read(pipeline.topics.dead_letter)) == 1

    pipeline.produce([article])
    assert by_id(pipeline)[article["id"]]["verdict"] == "unique"


def test_a_bad_deploy_stops_the_worker_before_it_drains_the_topic(pipeline):
    positions = pipeline.produce(article | {"id": f"poison-{article['id']}"} for article in make_articles(40))
    broken = faulty_worker.start(pipeline, "engine:raise", "--batch-size", "4")
    assert broken.wait() == 1
    assert "in a row made the engine fail" in broken.output
    assert len(pipeline.read(pipeline.topics.dead_letter)) < 10

    pipeline.start_worker()
    assert_promise(pipeline, positions)
    assert pipeline.run("dead-letters", "--resend").returncode == 0
    pipeline.wait_until_done()
    assert len(pipeline.events(pipeline.topics.unique)) == 40
