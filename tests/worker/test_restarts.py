"""The broker restarts under a worker."""

import psutil
import pytest

from dev.articles import make_articles
from dev.waiting import wait_until
from tests.faults.promise import assert_promise, restart_broker, wait_for_log

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("strategy", ["none", "rebootstrap"])
def test_no_thread_or_descriptor_is_left_behind(make_pipeline, start_kafka, strategy):
    """With `rebootstrap` the client drops the group's coordinator, as it does when one broker of several goes."""
    pipeline = make_pipeline(kafka=start_kafka(), partitions=1)
    flags = ["-X", "metadata.recovery.strategy=rebootstrap"] * (strategy == "rebootstrap")
    process = pipeline.start_worker(*flags)
    worker = psutil.Process(process.pid)
    positions = pipeline.produce(make_articles(2))
    pipeline.wait_until_done()
    threads, descriptors = worker.num_threads(), worker.num_fds()
    pipeline.kafka.kill()
    wait_for_log(process, "going back to the committed offsets")  # so it makes new clients at least once
    for seed in (1, 2, 3):
        restart_broker(pipeline)
        positions += pipeline.produce(make_articles(2, seed=seed))
        assert_promise(pipeline, positions)
    wait_until(
        lambda: worker.num_threads() <= threads + 3 and worker.num_fds() <= descriptors + 5, "the old clients to go"
    )
