"""Reading a running worker's or server's HTTP answers."""

import re

import httpx
from prometheus_client.parser import text_string_to_metric_families

from dev.pipeline import NEWSFOLD
from dev.waiting import wait_until


def logged_url(process):
    def find():
        assert process.running, process.output
        return re.search(r" at (http://127\.0\.0\.1:\d+)/", process.output)

    return wait_until(find, "the address in the log")[1]


def start_worker(pipeline, *flags, env=None):
    worker = pipeline.start_worker("--metrics-port", "0", *flags, env=env)
    return worker, logged_url(worker)


def start_serve(pipeline, *flags, env=None):
    server = pipeline.start([NEWSFOLD, "serve", "--port", "0", *flags], env=env)
    return server, logged_url(server)


def request(method, url, **options):
    return httpx.request(method, url, trust_env=False, verify=False, timeout=60, **options)  # no TLS, so load no roots


def get(url, **parameters):
    return request("GET", url, params=parameters)


def families(url):
    return list(text_string_to_metric_families(get(f"{url}/metrics").text))


def series(url, name):
    """A metric's values by its first label's value, which is the partition where it has one, or by ""."""
    samples = (sample for family in families(url) for sample in family.samples if sample.name == name)
    return {next(iter(sample.labels.values()), ""): sample.value for sample in samples}


def total(url, name):
    return sum(series(url, name).values())
