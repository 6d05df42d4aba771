import re

from msgspec.structs import replace

from dev.articles import copy_of, make_articles
from newsfold import Settings, dedupe
from newsfold.events import Scores
from newsfold.files.summary import Summary
from newsfold.files.write.report import Report


def test_the_closest_calls_come_first(tmp_path):
    originals = list(make_articles(3))
    events = dedupe([*originals, *map(copy_of, originals)])
    report = Report(threshold=0.5)
    for event in events[:3]:
        report.add(event)
    for event, score in zip(events[3:], (0.9, 0.51, 0.7), strict=True):
        report.add(replace(event, reason="same_report", scores=Scores(score, 0, 0)))
    report.write(tmp_path / "r.html", Summary(Settings()), ["a.jsonl"])
    calls_then_stories = re.findall(r"score (0\.\d+)", (tmp_path / "r.html").read_text(encoding="utf-8"))
    assert calls_then_stories == ["0.510", "0.700", "0.900"] * 2


def test_an_articles_text_stays_text_and_nothing_is_fetched(newsfold, save, tmp_path):
    article = next(make_articles(1)) | {
        "title": "&lt;script&gt;x()&lt;/script&gt; {{ 7 * 7 }}",
        "url": "javascript:x()",
    }
    history = save("old.jsonl", [article])
    assert newsfold("dedupe", save("a.jsonl", [article]), "--history", history, "--report", "r.html").status == 0
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;x()&lt;/script&gt; {{ 7 * 7 }}" in page
    assert "delivered earlier" in page
    assert not re.search("<script|<link|src=|javascript:", page)
