"""Uploads that stall, on a running server."""

import socket
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

import pytest

from dev.waiting import wait_until
from newsfold.web.bodies import MOST_BYTES
from tests.ops.observing import request, start_serve


@pytest.fixture(scope="module")
def url(shared):
    return start_serve(shared)[1]


@contextmanager
def stalled(url, path, count, sent):
    at = urlsplit(url)
    head = f"POST {path} HTTP/1.1\r\nHost: {at.netloc}\r\nContent-Type: application/json\r\n"
    with ExitStack() as stack:
        for _ in range(count):
            client = stack.enter_context(socket.create_connection((at.hostname, at.port)))
            client.sendall(f"{head}Content-Length: {MOST_BYTES}\r\n\r\n".encode() + b" " * sent)
        yield


@pytest.mark.parametrize("path", ["/v1/articles", "/v1/dedupe"])
def test_stalled_uploads_keep_no_other_post_waiting(url, path):
    def status():
        return request("POST", url + path, json={"articles": []}).status_code

    with stalled(url, path, 16, sent=1):
        assert status() == 200
    with ExitStack() as uploads:

        def is_refused_after_one_more():  # our own post can take the last room from an upload, which then ends
            uploads.enter_context(stalled(url, path, 1, sent=MOST_BYTES - 1))
            return status() == 429

        wait_until(is_refused_after_one_more, "the uploads to fill the room")
    wait_until(lambda: status() == 200, "the room to be given back")
