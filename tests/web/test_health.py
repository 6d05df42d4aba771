"""The page in headless Chromium, as an operator watches it."""

import json
import os
import re
import signal
import sys
import time

from confluent_kafka.admin import NewTopic
from playwright.sync_api import expect

from dev import ROOT
from dev.articles import copy_of, make_articles
from dev.process import Process
from tests.ops.observing import start_serve, total


def test_the_header_and_status_give_one_judgement_of_health(make_pipeline, start_redis, cleanup, page):
    def expect_health(level, summary):
        expect(page.locator(f"#health.{level}")).to_contain_text(summary)

    pipeline = make_pipeline(redis=start_redis())
    second = f"{pipeline.name}.wire"
    pipeline.admin.create_topics([NewTopic(second, 1)])[second].result()
    cleanup.callback(lambda: pipeline.admin.delete_topics([second])[second].result())
    inputs = ("--raw-topic", pipeline.topics.raw, "--raw-topic", second)
    worker = pipeline.start_worker(*inputs)
    server, url = start_serve(pipeline, *inputs)
    page.goto(url)
    expect_health("ok", "Running")

    articles = list(make_articles(30))
    pipeline.produce([*articles, *map(copy_of, articles[:10])], partition=0)
    expect(page.locator("#rate")).to_contain_text("4030 kept, 10 dropped")
    bars = " ".join(page.locator("#throughput-chart title").all_text_contents())
    assert sum(map(int, re.findall(r"(\d+) (?:unique|related|duplicate)", bars))) == 40
    expect(page.locator("#shares")).to_contain_text("25% duplicate")

    pipeline.produce([b"<html>"] * 6)
    expect_health("failing", "Every message is dead-lettered")
    pipeline.produce(make_articles(3, seed=1))
    expect_health("warning", "of recent messages are dead-lettered")

    with pipeline.redis.client() as client:
        client.config_set("min-replicas-to-write", 1)
    expect_health("failing", "Redis refuses writes")
    health = json.loads(pipeline.run("status", "--json", *inputs).stdout)["health"]
    expect(page.get_by_role("alert")).to_contain_text(f"{health['summary']}. {health['detail']}")

    worker.kill()
    pipeline.produce(make_articles(4, seed=2), topic=second, timestamp=time.time() - 3 * 3600)
    expect(page.get_by_role("alert")).to_contain_text("Articles are 3.0 h late")
    expect(page.locator("#topics li")).to_have_text([f"{pipeline.topics.raw}caught up", f"{second}4 waiting, 3 h"])
    assert total(url, "newsfold_group_lag_messages") == 4

    pipeline.redis.stop()
    expect(page.get_by_role("alert")).to_contain_text("Redis is down")
    expect(page.locator("#lag")).to_contain_text("4 messages waiting")
    server.stop()
    expect_health("failing", "newsfold serve does not answer")


def test_the_dashboard_carries_on_without_its_worker_and_says_how_to_start_one(cleanup, page, tmp_path):
    env = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "WAYLAND_DISPLAY")}
    dashboard = Process([sys.executable, "-m", "dev.dashboard"], tmp_path / "dashboard.log", env=env, cwd=ROOT)
    cleanup.callback(dashboard.stop)
    dashboard.wait_for_output("Press Ctrl-C", timeout=180)
    page.goto(re.search(r"The page is at (\S+)", dashboard.output)[1])
    expect(page.locator("#stream li").first).to_be_visible()
    os.kill(int(re.search(r"kill (\d+)", dashboard.output)[1]), signal.SIGTERM)
    expect(page.locator("#health")).to_have_text("No worker is running")
    expect(page.locator("#lag")).to_contain_text("waiting")
    script = "\n".join([*re.findall("export .*", dashboard.output), "exec newsfold worker"])
    cleanup.callback(Process(["sh", "-c", script], tmp_path / "worker.log", env=env).kill)
    expect(page.locator("#health")).to_have_text("Running")
