import sys
import time
from concurrent.futures import Future
from contextlib import closing, suppress

import pytest
from confluent_kafka import Consumer, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic

from dev.topics import end_offsets
from dev.waiting import wait_until
from newsfold.errors import Unreachable
from newsfold.kafka.lag import read_lag, read_members
from newsfold.kafka.viewer import Viewer

ASK_UNTIL_COMMITTED = """
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from newsfold.errors import Unreachable
from newsfold.kafka.viewer import Viewer
from newsfold.settings.load import load_settings

settings = load_settings()
partition = (settings.topics.raw, 0)

def ask(_):
    with closing(Viewer(settings)) as viewer:
        print("asking")
        while True:
            with suppress(Unreachable):
                if viewer.committed([partition])[partition] == 2:
                    return

list(ThreadPoolExecutor(3).map(ask, range(3)))
"""


@pytest.fixture
def viewer(pipeline):
    with closing(Viewer(pipeline.settings)) as viewer:
        yield viewer


def commit(pipeline, offset):
    def committed():
        with closing(Consumer(pipeline.client_config | {"group.id": pipeline.settings.group})) as consumer:
            with suppress(KafkaException):  # a broker that has just started has no coordinator yet
                return consumer.commit(offsets=[TopicPartition(pipeline.topics.raw, 0, offset)], asynchronous=False)
            return None

    wait_until(committed, "the commit")


def test_lag_is_the_count_and_the_age_of_what_is_not_committed(pipeline, viewer):
    for age in (900, 600, 300):
        pipeline.produce([b"{}"], partition=0, timestamp=time.time() - age)

    first, *others = read_lag(viewer)[0]
    assert (first.messages, first.seconds) == (3, pytest.approx(900, abs=60))
    assert [(lag.messages, lag.seconds) for lag in others] == [(0, 0), (0, 0)]

    commit(pipeline, 1)
    [first] = read_lag(viewer, {(pipeline.topics.raw, 0)})[0]
    assert (first.messages, first.seconds) == (2, pytest.approx(600, abs=60))

    commit(pipeline, 3)
    [first] = read_lag(viewer, {(pipeline.topics.raw, 0)})[0]
    assert (first.messages, first.seconds) == (0, 0)


def test_markers_and_aborted_or_uncommitted_records_are_no_lag(pipeline, viewer):
    raw = pipeline.topics.raw
    producer = Producer(pipeline.client_config | {"transactional.id": pipeline.name})
    producer.init_transactions()

    def send(count, end):
        producer.begin_transaction()
        for _ in range(count):
            producer.produce(raw, b"x" * 1000, partition=0)
        producer.flush()
        end()

    def lag_once_stable(offset):
        wait_until(lambda: end_offsets(pipeline.admin, [raw], stable=True)[raw, 0] == offset, "the markers")
        [lag] = read_lag(viewer, {(pipeline.topics.raw, 0)})[0]
        return lag

    send(2, producer.commit_transaction)
    commit(pipeline, 2)
    send(300, producer.abort_transaction)
    send(5, lambda: None)
    lag = lag_once_stable(304)
    assert (lag.messages, lag.seconds) == (0, 0)

    producer.commit_transaction()
    lag = lag_once_stable(310)
    assert lag.messages == 6  # with its marker
    assert lag.seconds > 0


def test_an_offset_that_the_topic_lacks_counts_from_the_beginning(pipeline, viewer):
    pipeline.produce([b"{}"] * 4, partition=0)
    commit(pipeline, 1000)
    assert read_lag(viewer)[0][0].messages == 4


def test_a_timestamp_in_the_future_is_no_negative_age(pipeline, viewer):
    pipeline.produce([b"{}"], partition=0, timestamp=time.time() + 1800)
    lag = read_lag(viewer)[0][0]
    assert (lag.messages, lag.seconds) == (1, 0)


def test_a_new_topic_that_has_no_leaders_yet_is_no_outage(pipeline, viewer):
    topic = pipeline.topics.raw + ".new"
    assert viewer.partitions([topic]) == []
    pipeline.admin.create_topics([NewTopic(topic, 12)])[topic].result()
    partitions = wait_until(lambda: viewer.partitions([topic]), "the topic")
    assert set(viewer.extents(partitions).values()) == {range(0)}
    pipeline.admin.delete_topics([topic])[topic].result()


def test_looking_creates_no_topic(make_pipeline):
    pipeline = make_pipeline(partitions=None)
    with closing(Viewer(pipeline.settings)) as viewer:
        assert read_lag(viewer)[0] == []
        assert read_members(viewer) == []
    assert not set(pipeline.topics) & set(pipeline.admin.list_topics(timeout=30).topics)


def test_looking_joins_no_group_and_commits_nothing(pipeline, viewer):
    pipeline.produce([b"{}"] * 6)
    assignments = []
    config = {"group.id": pipeline.settings.group, "enable.auto.commit": False}
    with closing(Consumer(pipeline.client_config | config)) as member:
        member.subscribe([pipeline.topics.raw], on_assign=lambda _, partitions: assignments.append(partitions))
        wait_until(lambda: member.poll(0.1) or assignments, "the member to join")
        for _ in range(3):
            assert sum(lag.messages for lag in read_lag(viewer)[0]) == 6
            member.poll(0.1)
        assert [each.partitions for each in read_members(viewer)] == [[0, 1, 2]]
    assert len(assignments) == 1
    groups = {group.group_id for group in pipeline.admin.list_consumer_groups().result().valid}
    assert {group for group in groups if pipeline.name in group} <= {pipeline.settings.group}


def test_offsets_in_an_open_transaction_neither_count_nor_hold_up_the_answer(pipeline, viewer):
    pipeline.produce([b"{}"] * 4, partition=0)
    commit(pipeline, 1)
    producer = Producer(pipeline.client_config | {"transactional.id": pipeline.name})
    producer.init_transactions()
    producer.begin_transaction()
    with closing(Consumer(pipeline.client_config | {"group.id": pipeline.settings.group})) as consumer:
        offsets = [TopicPartition(pipeline.topics.raw, 0, 4)]
        producer.send_offsets_to_transaction(offsets, consumer.consumer_group_metadata())
    assert read_lag(viewer)[0][0].messages == 3
    producer.abort_transaction()


def test_a_request_that_is_never_answered_fails_and_the_next_succeeds(pipeline, viewer, monkeypatch):
    assert len(read_lag(viewer)[0]) == 3
    with monkeypatch.context() as patch:
        patch.setattr("newsfold.kafka.viewer.TIMEOUT", 0.05)
        patch.setattr(AdminClient, "describe_topics", lambda *_, **__: {pipeline.topics.raw: Future()})
        with pytest.raises(Unreachable, match="unanswered"):
            read_lag(viewer)[0]
    assert len(read_lag(viewer)[0]) == 3


def test_asking_for_offsets_survives_the_coordinator_going_and_coming_back(make_pipeline, start_kafka):
    """A broker that shuts down answers NOT_COORDINATOR for a moment, which crashes librdkafka's admin client."""
    pipeline = make_pipeline(kafka=start_kafka())
    commit(pipeline, 1)
    asker = pipeline.start([sys.executable, "-c", ASK_UNTIL_COMMITTED])
    asker.wait_for_output("asking")
    pipeline.kafka.stop()
    pipeline.kafka.start()
    commit(pipeline, 2)
    assert asker.wait() == 0
