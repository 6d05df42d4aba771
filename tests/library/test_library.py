import copy
import re
import subprocess
import sys
from pathlib import Path

import pytest

from dev.articles import abridged, copy_of, make_articles
from newsfold import Deduplicator, NewsfoldError, Settings, Unusable, dedupe
from newsfold.events import Match

FIRST, SECOND = make_articles(2)
LATE = copy_of(FIRST, 1) | {"published_at": "2025-03-12T09:00:00Z"}
EARLY = copy_of(FIRST, 2) | {"published_at": "2025-03-12T01:00:00Z"}


def references(events):
    return [(event.verdict, event.duplicate_of or event.related_to) for event in events]


def test_one_event_for_each_article_in_order_and_the_input_is_untouched():
    articles = [FIRST, SECOND, abridged(FIRST)]
    before = copy.deepcopy(articles)
    assert references(dedupe(iter(articles))) == [("unique", None), ("unique", None), ("duplicate", FIRST["id"])]
    assert articles == before
    assert dedupe([]) == []


def test_settings_apply():
    assert [event.verdict for event in dedupe([FIRST, LATE], Settings(key="source"))] == ["unique", "unique"]


def test_the_latest_survives_and_references_name_it():
    events = dedupe([FIRST, LATE, EARLY], keep="latest")
    assert references(events) == [("duplicate", LATE["id"]), ("unique", None), ("duplicate", LATE["id"])]
    assert events[0].match == events[2].match == Match(events[1].event_id, LATE["title"], LATE["url"])


def test_the_center_survives():
    short = abridged(FIRST, share=0.6)
    events = dedupe([FIRST, short, copy_of(short), abridged(FIRST, share=0.6) | {"id": "again"}], keep="center")
    (kept,) = (event for event in events if event.verdict != "duplicate")
    assert kept.id != FIRST["id"]
    assert {event.center_id for event in events} == {kept.id}


@pytest.mark.parametrize("keep", ["first", "earliest", "center", "latest"])
def test_history_is_never_output_or_displaced(keep):
    events = dedupe([LATE, EARLY, SECOND], history=[FIRST], keep=keep)
    assert references(events) == [("duplicate", FIRST["id"]), ("duplicate", FIRST["id"]), ("unique", None)]


def test_a_deduplicator_remembers_and_a_refused_batch_adds_nothing():
    deduplicator = Deduplicator()
    assert deduplicator.add(FIRST).verdict == "unique"
    with pytest.raises(Unusable, match=r"articles\[1\]") as refusal:
        deduplicator.add_many([SECOND, {"id": 1}])
    assert refusal.value.cause == "no_text"
    assert references(deduplicator.add_many([FIRST, SECOND])) == [("duplicate", FIRST["id"]), ("unique", None)]


def test_wrong_arguments_are_named():
    with pytest.raises(Unusable, match="a dict, not str"):
        dedupe(["a headline"])
    with pytest.raises(NewsfoldError, match="keep must be"):
        dedupe([FIRST], keep="longest")
    with pytest.raises(NewsfoldError, match="such as 90m"):
        Settings(window=24)


def test_importing_the_package_loads_no_engine():
    code = "import sys, newsfold; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_the_examples_in_the_docs_print_what_they_say(capsys):
    page = (Path(__file__).parents[2] / "docs" / "library.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    assert capsys.readouterr().out == "".join(re.findall(r"```text\n(.*?)```", page, re.DOTALL))
