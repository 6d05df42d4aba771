"""The chart as Helm renders it, and its containers' commands on real servers."""

import json
import re
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
import yaml
from confluent_kafka import Producer

from dev import LOCAL, ROOT
from dev.articles import make_articles
from dev.pipeline import NEWSFOLD, encode
from dev.waiting import wait_until
from newsfold.ops.listening import listen
from newsfold.settings.load import load_settings
from tests.deploy.test_deploy_files import promtool
from tests.ops.observing import get, logged_url, request

CHART, EXAMPLE = ROOT / "deploy/helm/newsfold", ROOT / "deploy/helm/example.yaml"
TOKEN = "a-token-for-this-test"


def helm(*arguments, values=None):
    program = shutil.which("helm") or shutil.which(LOCAL / "helm/bin/helm")
    assert program, "Helm is missing: `make test` installs it"
    command = [program, *arguments, "--values", EXAMPLE, "--values", "-"]
    return subprocess.run(command, input=json.dumps(values or {}), capture_output=True, text=True)


def render(**values):
    """The example's objects, by kind and by the last word of their names."""
    done = helm("template", "news", CHART, "--namespace", "desk", values=values)
    assert done.returncode == 0, done.stderr
    objects = filter(None, yaml.safe_load_all(done.stdout))
    return {(each["kind"], each["metadata"]["name"].split("-")[-1]): each["spec"] for each in objects}


def container(objects, name):
    [only] = objects["Deployment", name]["template"]["spec"]["containers"]
    return only


def environment(container, secrets):
    """As the kubelet makes it: $(NAME) is an earlier variable, and $$ is $."""
    made = {}
    for each in container["env"]:
        if "valueFrom" in each:
            made[each["name"]] = secrets[each["valueFrom"]["secretKeyRef"]["key"]]
        else:
            made[each["name"]] = re.sub(r"\$\$|\$\((\w+)\)", lambda at: made[at[1]] if at[1] else "$", each["value"])
    return made


def test_helm_finds_no_fault():
    done = helm("lint", "--strict", CHART)
    assert done.returncode == 0, done.stdout


def test_each_object_selects_its_own_pods_and_ports():
    objects = render(pod={"labels": {"team": "desk"}, "tmp": {"ephemeral": {"volumeClaimTemplate": {"spec": {}}}}})
    for name in ("worker", "page"):
        deployment, service = objects["Deployment", name], objects["Service", name]
        pod = deployment["template"]
        assert service["selector"] == deployment["selector"]["matchLabels"]
        assert pod["metadata"]["labels"] == service["selector"] | {"team": "desk"}
        assert service["ports"][0]["targetPort"] == container(objects, name)["ports"][0]["name"]
        assert pod["spec"]["enableServiceLinks"] is False
        assert [sorted(volume) for volume in pod["spec"]["volumes"]] == [["ephemeral", "name"]]
    assert objects["PodDisruptionBudget", "worker"]["selector"] == objects["Deployment", "worker"]["selector"]
    scraped = [endpoint["port"] for endpoint in objects["ServiceMonitor", "newsfold"]["endpoints"]]
    assert scraped == [objects["Service", name]["ports"][0]["name"] for name in ("worker", "page")]
    assert "replicas" not in objects["Deployment", "worker"], "an upgrade would undo KEDA's choice"


@pytest.mark.parametrize(("name", "variable"), [("worker", "NEWSFOLD_METRICS_HOST"), ("page", "NEWSFOLD_SERVE_HOST")])
def test_a_probe_reaches_a_pod_over_ipv4_or_ipv6(name, variable, monkeypatch):
    def reach(*addresses):
        with listen(host, 0) as listener:
            for address in addresses:
                socket.create_connection((address, listener.getsockname()[1]), timeout=5).close()

    [host] = (each["value"] for each in container(render(), name)["env"] if each["name"] == variable)
    reach("127.0.0.1", "::1")
    monkeypatch.setattr(socket, "has_dualstack_ipv6", lambda: False)
    reach("127.0.0.1")


def test_workers_can_run_alone():
    off = {"enabled": False}
    objects = render(page=off, keda=off, alerts=off, serviceMonitor=off, secrets={"serve_token": None})
    assert set(objects) == {("Deployment", "worker"), ("Service", "worker"), ("PodDisruptionBudget", "worker")}
    assert objects["Deployment", "worker"]["replicas"] == 2


def test_settings_of_every_type_arrive_and_only_the_page_gets_its_tokens(monkeypatch):
    options = {"linger.ms": 5, "enable.ssl.certificate.verification": True, "client.id": "$(HOME)$"}
    values = {"kafka_options": options, "batch_size": 1000, "related_to_unique": False, "raw_topic": ["a", r"^b\..*$"]}
    references = {name: {"name": "other", "key": name} for name in ("schema_registry", "serve_write_token")}
    objects = render(settings=values, secrets=references)
    secrets = {"password": "pa$$ $(x)", "redis-url": "redis://:pw@redis", "serve-token": TOKEN}
    secrets |= {"schema_registry": "http://r", "serve_write_token": f"{TOKEN}-2"}
    assert TOKEN not in str(environment(container(objects, "worker"), secrets))
    for name, value in environment(container(objects, "page"), secrets).items():
        monkeypatch.setenv(name, value)
    settings = load_settings()
    assert (settings.batch_size, settings.related_to_unique, settings.serve_token) == (1000, False, TOKEN)
    assert (list(settings.raw_topic), settings.schema_registry) == (values["raw_topic"], "http://r")
    assert settings.serve_write_token == f"{TOKEN}-2"
    expected = {"linger.ms": "5", "enable.ssl.certificate.verification": "true", "client.id": "$(HOME)$"}
    assert settings.kafka_options.items() >= (expected | {"sasl.password": "pa$$ $(x)"}).items()


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"settings": {"kafka": ""}}, "set settings.kafka"),
        ({"settings": {"serve_write_token": TOKEN}}, "holds a secret"),
        ({"settings": {"redis": f"redis://:{TOKEN}@redis"}, "secrets": {"redis": None}}, "holds a secret"),
        ({"settings": {"schema_registry": f"https://me:{TOKEN}@registry.example"}}, "holds a secret"),
        ({"settings": {"kafka_options": {"ssl.key.password": TOKEN}}}, "under kafkaSecrets"),
        ({"settings": {"metrics_port": 1}}, "sets metrics_port itself"),
        ({"secrets": {"serve_token": None}}, "the page needs secrets.serve_token"),
        ({"serviceMonitor": {"enabled": False}}, "keda needs"),
        ({"keda": {"prometheus": ""}}, "set keda.prometheus"),
        ({"worker": {"replica": 3}}, "replica"),
    ],
)
def test_values_that_cannot_work_or_hold_a_secret_are_refused(values, cause):
    done = helm("template", "news", CHART, values=values)
    assert done.returncode == 1
    assert cause in done.stderr
    assert TOKEN not in done.stdout + done.stderr


def test_the_alerts_are_prometheuss_own_narrowed_to_the_release(tmp_path):
    rendered = render()["PrometheusRule", "newsfold"]
    (tmp_path / "rules.yml").write_text(yaml.safe_dump(rendered))
    promtool("check", "rules", tmp_path / "rules.yml")
    ours = re.escape('namespace="desk",service=~"news-newsfold-(worker|page)"')
    for rule in (rule for group in rendered["groups"] for rule in group["rules"]):
        assert len(re.findall(ours, rule["expr"])) == rule["expr"].count("newsfold_")
        rule["expr"] = re.sub(rf"{{{ours}}}|{ours},", "", rule["expr"])
        assert (rule["labels"].pop("namespace"), rule["labels"].pop("release")) == ("desk", "news")
    assert rendered == yaml.safe_load((ROOT / "deploy/prometheus/alerts.yml").read_text())


def start(pipeline, container, secrets):
    """Only the address differs from a pod's: a free port on loopback. Returns once every probe passes."""
    env = environment(container, secrets)
    [port] = (name for name, value in env.items() if value == str(container["ports"][0]["containerPort"]))
    [host] = (name for name, value in env.items() if value == "::")
    program, *arguments = container["command"]
    env |= {port: "0", host: "127.0.0.1", "HOME": str(pipeline.directory)}
    process = pipeline.start([str(Path(NEWSFOLD).with_name(program)), *arguments], env=env)
    url = logged_url(process)
    probes = [container[f"{kind}Probe"]["httpGet"]["path"] for kind in ("startup", "liveness", "readiness")]
    wait_until(lambda: all(get(url + path).status_code == 200 for path in probes), "the probes")
    return process, url


def assert_keda_sees(lag, objects, page, folder):
    """Evaluates its query on what the page exports, with the Prometheus Operator's labels."""

    def exported():
        text = request("GET", f"{page}/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).text
        found = re.findall(r"^(newsfold_group_lag_messages{.*)} (\S+)", text, re.MULTILINE)
        return found if sum(float(value) for _, value in found) == lag else None

    places = ['"desk",instance="old"', '"desk",instance="new"', '"elsewhere"']  # two pages run during an upgrade
    series = [
        {"series": f'{start},service="news-newsfold-page",namespace={place}}}', "values": value}
        for start, value in wait_until(exported, f"a lag of {lag}")
        for place in places
    ]
    query = objects["ScaledObject", "worker"]["triggers"][0]["metadata"]["query"]
    check = {"expr": query, "eval_time": "0m", "exp_samples": [{"labels": "{}", "value": lag}]}
    case = {"interval": "1m", "input_series": series, "promql_expr_test": [check]}
    (folder / "keda.yml").write_text(yaml.safe_dump({"tests": [case]}))
    promtool("test", "rules", folder / "keda.yml")


def test_the_containers_work_and_keda_rests_when_only_markers_are_left(make_pipeline, start_kafka, start_redis):
    kafka, redis = start_kafka(users={"newsfold": "k4fka"}), start_redis(password="r3dis")
    pipeline = make_pipeline(kafka=kafka, redis=redis)
    options = kafka.sasl_options("newsfold")
    secrets = {"password": options.pop("sasl.password"), "redis-url": redis.url, "serve-token": TOKEN}
    objects = render(settings={"kafka": kafka.sasl_address, "kafka_options": options, "name": pipeline.name})
    pipeline.env = {name: value for name, value in pipeline.env.items() if not name.startswith("NEWSFOLD_")}

    producer = Producer(pipeline.client_config | {"transactional.id": pipeline.name})
    producer.init_transactions()
    producer.begin_transaction()
    for number, article in enumerate(make_articles(12)):
        producer.produce(pipeline.topics.raw, encode(article), partition=number % 3)
    producer.commit_transaction()
    worker, _ = start(pipeline, container(objects, "worker"), secrets)
    _, page = start(pipeline, container(objects, "page"), secrets)
    wait_until(lambda: len(pipeline.events()) == 12, "the verdicts")
    assert worker.stop() == 0
    assert all(json.loads(line)["message"] for line in worker.output.splitlines())

    producer.begin_transaction()
    producer.produce(pipeline.topics.raw, b"never committed", partition=0)
    producer.flush()
    producer.abort_transaction()
    assert pipeline.lag() > 0, "by offsets alone, as KEDA's Kafka trigger counts"
    assert_keda_sees(0, objects, page, pipeline.directory)
    pipeline.produce(make_articles(5, seed=1), partition=1)
    assert_keda_sees(5, objects, page, pipeline.directory)
