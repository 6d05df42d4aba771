"""A real Prometheus, with the shipped configuration, scrapes a real worker and page."""

import json
import math

import yaml

from dev import ROOT
from dev.articles import make_articles
from dev.pipeline import NEWSFOLD
from dev.process import free_port
from dev.waiting import wait_until
from tests.ops.observing import get

DEPLOY = ROOT / "deploy"
TOKEN = "a-token-for-this-test"


class Prometheus:
    """Only the addresses, the token's file and the intervals differ from the deployed one."""

    def __init__(self, pipeline, worker_port, page_port):
        config = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())
        config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
        config["rule_files"] = [str(DEPLOY / "prometheus" / name) for name in config["rule_files"]]
        worker, page = config["scrape_configs"]
        del worker["dns_sd_configs"]
        worker["static_configs"] = [{"targets": [f"127.0.0.1:{worker_port}"]}]
        page["static_configs"] = [{"targets": [f"127.0.0.1:{page_port}"]}]
        page["authorization"]["credentials_file"] = "token"
        (pipeline.directory / "token").write_text(TOKEN)
        (pipeline.directory / "prometheus.yml").write_text(yaml.safe_dump(config))
        self.address = f"127.0.0.1:{free_port()}"
        flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", f"--web.listen-address={self.address}"]
        pipeline.start(["prometheus", *flags]).wait_for_output("Server is ready")

    def values(self, query):
        answer = get(f"http://{self.address}/api/v1/query", query=query).json()
        assert answer["status"] == "success", answer
        return [float(series["value"][1]) for series in answer["data"]["result"]]

    def wait_for(self, query):
        return wait_until(lambda: [value for value in self.values(query) if math.isfinite(value)], query)


def dashboard_queries():
    panels = json.loads((DEPLOY / "grafana/dashboards/newsfold.json").read_text())["panels"]
    return [target["expr"].replace("$__rate_interval", "5m") for panel in panels for target in panel["targets"]]


def test_every_panel_has_data_and_lag_outlives_the_workers(make_pipeline, start_redis):
    pipeline = make_pipeline(redis=start_redis(config={"maxmemory": "64mb"}))
    worker_port, page_port = free_port(), free_port()
    worker = pipeline.start_worker("--metrics-port", str(worker_port))
    pipeline.start([NEWSFOLD, "serve", "--port", str(page_port)], env={"NEWSFOLD_SERVE_TOKEN": TOKEN})
    prometheus = Prometheus(pipeline, worker_port, page_port)

    # Rates need a sample from before the articles.
    prometheus.wait_for("newsfold_articles_total")
    pipeline.produce([*make_articles(30), b"not JSON"])
    for query in dashboard_queries():
        prometheus.wait_for(query)
    prometheus.wait_for('ALERTS{alertname="NewsfoldDeadLetters", cause="not_json", alertstate="firing"}')
    pipeline.wait_until_done()
    prometheus.wait_for("max(newsfold_group_lag_seconds) == 0")

    assert worker.stop() == 0
    pipeline.produce(make_articles(7, seed=1))
    prometheus.wait_for("sum(newsfold_group_lag_messages) == 7")
    [lag] = prometheus.wait_for("max(newsfold_group_lag_seconds)")
    prometheus.wait_for(f"max(newsfold_group_lag_seconds) > {lag + 1}")
    prometheus.wait_for('ALERTS{alertname="NewsfoldNoWorkers"}')
