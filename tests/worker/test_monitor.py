"""Metrics and health, on real workers where that is what is tested."""

import logging
import re
import signal
import socket
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import pytest

from dev.articles import copy_of, make_articles
from dev.waiting import wait_until
from newsfold.errors import NewsfoldError
from newsfold.index.head import Rebuilding
from newsfold.index.inspect import read_head
from newsfold.ops import metrics
from newsfold.store.redis import RedisStore
from newsfold.worker import monitor
from newsfold.worker.rebuild import Watchdog
from tests.faults import faulty_worker
from tests.faults.promise import assert_promise
from tests.ops.observing import families, get, logged_url, series, start_serve, start_worker, total


def readiness(url):
    answer = get(f"{url}/readyz")
    return answer.status_code, answer.text.strip()


def test_a_worker_exports_the_listed_metrics_and_drops_revoked_partitions(make_pipeline):
    pipeline = make_pipeline(partitions=4)
    _, url = start_worker(pipeline)
    articles = list(make_articles(5))
    pipeline.produce([*articles, copy_of(articles[0]), copy_of(articles[0], 2), b"not json"])
    pipeline.wait_until_done()

    wait_until(lambda: series(url, "newsfold_lag_messages") == dict.fromkeys("0123", 0), "no lag")
    wait_until(lambda: total(url, "newsfold_largest_cluster_articles") == 3, "the index's figures")
    assert series(url, "newsfold_lag_seconds") == dict.fromkeys("0123", 0)
    assert series(url, "newsfold_articles_total") == {"unique": 5, "related": 0, "duplicate": 2}
    assert series(url, "newsfold_dead_letters_total")["not_json"] == total(url, "newsfold_dead_letters_total") == 1
    assert series(url, "newsfold_dead_letters_total")["engine_error"] == 0
    assert total(url, "newsfold_end_to_end_seconds_count") == 8
    assert series(url, "newsfold_stage_seconds_sum")["publish"] > 0
    assert total(url, "newsfold_index_articles") == 7
    assert total(url, "newsfold_redis_used_bytes") > 0
    exported = {(family.name, family.type) for family in families(url) if family.name.startswith("newsfold")}
    listed = metrics.FROM_WORKERS + metrics.FROM_BOTH
    assert exported == {(metric.name.removesuffix("_total"), metric.kind) for metric in listed}
    assert get(f"{url}/healthz").status_code == 200
    assert get(f"{url}/other").status_code == 404

    _, other_url = start_worker(pipeline)

    def partitions_are_split():
        held = [set(series(each, "newsfold_lag_messages")) for each in (url, other_url)]
        return sorted(map(sorted, held)) == [["0", "1"], ["2", "3"]]

    wait_until(partitions_are_split, "each worker to export its own partitions only")


def test_recrawls_revisions_withdrawals_and_flaws_are_counted(pipeline):
    page, other = make_articles(2)
    garbled = other | {"body": "시의회가 새 예산안을 통과시켰다. ".encode().decode("latin-1") * 20}
    changed = page | {"body": page["body"] + " A correction was added."}
    pipeline.produce([page, page, page, changed, garbled, {"url": page["url"], "deleted": True}], partition=0)
    _, url = start_worker(pipeline, "--no-publish-recrawls")
    wait_until(lambda: total(url, "newsfold_withdrawals_total") == 1, "the withdrawal")
    assert (total(url, "newsfold_recrawls_total"), total(url, "newsfold_revisions_total")) == (2, 1)
    assert series(url, "newsfold_flawed_articles_total") == {"wall": 0, "error_title": 0, "garbled": 1}


def test_lag_keeps_rising_while_redis_is_down(make_pipeline, start_redis):
    redis = start_redis(password="s3cret/pass word", config={"maxmemory": "64mb"})
    pipeline = make_pipeline(redis=redis)
    worker, url = start_worker(pipeline, "--log-level", "debug")
    wait_until(lambda: readiness(url) == (200, "ok") and pipeline.members() == [3], "readiness")
    assert total(url, "newsfold_redis_max_bytes") == 64 << 20

    redis.stop()
    wait_until(lambda: readiness(url) == (503, "waiting for redis"), "the idle worker to notice")
    pipeline.produce(make_articles(6))
    wait_until(lambda: total(url, "newsfold_lag_messages") == 6, "lag")
    age = total(url, "newsfold_lag_seconds")
    pipeline.produce(make_articles(3, seed=1))
    wait_until(lambda: total(url, "newsfold_lag_messages") == 9, "more lag")
    assert total(url, "newsfold_lag_seconds") > age
    assert series(url, "newsfold_server_up") == {"kafka": 1, "redis": 0}
    assert series(url, "newsfold_index_articles") == {}
    assert get(f"{url}/healthz").status_code == 200
    assert "s3cret" not in worker.output + get(f"{url}/metrics").text

    redis.start()
    wait_until(lambda: readiness(url)[0] == 200 and total(url, "newsfold_lag_messages") == 0, "the worker to resume")


def test_an_idle_worker_and_the_server_notice_kafka_freezing_and_coming_back(make_pipeline, start_kafka):
    kafka = start_kafka(users={"ops": "sasl-s3cret"})
    pipeline = make_pipeline(kafka=kafka)
    flags = ["--kafka", kafka.sasl_address, *(f"-X{name}={value}" for name, value in kafka.sasl_options("ops").items())]
    (worker, url), (server, server_url) = start_worker(pipeline, *flags), start_serve(pipeline, *flags)

    def problems():
        return [problem["summary"] for problem in get(f"{server_url}/v1/overview").json()["status"]["problems"]]

    # The server reads Redis every few seconds, so it must have seen the finished index, and not the lack of one.
    pipeline.produce(make_articles(1, seed=1))
    wait_until(lambda: total(server_url, "newsfold_index_articles") == 1, "the server to see the index")
    pipeline.wait_until_done()
    wait_until(lambda: readiness(url)[0] == 200 and not problems(), "readiness")
    kafka.process.signal(signal.SIGSTOP)
    wait_until(lambda: readiness(url) == (503, "waiting for kafka"), "the worker to notice")
    wait_until(lambda: problems() == ["Kafka is down"], "the server to notice")
    assert series(server_url, "newsfold_group_lag_messages") == {}
    wait_until(lambda: series(url, "newsfold_lag_messages") == {}, "the worker's lag to be unknown")

    kafka.process.signal(signal.SIGCONT)
    pipeline.produce(make_articles(1))
    wait_until(lambda: readiness(url)[0] == 200 and not problems(), "both to resume", timeout=120)
    wait_until(lambda: len(get(f"{server_url}/v1/overview").json()["articles"]) == 2, "the feed to resume")
    assert "sasl-s3cret" not in worker.output + server.output


def test_a_rebuilding_worker_is_not_ready_and_hands_over_when_stopped(pipeline):
    positions = pipeline.produce(make_articles(5))
    pipeline.start_worker()
    pipeline.wait_until_done()
    pipeline.workers[0].stop()
    pipeline.delete_keys()

    slow = faulty_worker.start(pipeline, "rebuild:hold", "--metrics-port", "0")
    url = logged_url(slow)
    assert readiness(url)[0] == 503
    wait_until(lambda: faulty_worker.STRUCK in slow.output, "the rebuild")
    wait_until(lambda: readiness(url) == (503, "waiting for the index"), "both servers to answer")
    slow.stop()

    with closing(RedisStore(pipeline.settings.redis, pipeline.name)) as store, pytest.raises(Rebuilding) as closed:
        read_head(store).require_open(read_head(store).shape)
    assert Watchdog().check(closed.value), "the next worker would have to wait"
    _, url = start_worker(pipeline)
    assert_promise(pipeline, positions + pipeline.produce(map(copy_of, make_articles(5))))
    wait_until(lambda: readiness(url) == (200, "ok"), "readiness")


def test_health_fails_once_the_loop_stops_turning(pipeline, monkeypatch, caplog):
    caplog.set_level(logging.INFO, "newsfold")
    monkeypatch.setattr(monitor, "time", SimpleNamespace(monotonic=lambda: 0))
    with monitor.Monitor(replace(pipeline.settings, metrics_port=0)) as running:
        url = re.search(r"http://[\d.:]+", caplog.text)[0]
        monitor.time.monotonic = lambda: monitor.STUCK_SECONDS + 1
        assert get(f"{url}/healthz").status_code == 503
        running.beat()
        assert get(f"{url}/healthz").status_code == 200


def test_a_port_in_use_is_a_clear_error(pipeline):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        settings = replace(pipeline.settings, metrics_port=taken.getsockname()[1])
        said = r"cannot listen on 127\.0\.0\.1 port \d+: Address already in use$"
        with pytest.raises(NewsfoldError, match=said), monitor.Monitor(settings):
            pass


def test_the_worker_imports_no_web_framework():
    code = "import sys, newsfold.worker.service; print({'fastapi', 'starlette', 'uvicorn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
