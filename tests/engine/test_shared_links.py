"""Readers end with what each publisher last said, whichever pages share a link. A simple model is the judge."""

from dataclasses import dataclass
from datetime import timedelta
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from dev.articles import START, copy_of, make_article
from newsfold.engine.restore import restore
from newsfold.store.memory import MemoryStore
from tests.engine.consumer import consume, shown
from tests.engine.feed import NOW, Feed
from tests.engine.test_invariants import seeded

LINKS = [
    *["https://town.example/"] * 2,
    *["https://town.example/notices"] * 2,
    "https://town.example/live#first",
    "https://town.example/live#second",
    "https://town.example/news/17",
]
WITH_CHANGING_IDS = 6
many = settings(seeded, max_examples=40)


@dataclass
class Publisher:
    """The model: one page, what it says now, and whether readers should have it."""

    number: int
    edits: int = 0
    text: int = 0
    ids: int = 0
    is_live: bool = False
    is_withdrawn: bool = False

    def page(self, text=None, edits=None):
        text, edits = self.text if text is None else text, self.edits if edits is None else edits
        article = make_article(self.number, sentences=6)
        return article | {
            "id": f"{self.number}-{self.ids}",
            "url": LINKS[self.number],
            "source": "시청",
            "body": f"{article['body']}\n그 뒤 {text + 2}명이 다쳤다.",
            "updated_at": (START + timedelta(minutes=edits)).isoformat(),
        }

    def act(self, action):
        if action == "withdraw by id" and self.is_live:
            self.is_live, self.is_withdrawn = False, True
            return {"deleted": True, "id": f"{self.number}-{self.ids}", "source": "시청"}
        if action == "withdraw by link" and self.is_live:
            self.is_live, self.is_withdrawn = False, True
            has_id = self.number < 4
            return {"deleted": True, "url": LINKS[self.number], "id": self.page()["id"] if has_id else None}
        if action == "stale" and self.edits:
            return self.first
        if action == "teaser" and (self.is_live or self.is_withdrawn):
            return self.page() | {"body": self.page()["body"][:150] + "..."}
        if action == "edit" and self.is_live:
            self.edits, self.text = self.edits + 1, (self.text + 1) % 2  # back and forth
            self.ids += self.number == WITH_CHANGING_IDS
        elif not (self.is_live or self.is_withdrawn):
            self.is_live, self.first = True, self.page()
        return self.page()


ACTIONS = ["crawl", "crawl", "edit", "edit", "edit", "stale", "teaser", "withdraw by id", "withdraw by link"]
histories = st.lists(st.tuples(st.integers(0, len(LINKS) - 1), st.sampled_from(ACTIONS)), min_size=15, max_size=50)


def judge_across_a_rebuild(records, batch, rebuilt_at):
    first, second = Feed(MemoryStore()), Feed(MemoryStore())
    arrivals = list(map(first.arrive, records))
    results = first.judge(arrivals[:rebuilt_at], batch)
    restore(second.engine, results, epoch=second.engine.judge([], now=NOW).epoch)
    return results + second.judge(arrivals[rebuilt_at:], batch)


@many
@given(histories, st.sampled_from([1, 4, 50]), st.integers(0, 50))
def test_readers_have_the_last_text_of_each_page_that_is_not_withdrawn(history, batch, rebuilt_at):
    publishers = [Publisher(number) for number in range(len(LINKS))]
    records = [publishers[number].act(action) for number, action in history]
    results = judge_across_a_rebuild(records, batch, rebuilt_at)
    pages = [each.page() for each in publishers if each.is_live]
    assert shown(results) == sorted((page["title"], page["body"]) for page in pages)
    assert consume(Random(0).sample(results, len(results))) == consume(results)


REPORT = make_article(9, sentences=6)
OUTLETS = [
    copy_of(REPORT, 0),
    copy_of(REPORT, 1) | {"url": None},
    copy_of(REPORT, 2) | {"body": REPORT["body"] + " *"},
    copy_of(REPORT, 3),
]


@many
@given(
    st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=4, max_size=16),
    st.integers(1, 16),
    st.integers(0, 16),
)
def test_readers_have_a_report_once_while_any_outlet_still_carries_it(history, batch, rebuilt_at):
    records, live, withdrawn = [], set(), set()
    for number, action in history:
        page = OUTLETS[number]
        if action == 0 and number in live:
            records.append({"deleted": True, "id": page["id"], "source": page["source"], "url": page["url"]})
            live, withdrawn = live - {number}, withdrawn | {number}
        else:
            records.append(page | {"url": page["url"] and f"{page['url']}?utm_source={action}"})
            live |= {number} - withdrawn
    results = judge_across_a_rebuild(records, batch, rebuilt_at)
    rows = consume(results)[0]
    assert len(rows) == bool(live)
    assert {url and url.partition("?")[0] for _, url, *_ in rows} <= {OUTLETS[number]["url"] for number in live}
    assert consume(Random(0).sample(results, len(results))) == consume(results)
