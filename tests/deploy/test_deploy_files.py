import re
import subprocess

import yaml

from dev import ROOT
from newsfold.settings.load import load_settings

DEPLOY = ROOT / "deploy"
SERVICES = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]


def promtool(*arguments):
    done = subprocess.run(["promtool", *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_prometheus_accepts_its_configuration():
    promtool("check", "config", "--syntax-only", DEPLOY / "prometheus/prometheus.yml")


def test_every_alert_is_documented_and_fires_when_it_should():
    cases = ROOT / "tests/deploy/alerts_test.yml"
    promtool("test", "rules", cases)
    alerts = set(re.findall(r"alert: (\w+)", (DEPLOY / "prometheus/alerts.yml").read_text()))
    assert alerts == set(re.findall(r"alertname: (\w+)", cases.read_text()))
    assert alerts == set(re.findall(r"`(Newsfold\w+)`", (ROOT / "docs/operations.md").read_text(encoding="utf-8")))


def test_ports_are_published_on_loopback_only():
    ports = [port for service in SERVICES.values() for port in service.get("ports", [])]
    assert ports
    assert all(port.startswith("127.0.0.1:") for port in ports)


def test_no_secret_has_a_default():
    uses = re.findall(r"\$\{\w*(?:PASSWORD|TOKEN)(..)", (DEPLOY / "compose.yaml").read_text())
    assert set(uses) == {":?"}


def test_the_containers_settings_are_newsfolds(monkeypatch):
    for service in ("worker", "page"):
        for name, value in SERVICES[service]["environment"].items():
            monkeypatch.setenv(name, str(value))
    settings = load_settings()
    workers, page = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())["scrape_configs"]
    assert workers["dns_sd_configs"][0]["port"] == settings.metrics_port
    assert page["static_configs"][0]["targets"] == [f"page:{settings.serve_port}"]
