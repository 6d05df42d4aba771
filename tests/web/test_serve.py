"""The API of a real `newsfold serve`."""

import json
import re
import time
from contextlib import closing
from dataclasses import replace

import pytest
from confluent_kafka import Producer

from dev.articles import abridged, copy_of, make_article, make_articles
from dev.pipeline import Pipeline
from dev.waiting import wait_until
from newsfold.errors import NewsfoldError
from newsfold.ops import metrics
from newsfold.settings import Settings
from newsfold.web import batches, bodies, finder
from newsfold.web.access import require_safe_address
from newsfold.web.articles import Query, search
from newsfold.web.feed import Feed
from tests.ops.observing import families, get, request, start_serve
from tests.web.asking import TOKEN, as_described


@pytest.fixture(scope="module")
def idle(kafka, redis, tmp_path_factory):
    """A server with no pipeline behind it."""
    with Pipeline(kafka, redis, tmp_path_factory.mktemp("serve")) as pipeline:
        pipeline.url = start_serve(pipeline)[1]
        yield pipeline


def post(idle, body, content_type="application/json"):
    content = json.dumps(body) if isinstance(body, dict | list) else body
    return request("POST", f"{idle.url}/v1/dedupe", content=content, headers={"Content-Type": content_type})


def test_a_batch_is_judged_against_itself_and_its_history_and_nothing_is_remembered(idle):
    delivered, new = make_articles(2)
    body = {"articles": [abridged(delivered), new, copy_of(new)], "history": [delivered]}
    events = as_described(idle.url, post(idle, body))["events"]
    assert [event["duplicate_of"] for event in events] == [delivered["id"], None, new["id"]]
    assert [event["verdict"] for event in post(idle, [new]).json()["events"]] == ["unique"]
    with idle.redis.client() as client:
        assert client.keys(f"{idle.name}*") == []
    assert not set(idle.topics) & set(idle.admin.list_topics(timeout=30).topics)


def test_a_batch_has_revisions_withdrawals_and_stories(idle):
    revised, gone = make_articles(2)
    changes = [revised | {"title": f"{revised['title']} 2명"}, {"url": gone["url"], "deleted": True}]
    answer = as_described(idle.url, post(idle, [revised, gone, *changes]))
    first, second, revision, withdrawal = answer["events"]
    assert (revision["revision_of"], withdrawal["event_ids"]) == (first["event_id"], [second["event_id"]])
    assert [story["best"]["event_id"] for story in answer["stories"]] == [revision["event_id"]]


@pytest.mark.parametrize(
    ("body", "status", "said"),
    [
        (b"{", 400, "not JSON"),
        (b"[" * 100_000, 400, "nested deeper"),
        ({"items": []}, 422, "unknown field `items`"),
        ({"\ud800": []}, 422, "The body looks like"),
        ({"articles": ["text"]}, 422, "$.articles[0]"),
        ({"articles": [{"title": "a"}, {"id": 7}]}, 422, "articles[1]"),
        ({"articles": [{"title": "a"}] * (bodies.MOST_ARTICLES + 1)}, 413, "the limit is 1,000"),
        ({"articles": [], "history": [{"title": "a"}] * (batches.MOST_HISTORY + 1)}, 413, "the limit is 5,000"),
        ({"articles": [{"title": "a", "more": [{}] * bodies.MOST_BRACKETS}]}, 413, "the limit is 500,000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_wrong_batch_is_refused_with_the_reason(idle, body, status, said):
    answer = post(idle, body)
    assert answer.status_code == status
    assert said in as_described(idle.url, answer)["detail"]


def test_a_body_is_limited_with_or_without_a_stated_length(idle):
    megabyte = b" " * (1 << 20)
    assert post(idle, megabyte * 17).status_code == 413
    assert post(idle, iter([megabyte] * 17)).status_code == 413


def test_a_form_cannot_post_a_batch(idle):
    assert post(idle, {"articles": []}, "text/plain").status_code == 415


def test_the_openapi_document_defines_all_that_it_names(idle):
    answer = get(f"{idle.url}/openapi.json")
    assert set(re.findall(r'#/components/schemas/([^"]+)', answer.text)) <= set(answer.json()["components"]["schemas"])


def test_every_route_refuses_an_unknown_parameter(idle):
    for path, operations in get(f"{idle.url}/openapi.json").json()["paths"].items():
        for method in operations:
            answer = request(method, idle.url + path.replace("{id}", "0-0"), params={"colour": "red"})
            assert (answer.status_code, answer.json()["detail"][:25]) == (422, "colour: unknown parameter"), path
    for wrong in ("since=soon", "language=fr", "after=a", "after=1_2", "category=a&category=b"):
        assert request("GET", f"{idle.url}/v1/stories?{wrong}").status_code == 422
    assert get(f"{idle.url}/v1/articles", id="a", q="b").status_code == 422


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:1", 200), ("[::1]:80", 200), ("other.example", 400), ("127.0.0.1.other.example", 400), ("", 400)],
)
def test_the_host_header_must_be_local(idle, host, status):
    answer = request("GET", f"{idle.url}/", headers={"Host": host})
    assert answer.status_code == status
    assert answer.headers["Content-Security-Policy"].startswith("default-src 'none'")


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "news.example"])
def test_any_address_but_loopback_needs_a_sound_token(host):
    with pytest.raises(NewsfoldError, match="needs a token"):
        require_safe_address(Settings(serve_host=host))
    with pytest.raises(NewsfoldError, match="16 or more"):
        require_safe_address(Settings(serve_host=host, serve_token="short"))
    require_safe_address(Settings(serve_host=host, serve_token=TOKEN))


def test_a_token_guards_all_but_health(pipeline):
    server, url = start_serve(pipeline, "--log-level", "debug", env={"NEWSFOLD_SERVE_TOKEN": TOKEN})
    for path in ("/", "/static/main.js", "/metrics", "/openapi.json", "/v1/overview"):
        assert get(url + path).status_code == 401
        assert request("GET", url + path, headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
        assert request("GET", url + path, auth=("anyone", TOKEN)).status_code == 200
    for wrong in (f"Bearer {TOKEN}x", "Basic !", b"Bearer \xff", b"Basic \xff", TOKEN):
        assert request("POST", f"{url}/v1/dedupe", headers={"Authorization": wrong}).status_code == 401
    assert get(f"{url}/healthz").status_code == 200
    assert TOKEN not in server.output


def test_a_server_started_later_shows_the_past_and_finds_what_lies_further_back(make_pipeline):
    pipeline = make_pipeline(partitions=1)
    old, recent = make_article(1), make_article(2)
    pipeline.start_worker()
    pipeline.produce([old, *make_articles(8, seed=1)])
    pipeline.wait_until_done()
    foreign = Producer(pipeline.client_config)
    for _ in range(100):
        foreign.produce(pipeline.topics.unique, b"not an event")
    foreign.flush()
    pipeline.produce([recent, abridged(old), b"{"], timestamp=time.time() - 500)
    pipeline.wait_until_done()
    pipeline.workers[0].stop()

    _, url = start_serve(pipeline, "--serve-articles", "10")
    wait_until(lambda: any(point["seconds"] > 490 for point in get(f"{url}/v1/overview").json()["lag"]), "past lag")
    overview = as_described(url, get(f"{url}/v1/overview"))
    assert overview["verdicts"] == {"unique": 9, "related": 0, "duplicate": 1}
    assert sum(slot["duplicate"] for slot in overview["throughput"]["slots"]) == 1
    assert [letter["cause"] for letter in overview["dead_letters"]] == ["not_json"]
    assert [story["articles"] for story in overview["stories"]] == [2]
    exported = {family.name for family in families(url)}
    assert exported == {metric.name.removesuffix("_total") for metric in metrics.FROM_SERVE + metrics.FROM_BOTH}

    [dropped] = get(f"{url}/v1/overview", verdict="duplicate").json()["articles"]
    comparison = as_described(url, get(f"{url}/v1/comparison", event_id=dropped["event_id"]))
    assert "".join(passage["text"] for passage in comparison["match"]["body"]) == old["body"]
    assert get(f"{url}/v1/comparison", event_id="0" * 24).status_code == 404

    def titles(id):
        found, skip = {}, 0
        while skip is not None:
            answer = as_described(url, get(f"{url}/v1/articles", id=id, skip=skip))
            found |= {article["event_id"]: article["title"] for article in answer["articles"]}
            skip = answer["next_skip"]
        return list(found.values())

    def restart():
        """It forgets what its searches have found."""
        pipeline.processes[-1].kill()
        return start_serve(pipeline, "--serve-articles", "10")[1]

    url = restart()
    assert get(f"{url}/v1/articles", q=old["title"], verdict="unique").json()["articles"] == []
    story = get(f"{url}/v1/stories/{dropped['story_id']}").json()
    assert ([article["id"] for article in story["articles"]], story["incomplete"]) == ([old["id"], dropped["id"]], None)

    pipeline.delete_keys()
    url = restart()
    assert titles(old["url"] + "?utm_source=mail") == [old["title"]]  # from the topics alone
    assert titles(old["id"]) == titles(dropped["match"]["event_id"]) == [old["title"]]
    assert titles("no such id") == []


def test_a_request_waits_for_no_backlog_and_no_article_is_read_before_the_withdrawals(pipeline, monkeypatch):
    monkeypatch.setattr("newsfold.web.feed._STEP", 1)
    monkeypatch.setattr("newsfold.web.feed._PATIENCE_SECONDS", 0.001)
    pipeline.produce([b"not a withdrawal"] * 20, topic=pipeline.topics.withdrawn, partition=0)
    with closing(Feed(pipeline.settings)) as feed:
        with pytest.raises(NewsfoldError, match="still being read"), feed.view(with_withdrawals=True):
            pass
        feed.follow()
        with feed.view(with_withdrawals=True) as db:
            assert db.value("SELECT max(high) FROM lanes") == 20


def test_an_answer_waits_for_new_withdrawals_but_not_for_new_articles(pipeline):
    article = make_article(0)
    pipeline.start_worker()
    with closing(Feed(pipeline.settings)) as feed:
        feed.follow()
        pipeline.produce([article], partition=0)
        pipeline.wait_until_done()
        [event] = pipeline.events()
        with feed.withdrawals() as withdrawals:
            assert (event["event_id"] in withdrawals, feed.db.size("article")) == (False, 0)

        pipeline.produce([{"deleted": True, "url": article["url"]}], partition=0)
        pipeline.wait_until_done()
        with feed.withdrawals() as withdrawals:
            assert event["event_id"] in withdrawals


def test_a_kept_file_goes_on_where_it_stopped_and_is_filled_again_if_it_is_deleted(pipeline, monkeypatch):
    def titles(feed):
        feed.fill()
        with feed.view() as db:
            return [article.title for article in search(db, Query())[0]]

    first, second = make_articles(2)
    file = pipeline.directory / "serve.db"
    pipeline.start_worker()
    pipeline.produce([first])
    pipeline.wait_until_done()
    server, url = start_serve(pipeline, "--serve-data", str(file))
    assert get(f"{url}/v1/overview").json()["verdicts"]["unique"] == 1
    server.kill()
    pipeline.produce([second])
    pipeline.wait_until_done()

    settings = replace(pipeline.settings, serve_data=file)
    with closing(Feed(settings)) as feed, closing(finder.Finder(settings, feed)) as searches:
        assert [article.title for article in search(feed.db, Query())[0]] == [first["title"]]
        assert titles(feed) == [second["title"], first["title"]]
        file.unlink()
        feed.read_new()
        assert titles(feed) == [second["title"], first["title"]]
        monkeypatch.setattr(finder, "SEARCH_SECONDS", 0)
        assert "Older articles may be missing" in searches.scan("no such id")
        pipeline.workers[0].kill()
        pipeline.delete_topics()
        wait_until(lambda: feed.read_new() or titles(feed) == [], "the deleted topics' articles to go")
        feed.close_filler()
