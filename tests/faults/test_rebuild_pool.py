"""The processes that fingerprint for a rebuild."""

from contextlib import closing, suppress

import psutil
import pytest
from msgspec import json

from dev.articles import make_articles
from newsfold.index.timeline import Watermark
from newsfold.worker.recovery import preparer
from newsfold.worker.recovery.spool import Stored
from tests.engine.feed import NOW, Feed

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("analyzer", "they_die"), [("mecab", True), ("okt", False)])
def test_they_give_what_one_process_does_also_beside_a_jvm_or_when_they_die(analyzer, they_die, monkeypatch, caplog):
    monkeypatch.setattr(preparer, "process_count", lambda _: 2)
    feed = Feed(analyzer=analyzer, key="source")
    judged = feed.engine.judge(list(map(feed.arrive, make_articles(80, sentences=3))), now=NOW)
    checksums = [each if n % 3 else "" for n, each in enumerate(judged.checksums.values())]
    stored = [Stored(json.encode(e), "Event", None, each) for e, each in zip(judged.events, checksums, strict=True)]
    tasks = [preparer.Task(stored[start : start + 10], [True, False] * 5, Watermark()) for start in range(0, 80, 10)]
    others = set(psutil.Process().children())

    def prepared(count):
        with closing(preparer.Preparer(feed.engine, count)) as preparing:
            for pairs, _ in preparing.prepare(tasks, lambda: None):
                yield [(e.event_id, e.key, e.digest, e.outlines, e.is_whole, bool(e.fingerprint)) for e, _ in pairs]
                for child in set(psutil.Process().children()) - others if they_die else ():
                    with suppress(psutil.NoSuchProcess):
                        if "LokyProcess" in " ".join(child.cmdline()):
                            child.kill()

    assert list(prepared(preparer.LEAST_EVENTS)) == list(prepared(0))
    assert ("has died" in caplog.text) == they_die
