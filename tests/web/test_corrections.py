"""Each correction, made with the page's buttons in headless Chromium. The tests share one running pipeline."""

import json

import pytest
from playwright.sync_api import expect

from dev.articles import abridged, copy_of, make_article, make_articles
from tests.ops.observing import get, request, start_serve
from tests.web.asking import TOKEN, WRITE_TOKEN, as_described, events_of


@pytest.fixture(scope="module")
def url(shared):
    shared.start_worker()
    return start_serve(shared)[1]


def open_view(page, url, title, **view):
    [(name, value)] = view.items()
    page.goto(f"{url}/#{name}={value}")
    expect(page.locator("#reader-title")).to_have_text(title)


def correct(page, button, choice=None, words=None):
    """Afterwards the focus is on the sentence that says what was done."""
    page.get_by_role("button", name=button).click()
    if words:
        page.get_by_label("Search for another").fill(words)
        expect(page.locator(".confirm label", has_not_text="of its own")).to_have_count(1)
    if choice:
        page.get_by_role("radio", name=choice).check()
    page.locator(".confirm button").first.click()
    expect(page.locator(".state.done")).to_be_focused()


def story_of(url, event):
    return as_described(url, get(f"{url}/v1/stories/{event['story_id']}"))


def test_a_drop_is_released_once_from_its_recrawl_and_a_withdrawal_asks_first(shared, url, page):
    kept = make_article(1)
    _, dropped, recrawl = events_of(url, kept, abridged(kept), abridged(kept))
    before = get(f"{url}/v1/overview").json()
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(f"{url}/#q={dropped['id']}")
    page.locator("#reader .title").first.click()
    expect(page.locator("#reader .state")).to_have_text("This is a later crawl of an article that was dropped.")
    release, withdraw = (page.get_by_role("button", name=name).bounding_box() for name in ("Release", "Withdraw"))
    assert min(release["height"], withdraw["height"]) >= 44 <= withdraw["y"] - release["y"] - release["height"]
    correct(page, "Release")
    expect(page.locator("#reader-title")).to_have_text("Released")
    expect(page.get_by_role("button", name="Release")).to_have_count(0)
    again = request("POST", f"{url}/v1/corrections", json={"action": "release", "id": recrawl["event_id"]})
    assert as_described(url, again)["outcome"] == "unchanged"
    assert [e["reason"] for e in shared.events(shared.topics.unique) if e["id"] == dropped["id"]] == ["released"]
    after = get(f"{url}/v1/overview").json()
    assert [after["verdicts"][name] - count for name, count in before["verdicts"].items()] == [0, 1, -1]
    assert after["throughput"]["slots"] == before["throughput"]["slots"]

    page.get_by_role("link", name="readers have it").click()
    expect(page.locator(".why")).to_contain_text("released")
    page.get_by_role("button", name="Withdraw…").click()
    page.get_by_role("button", name="Cancel").click()
    assert shared.events(shared.topics.withdrawn) == []
    correct(page, "Withdraw…")
    expect(page.locator("#reader-title")).to_have_text("Withdrawn")
    expect(page.locator("#stream .title").first).to_have_text("Withdrawn")
    expect(page.get_by_text(dropped["title"], exact=True)).to_have_count(0)


def test_of_two_drops_with_one_id_the_open_one_is_released_and_a_late_release_says_so(url, page):
    kept = make_article(6)
    copies = [copy_of(kept, number) | {"id": "1001"} for number in (1, 2)]
    _, first, second = events_of(url, kept, *copies)
    open_view(page, url, "Dropped", article=first["event_id"])
    correct(page, "Release")
    expect(page.locator(".state.done")).to_have_text("The article is released to readers.")
    open_view(page, url, "Dropped", article=second["event_id"])
    assert request("POST", f"{url}/v1/releases", json={"id": second["event_id"]}).json()["is_new"]
    correct(page, "Release")
    expect(page.locator(".state.done")).to_contain_text("Nothing was changed")

    [recrawl] = events_of(url, copies[0])
    page.goto(f"{url}/#id=1001")
    expect(page.locator("#reader .badge").first).to_be_visible()
    assert "duplicate" not in page.locator("#reader .badge").all_text_contents()
    page.goto(f"{url}/#article={recrawl['event_id']}")
    expect(page.locator("#reader .state")).to_contain_text("readers have")
    expect(page.get_by_role("button", name="Release")).to_have_count(0)


def test_a_later_page_keeps_its_rows_while_a_colleague_releases(url, page):
    kept = make_article(7)
    _, *drops = events_of(url, kept, *(copy_of(kept, number) for number in range(1, 28)))
    page.goto(url)
    page.get_by_role("button", name="Duplicate").click()
    expect(page.locator("#stream .duplicate")).to_have_count(25)
    page.get_by_role("button", name="Next").click()
    first_row = page.locator("#stream a").first
    expect(first_row).to_have_attribute("href", f"#article={drops[1]['event_id']}")
    expect(first_row).to_be_focused()
    for released in (drops[2], drops[1]):  # the last row of the first page, and the first row of this one
        assert request("POST", f"{url}/v1/releases", json={"id": released["event_id"]}).status_code == 200
    expect(first_row).to_have_attribute("href", f"#article={drops[0]['event_id']}")
    expect(first_row).to_be_focused()


def test_an_open_view_and_a_paused_list_lose_what_a_colleague_withdraws(url, page):
    event, other = events_of(url, *make_articles(2, seed=2))
    page.goto(url)
    page.get_by_role("button", name="Pause").click()
    page.get_by_role("link", name=event["title"]).click()
    expect(page.locator("#reader-title")).to_have_text("Kept")
    assert request("POST", f"{url}/v1/withdrawals", json={"id": event["id"]}).status_code == 200
    expect(page.locator("body")).not_to_contain_text(event["title"])
    page.keyboard.press("Escape")
    expect(page.locator("#stream a").first).to_be_focused()

    [third] = events_of(url, make_article(2))
    open_view(page, url, "Kept", article=third["event_id"])
    page.get_by_role("button", name="Fold").click()
    page.get_by_label("Search for another").fill(other["title"])
    expect(page.locator(".confirm label")).to_contain_text(other["title"])
    assert request("POST", f"{url}/v1/withdrawals", json={"id": other["id"]}).status_code == 200
    expect(page.locator(".confirm label")).to_have_count(0)


def test_two_stories_are_merged_and_an_article_is_moved_out_again(url, page):
    one, other = make_articles(2, seed=3)
    first, second, copy = events_of(url, one, other, copy_of(other))
    open_view(page, url, "Story", story=second["story_id"])
    correct(page, "Merge", one["title"], words=one["title"])
    expect(page.locator("#reader")).to_contain_text("The two stories are now one.")
    expect(page.locator("#reader")).to_contain_text("3 articles")
    merged = story_of(url, second)
    assert merged["story"]["story_id"] == first["story_id"]
    assert [(each["id"], each["source_count"]) for each in merged["developments"]] == [(one["id"], 1), (other["id"], 2)]

    open_view(page, url, "Dropped", article=copy["event_id"])
    correct(page, "Move", "A new story of its own")
    page.get_by_role("link", name="Open its story").click()
    expect(page.locator(".development > .article .title")).to_have_text([other["title"]])
    assert [each["id"] for each in story_of(url, first)["articles"]] == [one["id"]]


def test_a_repeat_is_folded_and_keeps_its_text(url, page):
    kept, repeat = events_of(url, *make_articles(2, seed=4))
    open_view(page, url, "Kept", article=repeat["event_id"])
    correct(page, "Fold", kept["title"], words=kept["title"])
    expect(page.locator("#reader-title")).to_have_text("Folded")
    expect(page.locator(".sides h3").first).to_have_text(repeat["title"])
    expect(page.locator("#stream .badge").first).to_have_text("folded")
    assert [(each["id"], each["article_count"]) for each in story_of(url, kept)["developments"]] == [(kept["id"], 2)]
    correct(page, "Release")
    expect(page.locator("#reader-title")).to_have_text("Released")


def test_an_article_is_pinned_and_unpinned(url, page):
    kept = make_article(5)
    *_, short = events_of(url, kept, copy_of(kept), abridged(kept, 2))
    open_view(page, url, "Dropped", article=short["event_id"])
    correct(page, "Pin")
    page.get_by_role("link", name="Open its story").click()
    expect(page.locator("#reader .best")).to_have_text(short["title"])
    correct(page, "Unpin")
    expect(page.locator("#reader .best")).to_have_text(kept["title"])


def test_a_correction_that_waits_for_a_worker_is_not_shown_as_failed(url, page):
    [event] = events_of(url, make_article(9))
    page.route("**/v1/corrections", lambda route: route.fulfill(status=202, json={"detail": "no worker answered"}))
    open_view(page, url, "Kept", article=event["event_id"])
    correct(page, "Pin")
    expect(page.locator(".state.done")).to_contain_text("saved, but has not taken effect")


def test_a_correction_that_cannot_be_made_says_why(url):
    for body, status in (
        ({"action": "merge", "story_id": "none", "into": "nothing"}, 409),
        ({"action": "fold", "id": "\ud800", "into": "a"}, 409),
        ({"action": "merge"}, 422),
        ({"action": "paint", "id": "a"}, 422),
    ):
        headers = {"Content-Type": "application/json"}
        answer = request("POST", f"{url}/v1/corrections", content=json.dumps(body), headers=headers)
        assert (answer.status_code, bool(as_described(url, answer)["detail"])) == (status, True)


def test_the_buttons_ask_for_the_write_token(shared, url, browser):
    kept = make_article(8)
    _, dropped = events_of(url, kept, abridged(kept))
    tokens = {"NEWSFOLD_SERVE_TOKEN": TOKEN, "NEWSFOLD_SERVE_WRITE_TOKEN": WRITE_TOKEN}
    server, guarded = start_serve(shared, env=tokens)
    with browser.new_page(http_credentials={"username": "editor", "password": TOKEN}) as page:
        open_view(page, guarded, "Dropped", article=dropped["event_id"])
        expect(page.locator("#health")).not_to_have_text("Connecting…")
        page.get_by_role("button", name="Release").click()
        for token, said in ((TOKEN, "needs the write token"), ("typo", "token is wrong"), (WRITE_TOKEN, "released")):
            page.get_by_label("Write token").fill(token)
            page.keyboard.press("Enter")
            expect(page.locator("#reader-body")).to_contain_text(said)
    server.kill()
