"""Real servers and pipelines. Each starts only when a test asks for it, and a missing one fails the test."""

import os
from contextlib import ExitStack

import pytest

from dev import running
from dev.kafka_server import Kafka
from dev.pipeline import Pipeline
from dev.redis_server import Redis

PIPELINES = pytest.StashKey[list[Pipeline]]()

# The tests see none of the user's settings.
for _name in [name for name in os.environ if name.startswith("NEWSFOLD_")]:
    del os.environ[_name]


def pytest_addoption(parser):
    parser.addoption("--running-servers", action="store_true", help="use the Kafka and Redis of `make up`")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Show what a failed test's processes wrote."""
    report = yield
    if report.failed:
        for pipeline in item.stash.get(PIPELINES, []):
            for process in pipeline.processes:
                report.sections.append((f"{process.log} (exit status {process.returncode})", process.tail()))
    return report


def _shared(request, server, left_running):
    if request.config.getoption("--running-servers"):
        assert left_running.answers(), "--running-servers needs `make up`"
        yield left_running
    else:
        with server:
            yield server


@pytest.fixture(scope="session")
def kafka(request, tmp_path_factory):
    """The broker that tests share. Never stop it: `start_kafka` gives one to break."""
    yield from _shared(request, Kafka(tmp_path_factory.mktemp("kafka")), running.KAFKA)


@pytest.fixture(scope="session")
def redis(request, tmp_path_factory):
    """The Redis that tests share. Never flush or configure it: `start_redis` gives one to break."""
    yield from _shared(request, Redis(tmp_path_factory.mktemp("redis")), running.REDIS)


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def start_kafka(cleanup, tmp_path_factory):
    """Starts a broker of the test's own, as in `start_kafka(users={"name": "password"})`."""
    return lambda **options: cleanup.enter_context(Kafka(tmp_path_factory.mktemp("kafka"), **options))


@pytest.fixture
def start_redis(cleanup, tmp_path_factory):
    """Starts a Redis of the test's own, as in `start_redis(password="…", config={"maxmemory": "8mb"})`."""
    return lambda **options: cleanup.enter_context(Redis(tmp_path_factory.mktemp("redis"), **options))


@pytest.fixture
def make_pipeline(request, cleanup, tmp_path):
    """Makes a pipeline under a fresh name. With `partitions=None`, making the topics is left to the worker."""

    def make(*, kafka=None, redis=None, partitions=3):
        pipeline = Pipeline(
            kafka or request.getfixturevalue("kafka"), redis or request.getfixturevalue("redis"), tmp_path
        )
        request.node.stash.setdefault(PIPELINES, []).append(pipeline)
        if not kafka:
            cleanup.callback(pipeline.delete_topics)
        if not redis:
            cleanup.callback(pipeline.delete_keys)
        cleanup.enter_context(pipeline)
        if partitions:
            pipeline.create_topics(partitions)
        return pipeline

    return make


@pytest.fixture
def pipeline(make_pipeline):
    return make_pipeline()
