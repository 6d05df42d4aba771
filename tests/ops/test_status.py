import json
import time

import pytest

from dev.articles import make_articles
from dev.pipeline import NEWSFOLD
from dev.process import free_port
from dev.waiting import wait_until
from newsfold.errors import NewsfoldError
from newsfold.kafka.lag import GroupMember, PartitionLag
from newsfold.ops.readings import GroupState, IndexState
from newsfold.ops.report import LagLimit
from newsfold.ops.status import Lag, Rates, make_status
from newsfold.settings import Settings

INDEX = IndexState(10, 2, None, False, 100, 0)


def group(time, end, waiting):
    lag = PartitionLag(topic="news.raw", partition=0, messages=waiting, seconds=1, end=end)
    return GroupState(time, [lag], [GroupMember("w", "host", [0], {"news.raw": [0]})])


def test_rates_tell_what_came_in_from_what_was_processed():
    status = make_status(Settings(), group(110, end=1500, waiting=300), group(100, end=1000, waiting=0), INDEX, 110)
    assert status.rates == Rates(input=50, processed=20, over_seconds=10)
    assert status.problems == []


def test_a_rewind_is_no_negative_rate():
    status = make_status(Settings(), group(110, end=1000, waiting=1000), group(100, end=1000, waiting=0), INDEX, 110)
    assert status.rates.processed == 0


def test_a_nearly_full_redis_and_a_rebuild_are_told():
    status = make_status(Settings(), group(1, 1, 0), None, IndexState(1, 1, None, True, 85, 100), 1)
    assert [problem.summary for problem in status.problems] == ["The index is being rebuilt", "Redis is 85% full"]


@pytest.mark.parametrize(("within", "over"), [("500", "499"), ("2m", "119s")])
def test_the_limit_is_in_messages_or_an_age(within, over):
    lag = Lag(500, 120, [])
    LagLimit.parse(within).check(lag)
    with pytest.raises(NewsfoldError, match="over the limit"):
        LagLimit.parse(over).check(lag)


@pytest.mark.parametrize("text", ["", "-1", "1.5", "soon"])
def test_any_other_limit_is_refused(text):
    with pytest.raises(NewsfoldError, match="number of messages"):
        LagLimit.parse(text)


def test_status_needs_no_worker_and_exits_by_the_limit(pipeline):
    pipeline.produce(make_articles(7), timestamp=time.time() - 3 * 3600)

    shown = pipeline.run("status", "--max-lag", "7")
    assert (shown.returncode, shown.stderr) == (0, "")
    assert "No worker is running" in shown.stdout
    assert "7 waiting, the oldest for 3.0 h" in shown.stdout

    over = pipeline.run("status", "--json", "--max-lag", "5m")
    assert over.returncode == 1
    assert "over the limit of 5 min" in over.stderr
    status = json.loads(over.stdout)
    assert [lag["messages"] for lag in status["lag"]["partitions"]] == [3, 2, 2]
    assert (status["members"], status["rates"]["processed"], status["index"]["articles"]) == ([], 0, 0)


def test_watch_follows_a_worker_catching_up(pipeline):
    pipeline.produce(make_articles(7))
    watch = pipeline.start([NEWSFOLD, "status", "--watch", "--json"])

    def reports():
        return [json.loads(line) for line in watch.output.split("\n")[:-1]]

    assert wait_until(reports, "the first report")[0]["lag"]["messages"] == 7
    pipeline.start_worker()
    done = wait_until(lambda: [r for r in reports() if r["index"]["articles"] == 7 and not r["lag"]["messages"]])[0]
    assert done["members"][0]["partitions"] == [0, 1, 2]
    assert done["rates"]["processed"] > 0
    assert done["problems"] == []


def test_servers_that_fail_are_named_without_their_secrets(make_pipeline, start_redis):
    redis = start_redis(password="right")
    nowhere = f"127.0.0.1:{free_port()}"
    flags = ["--kafka", nowhere, "-X", "sasl.password=s3cret-1", "--redis", f"redis://:s3cret-2@{redis.address}"]
    done = make_pipeline(redis=redis).run("status", *flags, env={"COLUMNS": "300"})
    assert (done.returncode, done.stderr) == (1, "")
    assert f"Cannot reach Kafka at {nowhere}" in done.stdout
    assert f"Redis at {redis.address} refused the user or the password" in done.stdout
    assert "s3cret" not in done.stdout
