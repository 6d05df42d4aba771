import json
import subprocess
import sys

import pytest

from newsfold.settings import Settings
from newsfold.settings.redaction import redact

SCRIPT = """
import logging, sys
from newsfold.ops.logs import configure_logging
from newsfold.settings import Settings

configure_logging(Settings(log_format=sys.argv[1], redis="redis://:hunter2@redis.invalid"))
log = logging.getLogger("newsfold.test")
log.debug("too fine")
logging.getLogger("library").info("chatter")
log.info("title %s", "속보\\nERROR forged \\x1b[2J")
try:
    raise ValueError("hunter" + "2")
except ValueError:
    log.exception("failed with %s", "hunter2")
"""


def logged(log_format):
    return subprocess.run([sys.executable, "-c", SCRIPT, log_format], capture_output=True, encoding="utf-8").stderr


def test_text_is_one_line_an_entry_with_no_secret_or_escape_code():
    first, second, *traceback = logged("text").splitlines()
    assert first.endswith("Z INFO    title 속보\\nERROR forged \\x1b[2J")
    assert second.endswith("Z ERROR   failed with ***")
    assert traceback[-1] == "    ValueError: ***"


def test_json_is_one_object_a_line():
    first, second = map(json.loads, logged("json").splitlines())
    assert (first["level"], first["logger"]) == ("info", "newsfold.test")
    assert first["message"] == "title 속보\nERROR forged \x1b[2J"
    assert second["traceback"].endswith("ValueError: ***")


@pytest.mark.parametrize(
    ("given", "secret"),
    [
        ({"redis": "redis://user:p%40ss@host"}, "p@ss"),
        ({"redis": "redis://user:p%40ss@host"}, "p%40ss"),
        ({"redis": "redis://:a/b#c@d@host:6379"}, "a/b#c@d"),
        ({"redis": "unix:///run/redis.sock?db=1&password=pw1"}, "pw1"),
        ({"redis": "rediss://host?ssl_password=pw0"}, "pw0"),
        ({"kafka_options": {"sasl.password": "pw2"}}, "pw2"),
        ({"kafka_options": {"sasl.oauthbearer.client.secret": "pw3"}}, "pw3"),
        ({"kafka_options": {"ssl.key.pem": "pw4"}}, "pw4"),
        ({"serve_token": "pw5"}, "pw5"),
    ],
)
def test_every_kind_of_secret_is_hidden(given, secret):
    assert redact(f"host said {secret}.", Settings(**given)) == "host said ***."
