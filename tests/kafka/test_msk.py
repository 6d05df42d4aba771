"""AWS's real signer and credentials, against a stand-in for STS on loopback."""

import os
import sys
import threading
import time
from base64 import urlsafe_b64decode
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl

import pytest

from newsfold.errors import MissingExtra, Unreachable
from newsfold.kafka.msk import msk_iam_options

ROLE = "arn:aws:iam::123456789012:role/newsfold"
KEYS = "aws_access_key_id = {}\naws_secret_access_key = made-up\n"


@pytest.fixture(autouse=True)
def session_names(monkeypatch, tmp_path):
    """Those that STS was asked for. The AWS libraries see only this test's files and this server."""
    names = []

    class Sts(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
            names.append(asked["RoleSessionName"])
            end = datetime.now(UTC) + timedelta(seconds=30)  # so soon that each token needs new credentials
            values = {"AccessKeyId": f"KEY{len(names)}", "SecretAccessKey": "s", "SessionToken": "t", "Expiration": end}
            inner = "".join(f"<{name}>{value}</{name}>" for name, value in values.items())
            result = f"{asked['Action']}Result"
            self.send_response(200)
            self.end_headers()
            self.wfile.write(f"<Response><{result}><Credentials>{inner}</Credentials></{result}></Response>".encode())

        def log_message(self, *_):
            pass

    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, str(tmp_path / name))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_DEFAULT_REGION", "eu-west-1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Sts) as server:
        for name in ("AWS_ENDPOINT_URL", "AWS_EC2_METADATA_SERVICE_ENDPOINT"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield names
        server.shutdown()


def key_in_next_token(options):
    token, expiry = options["oauth_cb"]("")
    assert expiry > datetime.now(UTC).timestamp()
    query = dict(parse_qsl(urlsafe_b64decode(token + "==").decode()))
    return query["X-Amz-Credential"].partition("/")[0]


@pytest.mark.parametrize("way", ["web identity", "profile"])
def test_an_assumed_role_keeps_its_session_name_when_it_is_renewed(session_names, monkeypatch, tmp_path, way):
    if way == "profile":
        profiles = f"[default]\nrole_arn = {ROLE}\nsource_profile = user\n[profile user]\n{KEYS.format('USER')}"
        (tmp_path / "AWS_CONFIG_FILE").write_text(profiles)
    else:
        (tmp_path / "token").write_text("made-up")
        monkeypatch.setenv("AWS_WEB_IDENTITY_TOKEN_FILE", str(tmp_path / "token"))
        monkeypatch.setenv("AWS_ROLE_ARN", ROLE)
    options = msk_iam_options("eu-west-1")
    first = key_in_next_token(options)
    later = time.time() + 5
    monkeypatch.setattr(time, "time", lambda: later)  # the default name holds the time
    assert key_in_next_token(options) != first
    assert len(set(session_names)) == 1


def test_keys_in_a_file_are_read_again(tmp_path):
    file = tmp_path / "AWS_SHARED_CREDENTIALS_FILE"
    file.write_text("[default]\n" + KEYS.format("OLD"))
    options = msk_iam_options("eu-west-1")
    file.write_text("[default]\n" + KEYS.format("NEW"))
    assert [key_in_next_token(options), key_in_next_token(options)] == ["OLD", "NEW"]


def test_missing_credentials_and_a_missing_extra_are_named(monkeypatch):
    with pytest.raises(Unreachable, match="no AWS credentials"):
        msk_iam_options("eu-west-1")
    monkeypatch.setitem(sys.modules, "aws_msk_iam_sasl_signer.MSKAuthTokenProvider", None)
    with pytest.raises(MissingExtra, match=r"\[msk\]"):
        msk_iam_options("eu-west-1")
