"""The page in headless Chromium, as an editor uses it. The tests share one running pipeline."""

import json
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from dev.articles import abridged, copy_of, make_article, make_articles
from dev.waiting import wait_until
from newsfold.pair.wording import rule_in_words
from tests.ops.observing import get, request, start_serve
from tests.web.asking import events_of

HOSTILE = '<img src=x onerror="window.hacked=1"></a><script>window.hacked=1</script> \u202e속보'
PHONE = {"width": 375, "height": 700}


@pytest.fixture(scope="module")
def url(shared):
    shared.start_worker()
    return start_serve(shared)[1]


def fits(page, selector):
    return page.locator(selector).evaluate("node => node.scrollWidth <= node.clientWidth")


def search(page, words):
    page.get_by_role("searchbox").fill(words)
    page.keyboard.press("Enter")


def open_article(page, url, event, title):
    page.goto(f"{url}/#article={event['event_id']}")
    expect(page.locator("#reader-title")).to_have_text(title)
    return page.locator(".sides article").first, page.locator(".sides article").last


def test_hostile_text_stays_text_everywhere(shared, url, page):
    # Markup in a title is decoded on the way in, so the escaped form is what arrives as a tag.
    escaped = HOSTILE.replace("<", "&lt;").replace(">", "&gt;")
    kept = make_article(1) | {"id": HOSTILE, "title": escaped, "source": "W" * 200, "url": "javascript:window.hacked=1"}
    dropped = copy_of(kept) | {"source": HOSTILE, "body": kept["body"] + "\n무단 전재 및 재배포 금지"}
    requests, messages = [], []
    page.on("request", lambda sent: requests.append(sent.url))
    page.on("console", lambda message: messages.append(message.text))
    events_of(url, kept, dropped)
    shared.produce([HOSTILE.encode()])
    page.goto(url)
    page.locator("#dead-letters li", has_text="<script>window.hacked=1</script>").locator("a").click()
    expect(page.locator("#reader pre")).to_contain_text("<script>window.hacked=1</script> \\u202e")
    page.keyboard.press("Escape")

    page.get_by_role("button", name="Duplicate").click()
    page.locator("#stream li", has=page.locator(".duplicate"), has_text="onerror").locator("a").click()
    this, earlier = page.locator(".sides article").first, page.locator(".sides article").last
    expect(this.locator("h3")).to_contain_text("<script>window.hacked=1</script>")
    expect(this.locator(".body mark").first).to_contain_text("무단 전재")
    expect(earlier.locator("mark, a.url")).to_have_count(0)
    assert this.bounding_box()["y"] == earlier.bounding_box()["y"]
    page.set_viewport_size(PHONE)
    assert fits(page, "#reader-body")
    page.get_by_role("link", name="Open its story").click()
    expect(page.locator(".development summary")).to_contain_text("<img src=x")
    assert page.locator("main img, dialog img, body script").count() == 0

    page.keyboard.press("Escape")
    expect(page).to_have_url(f"{url}/")
    wait_until(lambda: fits(page, "html"), "the page to fit 375 px")
    search(page, HOSTILE)
    expect(page.locator("#reader")).to_contain_text("2 articles found")
    assert page.evaluate("window.hacked") is None
    assert ([address for address in requests if not address.startswith(url)], messages) == ([], [])


def test_a_search_finds_headlines_in_each_language_urls_and_sources(url, page):
    articles = [
        make_article(2, language=language) | {"source": f"{language} gazette"} for language in ("ko", "zh", "en")
    ]
    events_of(url, *articles)
    page.goto(url)
    for article in articles:
        words = article["title"].split()
        for sought in (f"{words[-1]} {words[0][:3]}", article["url"] + "?utm_source=mail", article["source"]):
            search(page, sought)
            expect(page.locator("#reader .title")).to_have_text([article["title"]])
            expect(page.locator("#reader")).to_contain_text("articles, back to 20")
            page.keyboard.press("Escape")
            expect(page).to_have_url(f"{url}/")
    search(page, "gazette")
    expect(page.locator("#reader .title")).to_have_count(3)
    page.evaluate("document.getElementById('reader').close(); location.hash = 'q=nothing+has+these+words'")
    page.get_by_role("link", name="Search older articles").click()
    expect(page.locator("#reader")).to_contain_text(
        "No article found. All the articles that Kafka keeps were searched."
    )


def test_the_reader_keeps_the_focus_and_says_only_what_went_wrong(url, page):
    [event] = events_of(url, make_article(3, sentences=80))
    page.goto(url)
    search(page, "   ")
    expect(page.get_by_role("searchbox")).to_have_value("")
    expect(page.locator("#reader")).to_be_hidden()
    search(page, event["id"])
    page.locator("#reader .title").first.press("Enter")
    expect(page.locator("#reader-title")).to_have_text("Kept")
    page.keyboard.press("PageDown")
    wait_until(lambda: page.locator("#reader-body").evaluate("node => node.scrollTop"), "the article to scroll")
    assert page.evaluate("scrollY") == 0
    page.goto(f"{url}/#article=none")
    expect(page.locator("#reader-body")).to_have_text(
        "No article has this address. It may be older than what Kafka keeps."
    )


def test_the_stream_pages_back_and_lists_the_closest_drops_and_the_sources(url, page):
    originals = [article | {"source": "The Wire"} for article in make_articles(15, seed=4)]
    repeats = [abridged(article, share=0.5) | {"source": "The Portal"} for article in originals]
    events = events_of(url, *originals, *repeats)
    drops = [event for event in events if event["verdict"] == "duplicate"]
    page.goto(url)
    expect(page.locator("#stream .title").first).to_have_text(repeats[-1]["title"])
    expect(page.locator("#sources li").first).to_contain_text(
        f"{len(drops)} of 15 repeat others: The Wire ×{len(drops)}"
    )
    page.get_by_role("button", name="Next").click()
    expect(page.locator("#stream .title").first).to_have_text(originals[4]["title"])
    page.get_by_role("button", name="Closest drops").click()
    closest = get(f"{url}/v1/articles", order="closest").json()["articles"][0]
    assert closest["score"] <= min(event["scores"]["match"] for event in drops)
    expect(page.locator("#stream .title").first).to_have_text(closest["title"])


def test_a_source_that_sends_garbled_text_is_named(url, page):
    garbled = [
        a | {"source": "Broken Feed", "body": a["body"].encode().decode("cp1252", "replace")}
        for a in make_articles(2, seed=10)
    ]
    events_of(url, *garbled)
    page.goto(url)
    expect(page.locator("#sources li", has_text="Broken Feed")).to_contain_text("garbled text in 2 of 2")


def test_a_story_shows_its_developments_with_what_each_adds_and_their_copies(url, page):
    first = make_article(5)
    revised = first | {"body": f"이후 소방당국은 주민 1,200명이 대피했다고 밝혔다.\n{first['body']}"}
    *_, revision = events_of(url, first, copy_of(first), copy_of(first, 2), revised)
    this, earlier = open_article(page, url, revision, "Kept")
    expect(this.locator(".only")).to_contain_text("Added “이후 소방당국은 주민 1,200명이 대피했다고 밝혔다.”")
    expect(earlier).to_contain_text("The version that it replaces")
    page.get_by_role("link", name="Open its story").click()
    expect(page.locator("#reader .best")).to_have_text(first["title"])
    expect(page.locator("#reader")).to_contain_text("3 articles · 3 outlets · 2 developments")
    expect(page.locator(".development").first).to_contain_text("2 copies: outlet 1, outlet 2")
    expect(page.locator(".development").last.locator(".adds")).to_contain_text("1,200명")


def test_a_long_story_first_shows_its_start_its_end_and_what_most_outlets_carried(url, page):
    articles = list(make_articles(14, seed=13))
    first, *events, _ = events_of(url, *articles, copy_of(articles[1]))
    for event in events:
        merge = {"action": "merge", "story_id": event["story_id"], "into": first["story_id"]}
        assert request("POST", f"{url}/v1/corrections", json=merge).status_code == 200
    page.goto(f"{url}/#story={first['story_id']}")
    shown, titles = page.locator(".development:visible > .article .title"), [each["title"] for each in articles]
    expect(shown).to_have_text(titles[:2] + titles[6:])
    page.get_by_role("button", name="Show all 14 developments").click()
    expect(shown).to_have_text(titles)


def test_dead_letters_have_a_total_pages_and_a_filter_and_open_whole(shared, url, page):
    shared.produce([b"[%s0]" % (b"1, " * 500), *(b"%d" % number for number in range(34)), b"{"], partition=0)
    shared.wait_until_done()
    page.goto(url)
    page.get_by_role("link", name=f"All {len(shared.read(shared.topics.dead_letter))}").click()
    page.get_by_role("link", name="not_object 35").click()
    expect(page.locator("#reader [aria-current]")).to_have_text("not_object 35")
    expect(page.locator("#reader .dead-letter")).to_have_count(30)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator("#reader .dead-letter")).to_have_count(35)
    page.locator("#reader .dead-letter a").last.click()
    expect(page.locator("#reader pre.whole")).to_have_text(f"[{'1, ' * 500}0]")


def test_a_verdict_shows_the_compared_article_and_the_way_to_the_delivered_one(url, page):
    kept = make_article(6, sentences=30)
    middle = abridged(kept)
    _, first_drop, last_drop = events_of(url, kept, middle, copy_of(middle, 2))
    _, other = open_article(page, url, last_drop, "Dropped")
    expect(page.locator(".why")).to_contain_text("It is an exact copy.")
    expect(other.locator("h3")).to_have_text(middle["title"])
    expect(page.locator(".chain a")).to_have_text(kept["title"])

    page.set_viewport_size(PHONE)
    other.get_by_role("link", name="The article that it was compared with").click()
    expect(other.locator("h3")).to_have_text(kept["title"])
    expect(page.locator(".why")).to_contain_text(
        rule_in_words(first_drop["rule"]) if first_drop["rule"] else "the threshold for a duplicate is"
    )
    expect(other.locator(".only")).to_contain_text("Numbers only here")
    assert other.locator("h3").bounding_box()["y"] < PHONE["height"]


def test_a_search_finds_a_dead_letter_by_its_id(shared, url, page):
    shared.produce([{"id": "ombry-4417", "headline_typo": "Ferry sinks"}])
    shared.wait_until_done()
    page.goto(f"{url}/#id=ombry-4417")
    expect(page.locator("#reader .dead-letter")).to_contain_text("no_text")
    page.get_by_role("link", name="All such dead letters").click()
    expect(page.locator("#reader-title")).to_have_text("Dead letters")
    expect(page.locator("#reader .dead-letter")).to_have_count(1)


def test_back_never_leaves_the_page(url, page):
    [event] = events_of(url, make_article(11))
    open_article(page, url, event, "Kept")
    page.get_by_role("link", name="Open its story").click()
    page.get_by_role("button", name="Back").click()
    expect(page.locator("#reader-title")).to_have_text("Kept")
    expect(page.get_by_role("button", name="Back")).to_be_hidden()


def test_the_top_stories_are_filtered_and_fit_a_phone(url, page):
    day = datetime(2025, 4, 2, 12, tzinfo=UTC)
    lead, other = (make_article(12, language=each, published=day) | {"category": "Harbour"} for each in ("en", "zh"))
    events_of(url, other, lead, copy_of(lead), copy_of(lead, 2))
    page.goto(url)
    page.get_by_role("link", name="Top stories").click()
    headlines = page.locator("#front h3")
    expect(headlines.first).to_have_text(lead["title"])
    expect(page.locator("#front li").first).to_contain_text("3 articles · 3 outlets")
    assert page.locator("#front .excerpt").first.text_content() in lead["body"].replace("\n", " ")
    page.get_by_label("Category").select_option("Harbour")
    expect(headlines).to_have_text([lead["title"], other["title"]])
    page.get_by_label("Language").select_option("Chinese")
    page.reload()
    expect(headlines).to_have_text([other["title"]])
    page.get_by_label("From").fill("2025-04-04")
    expect(page.locator("#front-note")).to_have_text("No story to show.")
    page.goto(f"{url}/?view=top&q={lead['body'].split()[-2]}&from=2025-04-01&to=2025-04-03")
    expect(headlines).to_have_text([lead["title"]])
    page.set_viewport_size(PHONE)
    assert fits(page, "html")
    headlines.get_by_role("link").click()
    expect(page.locator("#reader-title")).to_have_text("Story")


def test_the_file_report_shows_a_pair_as_the_page_does(shared, url, page, tmp_path):
    kept = make_article(9, sentences=40)
    articles = [kept, abridged(kept)]
    (tmp_path / "a.json").write_text(json.dumps(articles))
    shared.run("dedupe", str(tmp_path / "a.json"), "--report", str(tmp_path / "r.html"))
    open_article(page, url, events_of(url, *articles)[1], "Dropped")
    marks = page.locator(".sides mark").all_text_contents()
    page.goto((tmp_path / "r.html").as_uri())
    assert page.locator(".sides mark").all_text_contents() == marks != []
    body = page.locator(".sides .body").last
    expect(body).to_have_css("word-break", "keep-all")
    short = body.bounding_box()["height"]
    page.get_by_label("Show the whole texts").check()
    assert body.bounding_box()["height"] > 2 * short
