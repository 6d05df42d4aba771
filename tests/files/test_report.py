import re

from msgspec.structs import replace

from dev.articles import abridged, copy_of, make_article, make_articles
from newsfold import Settings, dedupe
from newsfold.events import Compared, Scores
from newsfold.files.summary import Summary
from newsfold.files.write.report import Report


def report_of(events, tmp_path):
    report = Report(Settings(threshold=0.5), final_story=str)
    for event in events:
        report.add(event)
    report.write(tmp_path / "r.html", Summary(Settings()), ["a.jsonl"])
    return (tmp_path / "r.html").read_text(encoding="utf-8")


def test_the_closest_calls_come_first(tmp_path):
    originals = list(make_articles(3))
    events = dedupe([*originals, *map(copy_of, originals)])
    for at, score in enumerate((0.9, 0.51, 0.7), 3):
        events[at] = replace(events[at], reason="same_report", rule=None, scores=Scores(score, 0, 0))
    calls_then_stories = re.findall(r"score is (0\.\d+)", report_of(events, tmp_path))
    assert calls_then_stories == ["0.510", "0.700", "0.900"] * 2


def test_a_call_shows_the_article_that_was_scored_whole_and_marked(tmp_path):
    kept = make_article(1)
    middle = abridged(kept)
    last = copy_of(middle, 2) | {"body": middle["body"] + "\n무단 전재 금지"}
    events = dedupe([kept, middle, last])
    compared = Compared(events[1].event_id, middle["id"], middle["title"])
    events[2] = replace(events[2], reason="copy", compared=compared, scores=Scores(0.5, 1, 1))
    page = report_of(events, tmp_path)
    call = page.split('class="call"')[1]
    this, other = call.split("<article>")[1:]
    assert last["id"] in this
    assert re.search('<mark class="new">무단 전재', this)
    assert f">{middle['id']}<" in other
    assert middle["body"].rstrip(".") in other
    assert kept["title"] in call.split('class="sides"')[0]
    assert 'lang="ko"' in this
    assert kept["body"] in page.split('id="stories"')[1]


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


def test_withdrawn_and_replaced_versions_are_marked(tmp_path):
    first, second = (make_article(number) | {"url": f"https://news.example/{number}"} for number in (1, 2))
    revised = second | {"body": second["body"] + " 경찰은 17명을 더 조사한다고 밝혔다."}
    rows = [first, copy_of(first), first, second, revised, {"deleted": True, "url": first["url"]}]
    cards = report_of(dedupe(rows), tmp_path).split('<article class="card">')[1:]
    marks = [
        (re.search(r"<span>id <code><bdi[^>]*>(.*?)<", card)[1], re.findall(r'badge changed">(.*?)<', card))
        for card in (card.partition("</article>")[0] for card in cards)
    ]
    assert marks == [
        (first["id"], ["withdrawn"]),
        (copy_of(first)["id"], []),
        (first["id"], ["withdrawn"]),
        (second["id"], ["replaced by a newer version"]),
        (second["id"], []),
    ]


def test_a_newest_first_file_is_pointed_out_and_the_report_says_which_article_is_later(newsfold, save, tmp_path):
    early = make_article(1, sentences=30) | {"published_at": "2025-03-12T01:00:00Z"}
    late = abridged(early) | {"published_at": "2025-03-12T09:00:00Z"}
    oldest_first = save("a.jsonl", [early, late])
    repeated = save("c.jsonl", [copy_of(early) | {"published_at": late["published_at"]}, early])
    assert "in c.jsonl are newest first" in newsfold("dedupe", repeated).said
    assert "newest first" not in newsfold("dedupe", repeated, "--keep", "earliest").said
    assert "newest first" not in newsfold("dedupe", oldest_first, "--keep", "latest", "--report", "r.html").said
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "The later article, which was delivered" in page
    assert "The earlier article" not in page
