"""Kafka forgets offsets and deletes input while the workers are stopped."""

import json
from contextlib import closing
from types import SimpleNamespace

import pytest
from confluent_kafka import TopicPartition

from dev.articles import make_articles
from dev.waiting import wait_until
from newsfold.index.head import IndexLost, PartitionMark
from newsfold.kafka.checkpoints import SavedOffset
from newsfold.kafka.lag import read_lag
from newsfold.kafka.notes import Note
from newsfold.kafka.viewer import Viewer
from newsfold.worker.offsets import PartitionOffsets, require_fit, require_settled, resumed
from tests.faults.promise import assert_promise, with_copies
from tests.ops.observing import start_worker, total
from tests.worker.topics import forget_offsets


@pytest.mark.parametrize("lost", [pytest.param("offsets", marks=pytest.mark.slow), "offsets and Redis"])
def test_workers_resume_where_they_were(pipeline, lost):
    worker = pipeline.start_worker()
    positions = pipeline.produce([*with_copies(5), b"the last of its partition"])
    pipeline.wait_until_done()
    worker.stop()
    forget_offsets(pipeline, pipeline.settings.group)
    if "Redis" in lost:
        pipeline.delete_keys()
    positions += pipeline.produce(with_copies(2, seed=1))
    with closing(Viewer(pipeline.settings)) as viewer:
        assert sum(lag.messages for lag in read_lag(viewer)[0]) == 6
    worker = pipeline.start_worker()
    assert_promise(pipeline, positions)
    assert ("rebuilding" in worker.output) == ("Redis" in lost)


def test_dead_letters_that_were_sent_again_stay_so(pipeline):
    worker = pipeline.start_worker()
    pipeline.produce([b"not json"])
    pipeline.wait_until_done()
    worker.stop()
    assert "1 sent again" in pipeline.run("dead-letters", "--resend").stderr
    forget_offsets(pipeline, f"{pipeline.name}.resent.not_json")
    assert "0 sent again" in pipeline.run("dead-letters", "--resend").stderr


def test_input_deleted_unread_is_counted_logged_and_shown(pipeline):
    def deleted():
        status = json.loads(pipeline.run("status", "--json").stdout)
        assert "deleted" in [problem["kind"] for problem in status["problems"]]
        return sum(lag["deleted"] for lag in status["lag"]["partitions"])

    worker = pipeline.start_worker()
    pipeline.produce(make_articles(1), partition=1)
    pipeline.wait_until_done()
    worker.stop()
    pipeline.produce(make_articles(7, seed=1), partition=0)
    [answer] = pipeline.admin.delete_records([TopicPartition(pipeline.topics.raw, 0, 5)]).values()
    answer.result()
    assert deleted() == 5

    worker, url = start_worker(pipeline)
    wait_until(lambda: len(pipeline.events()) == 3, "what is left")
    assert total(url, "newsfold_deleted_unread_total") == deleted() == 5
    assert f"5 messages of {pipeline.topics.raw}, partition 0, from offset 0 on, were deleted" in worker.output
    assert "rebuilding" not in worker.output


def position(committed, note=None):
    return PartitionOffsets(("news.raw", 0), committed, note, earliest=0, latest=100)


def test_with_no_checkpoint_a_worker_resumes_at_what_the_index_knows_to_be_published():
    marks = [None, PartitionMark(40, None), PartitionMark(40, 30), PartitionMark(40, 0)]
    assert [resumed(position(None), mark).committed for mark in marks] == [None, 40, 30, None]
    assert resumed(position(5), marks[1]).committed == 5


def test_a_topic_that_is_left_with_an_unpublished_batch_takes_a_rebuild():
    head = SimpleNamespace(epoch=1, marks={"lane": PartitionMark(40, 30)}, require_reached=lambda *_: None)
    require_fit(head, {"lane": position(30, Note())}, unread=[])
    require_fit(head, {"lane": position(40, Note())}, unread=["news.raw"])
    require_settled(head, ["lane"], {"lane": SavedOffset(40, abandoned=False)})
    with pytest.raises(IndexLost):
        require_fit(head, {"lane": position(30, Note())}, unread=["news.raw"])
    for saved in ({}, {"lane": SavedOffset(30, abandoned=False)}, {"lane": SavedOffset(40, abandoned=True)}):
        with pytest.raises(IndexLost):
            require_settled(head, ["lane"], saved)
