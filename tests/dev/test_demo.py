import re
import signal
import sys

import psutil
import pytest

from dev.demo import REASONS, check_exactly_once
from dev.process import Process
from dev.waiting import wait_until
from newsfold.errors import NewsfoldError
from tests.dev.processes import has_ended, name_of


def start_demo(cleanup, tmp_path):
    demo = Process([sys.executable, "-m", "dev.demo"], tmp_path / "demo.log")
    cleanup.callback(demo.kill)
    return demo


def test_the_sample_shows_every_reason(cleanup, tmp_path):
    demo = start_demo(cleanup, tmp_path)
    assert demo.wait(timeout=240) == 0, demo.output
    assert [words for words in REASONS.values() if words not in demo.output] == []
    assert re.search(
        r"revised .*212.*\n +now .*242.*withdrawn .*\n +now (?!nothing).*top stories.* outlets", demo.output, re.S
    )
    assert "articles was found exactly once" in demo.output


def test_a_signal_leaves_no_process(cleanup, tmp_path):
    demo = start_demo(cleanup, tmp_path)
    parent = psutil.Process(demo.pid)
    wait_until(lambda: "java" in map(name_of, parent.children()), "Java to start")
    children = parent.children()
    demo.signal(signal.SIGTERM)
    assert demo.wait() == 130
    wait_until(lambda: all(map(has_ended, children)), "its children to end", timeout=10)
    assert "Traceback" not in demo.output


def test_a_lost_or_repeated_article_fails_the_demo():
    events = [{"origin": {"offset": offset}} for offset in (0, 0, 2)]
    with pytest.raises(NewsfoldError, match="1 were lost and 1 were repeated"):
        check_exactly_once(3, events, [])
