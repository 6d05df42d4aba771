"""Kafka keeps the text of a withdrawn page, and no answer of `serve` may hold it."""

import json

import httpx

from dev.articles import abridged, make_article
from tests.ops.observing import get, request, start_serve
from tests.web.asking import as_described, events_of, post_articles

SECRET = "탁월봉"


def everything(url, events):
    """The text of every answer that could show one of these events."""
    paths = ["overview", "articles", "articles?order=closest", "stories", "stories?order=newest", "dead-letters"]
    paths += [f"dead-letters/{letter['id']}" for letter in get(f"{url}/v1/dead-letters").json()["dead_letters"]]
    for event in events:
        paths += [f"articles?{name}={event[field]}" for name in ("id", "q") for field in ("id", "url", "event_id")]
        paths += [f"comparison?event_id={event['event_id']}", f"stories/{event['story_id']}"]
        paths += [f"../article?event_id={event['event_id']}", f"articles?source={event['source']}"]
    with httpx.Client(trust_env=False, verify=False, timeout=60) as client:
        answers = {path: client.get(f"{url}/v1/{path}") for path in dict.fromkeys(paths)}
    assert {answer.status_code for answer in answers.values()} == {200}
    return {path: answer.text for path, answer in answers.items()}


def showing(answers):
    return [path for path, text in answers.items() if SECRET in text]


def test_a_withdrawn_page_is_in_no_answer_even_after_a_restart(pipeline):
    plain = make_article(1)
    page = plain | {"title": f"{plain['title']} {SECRET}", "body": f"{plain['body']}\n{SECRET} 씨가 말했다."}
    revised = page | {"body": page["body"].replace("말했다", "부인했다")}
    crawl = [page, abridged(plain), page, revised, {"url": page["url"], "headline_typo": page["title"]}]
    pipeline.start_worker()
    server, url = start_serve(pipeline)
    pipeline.produce([json.dumps(page, ensure_ascii=False).encode()[:-1], b"another page's <html>"])
    events = [result["event"] for result in post_articles(url, crawl, "crawl", wait=55).json()["results"][:4]]
    pipeline.wait_until_done()
    assert [event["reason"] for event in events[2:]] == ["recrawl", "revision"]
    assert SECRET in events[1]["compared"]["title"]
    assert {"overview", "stories", "dead-letters"} <= set(showing(everything(url, events)))

    withdrawal = as_described(url, request("POST", f"{url}/v1/withdrawals", json={"id": page["id"]}))
    assert withdrawal["event_ids"] == [events[0]["event_id"], events[3]["event_id"]]
    later = events_of(url, revised, page)
    assert [(event["reason"], event["title"], event["body"]) for event in later] == [("recrawl", "", "")] * 2
    events += [event | {"url": page["url"]} for event in later]
    assert showing(everything(url, events)) == []
    assert request("POST", f"{url}/v1/releases", json={"id": page["url"]}).status_code == 409

    server.stop()
    pipeline.produce([make_article(number, seed=1) for number in range(60)])
    pipeline.wait_until_done()
    for flags in ([], ["--serve-articles", "10"]):  # from memory, and then from the index and the topics
        server, url = start_serve(pipeline, *flags)
        answers = everything(url, events)
        assert showing(answers) == []
        assert "another page's" in answers["dead-letters"]
        assert events[1]["title"] in answers[f"stories/{events[0]['story_id']}"]
        assert get(f"{url}/v1/articles", q=SECRET).json()["articles"] == []
        assert SECRET not in post_articles(url, crawl, "crawl").text

    [new] = events_of(url, make_article(2) | {"url": page["url"]})
    assert get(f"{url}/v1/articles", id=page["url"]).json()["articles"][0]["title"] == new["title"] != ""

    nameless = {"title": f"{SECRET} 등산로 폐쇄", "body": make_article(3)["body"], "source": "가람일보"}
    first, _ = events_of(url, nameless, nameless)
    assert request("POST", f"{url}/v1/withdrawals", json={"id": first["event_id"]}).status_code == 200
    assert SECRET not in get(f"{url}/v1/articles").text
