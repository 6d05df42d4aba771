"""The page in headless Chromium, against a running pipeline."""

import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from dev.articles import copy_of, make_article, make_articles
from dev.waiting import wait_until
from tests.ops.observing import start_serve, total

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
HOSTILE = '<img src=x onerror="window.hacked=1"></a><script>window.hacked=1</script> \u202e속보'

expect.set_options(timeout=60_000)


@pytest.fixture
def page():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert chromium, "the page's tests need chromium on PATH"
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=QUIET) as browser:
        yield browser.new_page()


def fits(page, selector):
    return page.locator(selector).evaluate("node => node.scrollWidth <= node.clientWidth")


def test_hostile_text_stays_text_from_the_stream_to_the_comparison(pipeline, page):
    # Markup in a title is decoded on the way in, so the escaped form is what arrives as a tag.
    escaped = HOSTILE.replace("<", "&lt;").replace(">", "&gt;")
    kept = make_article(1) | {"id": HOSTILE, "title": escaped, "source": "W" * 200, "url": "javascript:window.hacked=1"}
    dropped = copy_of(kept) | {"source": HOSTILE, "body": kept["body"] + "\n무단 전재 및 재배포 금지"}
    pipeline.start_worker()
    _, url = start_serve(pipeline)
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", errors.append)
    page.on("console", lambda message: errors.append(message.text))
    page.goto(url)
    expect(page.locator("#health")).to_have_text("Running")

    pipeline.produce([kept, dropped, *make_articles(2, seed=1), HOSTILE.encode()], partition=0)
    expect(page.locator("#stream > li")).to_have_count(4)
    expect(page.locator("#shares")).to_contain_text("25% duplicate")
    expect(page.locator("#throughput-chart rect.duplicate")).to_have_count(1)
    expect(page.locator("#stories .title")).to_contain_text("<img src=x onerror")
    expect(page.locator("#sources")).to_contain_text("1 of 1")
    expect(page.locator("#dead-letters")).to_contain_text("<script>window.hacked=1</script>")

    page.get_by_role("button", name="Duplicate").click()
    expect(page.locator("#stream > li")).to_have_count(1)
    page.locator("#stream a").click()
    this, earlier = page.locator(".sides article").first, page.locator(".sides article").last
    expect(page.locator("#reader-title")).to_contain_text("Dropped")
    expect(this.locator("h3")).to_contain_text("<script>window.hacked=1</script>")
    expect(this.locator(".body mark").first).to_contain_text("무단 전재")
    expect(earlier.locator("mark")).to_have_count(0)
    expect(earlier.locator("a")).to_have_count(0)
    assert this.bounding_box()["y"] == earlier.bounding_box()["y"]

    page.set_viewport_size({"width": 375, "height": 700})
    assert fits(page, "#reader")
    page.keyboard.press("Escape")
    expect(page).to_have_url(f"{url}/")
    wait_until(lambda: fits(page, "html"), "the page to fit 375 px")
    page.get_by_role("searchbox").fill(HOSTILE)
    page.keyboard.press("Enter")
    expect(page.locator("#reader")).to_contain_text("1 article found")
    page.locator("#reader .title").click()
    expect(page.locator("#reader-title")).to_contain_text("Kept")

    assert page.evaluate("window.hacked") is None
    assert page.locator("main img, dialog img, body script").count() == 0
    assert [address for address in requests if not address.startswith(url)] == []
    assert errors == []


def test_stopped_workers_show_as_rising_lag_and_outages_are_named(make_pipeline, start_redis, page):
    pipeline = make_pipeline(redis=start_redis())
    worker = pipeline.start_worker()
    server, url = start_serve(pipeline)
    page.goto(url)
    expect(page.locator("#health")).to_have_text("Running")
    expect(page.locator("#lag")).to_contain_text("caught up")

    worker.stop()
    expect(page.get_by_role("alert")).to_contain_text("No worker is running")
    ages = []
    for seed, waiting in enumerate((4, 8)):
        pipeline.produce(make_articles(4, seed=seed))
        expect(page.locator("#lag")).to_contain_text(f"{waiting} messages waiting")
        assert total(url, "newsfold_group_lag_messages") == waiting
        lag = json.loads(pipeline.run("status", "--json").stdout)["lag"]
        assert lag["messages"] == waiting
        ages.append((lag["seconds"], total(url, "newsfold_group_lag_seconds")))
    assert all(earlier < later for earlier, later in zip(*ages, strict=True))

    pipeline.redis.stop()
    expect(page.get_by_role("alert")).to_contain_text("Redis is down")
    expect(page.locator("#lag")).to_contain_text("8 messages waiting")
    server.stop()
    expect(page.get_by_role("alert")).to_contain_text("newsfold serve does not answer")
