import random
import sys

import psutil
import pytest
from confluent_kafka import Producer

from dev.process import free_port
from dev.waiting import wait_until
from newsfold.errors import NewsfoldError
from tests.dev.processes import has_ended


def test_a_port_is_not_given_again_before_its_server_listens(monkeypatch):
    given, draw = free_port(), random.SystemRandom().randrange
    draws = [given]
    monkeypatch.setattr(random.SystemRandom, "randrange", lambda _, *ends: draws.pop() if draws else draw(*ends))
    assert free_port() != given


def test_redis_keeps_its_data_and_password_after_a_kill(start_redis):
    server = start_redis(password="p@ss word/")
    server.client().set("key", "value")
    server.kill()
    assert not server.answers()
    assert server.start().client().get("key") == b"value"


def test_a_server_that_cannot_start_says_why(start_redis):
    with pytest.raises(NewsfoldError, match="no-such-directive"):
        start_redis(config={"no-such-directive": "1"})


def test_a_pipeline_reads_what_was_committed(pipeline):
    places = pipeline.produce([{"title": "가\ud800"}, b"\xff", None], partition=2)
    producer = Producer(pipeline.client_config | {"transactional.id": pipeline.name})
    producer.init_transactions()
    producer.begin_transaction()
    producer.produce(pipeline.topics.raw, b"aborted")
    producer.flush()
    producer.abort_transaction()

    first, *others = pipeline.read(pipeline.topics.raw)
    assert places == [(2, 0), (2, 1), (2, 2)]
    assert first.json() == {"title": "가\ud800"}
    assert [record.value for record in others] == [b"\xff", None]
    assert pipeline.lag() >= 3


def test_a_child_ends_when_its_parent_is_killed(pipeline):
    script = (
        "import pathlib, time; from dev.process import Process;"
        "child = Process(['sleep', '60'], pathlib.Path('log')); print(child.pid); time.sleep(60)"
    )
    parent = pipeline.start([sys.executable, "-c", script])
    child = psutil.Process(int(wait_until(lambda: parent.output)))
    parent.kill()
    wait_until(lambda: has_ended(child), "the child to end", timeout=10)
