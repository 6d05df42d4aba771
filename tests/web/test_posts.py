"""POST /v1/articles, on a running pipeline."""

import json
import re
import subprocess
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import playwright
import pytest
from confluent_kafka.admin import NewTopic

from dev import ROOT
from dev.articles import abridged, copy_of, make_article, make_articles
from dev.stage import read_sample
from newsfold.errors import NewsfoldError
from newsfold.settings import Settings
from newsfold.web.access import require_safe_address
from tests.ops.observing import get, request, start_serve
from tests.web.asking import TOKEN, WRITE_TOKEN, as_described, events_of, post_articles

WRITES = ("/v1/articles", "/v1/releases", "/v1/withdrawals", "/v1/corrections")


@pytest.fixture(scope="module")
def url(shared):
    shared.start_worker("--no-publish-recrawls")
    return start_serve(shared, "--no-publish-recrawls")[1]


def times_sent(pipeline, article):
    return sum(record.json().get("id") == article["id"] for record in pipeline.read(pipeline.topics.raw))


def test_the_verdicts_are_those_of_dedupe(make_pipeline):
    def verdict(event):
        return [event.get(name) for name in ("id", "verdict", "reason", "duplicate_of", "related_to", "scores")]

    pipeline, sample = make_pipeline(), read_sample()
    pipeline.start_worker()
    _, url = start_serve(pipeline)
    posted = [result["event"] for result in as_described(url, post_articles(url, sample, wait=55))["results"]]
    batch = as_described(url, request("POST", f"{url}/v1/dedupe", json=sample))
    expected = [
        verdict(json.loads(line)) for line in pipeline.run("dedupe", str(ROOT / "dev/sample.jsonl")).stdout.splitlines()
    ]
    assert list(map(verdict, posted)) == list(map(verdict, batch["events"])) == expected
    assert {event["event_id"] for event in pipeline.events()} <= {event["event_id"] for event in posted}

    def table(stories):
        return sorted((story["best"]["id"], story["article_count"], story["source_count"]) for story in stories)

    biggest = as_described(url, get(f"{url}/v1/stories", limit=1000))["stories"]
    assert table(biggest) == table(batch["stories"])
    assert [story["source_count"] for story in biggest] == [story["source_count"] for story in batch["stories"]]
    newest = [story["last_seen"] for story in get(f"{url}/v1/stories", order="newest").json()["stories"]]
    assert newest == sorted(newest, reverse=True)
    whole = as_described(url, get(f"{url}/v1/stories/{biggest[0]['story_id']}"))
    dates = [article["published_at"] for article in whole["articles"]]
    assert (whole["story"], dates) == (biggest[0], sorted(dates))
    assert len({article["id"] for article in whole["articles"]}) == biggest[0]["article_count"]
    assert get(f"{url}/v1/stories/none").status_code == 404


def test_one_bad_article_costs_only_itself(url):
    first, last = make_articles(2, seed=1)
    deep = json.loads("[" * 100 + "]" * 100)
    bad = [7, {"id": "empty"}, {"title": "Huge", "body": "x" * (3 << 20)}, {"title": "Deep", "more": deep}]
    body = json.dumps({"articles": [first, *bad, last | {"views": float("nan"), "note": "\ud800"}]})
    answer = request("POST", f"{url}/v1/articles", content=body, headers={"Content-Type": "application/json"})
    results = as_described(url, answer)["results"]
    assert [list(result) for result in results] == [["event"], *[["error"]] * 4, ["event"]]
    assert [result["error"]["cause"] for result in results[1:-1]] == ["not_object", "no_text", "too_large", "too_deep"]
    assert post_articles(url, []).json() == {"results": []}


def test_it_remembers_and_answers_a_recrawl_that_is_not_published(shared, url):
    article = make_article(0, seed=2)
    [kept] = events_of(url, article)
    again, copy = events_of(url, article, copy_of(article))
    assert (again["reason"], again["cluster_id"], again["body"]) == ("recrawl", kept["event_id"], article["body"])
    assert copy["match"]["event_id"] == kept["event_id"]
    assert again["event_id"] not in {event["event_id"] for event in shared.events()}


def test_a_key_gets_the_first_answer_from_any_server_and_at_any_time(shared, url):
    articles = [*make_articles(20, seed=3), {"id": "empty"}]
    other, other_url = start_serve(shared)
    with ThreadPoolExecutor(12) as pool:
        answers = list(pool.map(lambda at: post_articles(at, articles, "hour 3", wait=55).json(), [url, other_url] * 6))
    other.kill()
    _, restarted = start_serve(shared)
    answers.append(post_articles(restarted, [dict(reversed(each.items())) for each in articles], "hour 3").json())
    assert all(answer == answers[0] for answer in answers)
    assert {result["event"]["verdict"] for result in answers[0]["results"][:-1]} == {"unique"}
    refusal = post_articles(restarted, articles[:1], "hour 3")
    assert (refusal.status_code, times_sent(shared, articles[0])) == (422, 1)
    assert "Idempotency-Key" in refusal.json()["detail"]
    shared.processes[-1].kill()


def test_with_no_worker_it_is_pending_and_can_be_asked_for_again(make_pipeline):
    pipeline = make_pipeline(partitions=None)
    small = NewTopic(pipeline.topics.raw, 1, config={"max.message.bytes": "600000"})
    pipeline.admin.create_topics([small])[pipeline.topics.raw].result()
    _, url = start_serve(pipeline)
    large = {"title": "Large", "body": " ".join(article["body"] for article in make_articles(1200, language="en"))}
    waiting, refused = as_described(url, post_articles(url, [make_article(0), large], wait=0.2))["results"]
    assert refused["error"]["cause"] == "too_large"
    pipeline.start_worker()
    done, _ = as_described(url, get(url + waiting["pending"]["url"], wait=55))["results"]
    assert done["event"]["event_id"] == waiting["pending"]["event_id"]
    assert get(f"{url}/v1/requests/none").status_code == 404


def test_a_client_that_sends_all_before_it_reads_gets_the_413(url):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    large = urllib.request.Request(f"{url}/v1/articles", b" " * (40 << 20), {"Content-Type": "application/json"})
    with pytest.raises(urllib.error.HTTPError) as refusal:
        opener.open(large)
    assert (refusal.value.code, "16 MiB" in json.load(refusal.value)["detail"]) == (413, True)
    assert post_articles(url, [{"title": "a"}] * 1001).status_code == 413


@pytest.mark.parametrize("path", WRITES)
def test_another_sites_page_cannot_write(url, path):
    for headers in ({"Origin": "https://other.example"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
        assert request("POST", url + path, json={}, headers=headers).status_code == 403
    assert request("POST", url + path, content="{}", headers={"Content-Type": "text/plain"}).status_code == 415
    assert request("POST", url + path, json={}, headers={"Origin": url}).status_code == 422


@pytest.mark.parametrize("path", WRITES)
def test_a_write_through_a_proxy_needs_the_write_token(url, path):
    from_the_proxys_page = {"Origin": "https://news.example", "Sec-Fetch-Site": "same-origin"}
    signs = {"X-Forwarded-For": "192.0.2.1", "Forwarded": "for=192.0.2.1", "Authorization": "Basic YTpi"}
    for headers in (from_the_proxys_page, *({name: value} for name, value in signs.items())):
        refusal = request("POST", url + path, json={}, headers=headers)
        assert (refusal.status_code, "serve_write_token" in refusal.json()["detail"]) == (403, True)


def test_where_reading_needs_a_token_writing_needs_the_second(shared, url):
    def statuses(at, token):
        headers = {"Authorization": f"Bearer {token}"}
        return {request("POST", at + path, json={}, headers=headers).status_code for path in WRITES}

    tokens = {"NEWSFOLD_SERVE_TOKEN": TOKEN}
    reading, read_only = start_serve(shared, env=tokens)
    server, both = start_serve(shared, "--log-level", "debug", env=tokens | {"NEWSFOLD_SERVE_WRITE_TOKEN": WRITE_TOKEN})
    assert [statuses(read_only, TOKEN), statuses(read_only, WRITE_TOKEN)] == [{403}, {401}]
    assert [statuses(both, TOKEN), statuses(both, "wrong"), statuses(both, WRITE_TOKEN)] == [{403}, {401}, {422}]
    assert request("POST", f"{read_only}/v1/dedupe", json=[], auth=("", TOKEN)).status_code == 200

    [code] = re.findall(r"```js\n(.*?)```", (ROOT / "docs/api.md").read_text(encoding="utf-8"), re.DOTALL)
    node = [Path(playwright.__file__).parent / "driver/node", "--input-type=module"]
    script, env = code.replace("http://127.0.0.1:8750", both), {"NEWSFOLD_SERVE_WRITE_TOKEN": WRITE_TOKEN}
    done = subprocess.run(node, input=script, env=env, capture_output=True, text=True)
    assert done.stdout == "unique\n", done.stderr
    assert WRITE_TOKEN not in server.output
    reading.kill()
    server.kill()


def test_the_write_token_is_sound_and_not_the_other():
    for token, said in (("short", "WRITE_TOKEN"), (TOKEN, "must differ")):
        with pytest.raises(NewsfoldError, match=said):
            require_safe_address(Settings(serve_token=TOKEN, serve_write_token=token))


def test_a_lookup_lists_who_carried_a_text_and_changes_nothing(shared, url):
    release = make_article(0, seed=77)
    carriers = events_of(url, copy_of(release), abridged(release, 2), make_article(1, seed=77))[:2]
    sent = len(shared.read(shared.topics.raw))
    answer = request("POST", f"{url}/v1/lookup", json={"headline": release["title"], "content": release["body"]})
    matches = as_described(url, answer)["matches"]
    assert [(each["event_id"], each["source"]) for each in matches] == [(e["event_id"], e["source"]) for e in carriers]
    assert matches[0]["share"] == 1
    assert len(shared.read(shared.topics.raw)) == sent
    assert request("POST", f"{url}/v1/lookup", json={"id": "no text"}).status_code == 422
