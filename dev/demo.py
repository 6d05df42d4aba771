"""`make demo`: stream the sample, or a file, through real servers and show what came out."""

import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from dev.entry import run
from dev.pipeline import NEWSFOLD, Pipeline
from dev.stage import UNUSABLE, private_pipeline, read_sample
from dev.topics import Record, end_offsets
from newsfold.cli.files import BAD_ROWS
from newsfold.errors import NewsfoldError
from newsfold.printing import printable

Event = dict[str, Any]

WITHDRAWAL = {"deleted": True, "url": "https://nuri.example/news/104"}
TOP_STORIES = 5
STORIES_OF_A_FILE = 5
ARTICLES_OF_A_STORY = 8
COLOURS = {"unique": "green", "related": "yellow", "duplicate": "bright_black"}
REASONS = {
    "new": "new story",
    "follow_up": "brings news",
    "same_report": "same report",
    "copy": "edited copy",
    "exact_copy": "exact copy",
    "recrawl": "crawled again",
    "revision": "page revised",
}

console = Console(highlight=False, markup=False, emoji=False)


def main() -> None:
    file = Path(sys.argv[1]).expanduser().resolve() if any(sys.argv[1:]) else None
    if file and not file.is_file():
        raise NewsfoldError(f"there is no file {file}")
    with private_pipeline() as pipeline:
        if file:
            send_file(pipeline, file)
        else:
            pipeline.produce([*read_sample(), WITHDRAWAL, *UNUSABLE])
        sent = sum(end_offsets(pipeline.admin, [pipeline.topics.raw]).values())
        pipeline.wait_until_done(timeout=120 + sent / 20)
        events = sorted(pipeline.events(), key=lambda event: event["origin"]["offset"])
        dead_letters = pipeline.read(pipeline.topics.dead_letter)
        show_stories(events, limit=STORIES_OF_A_FILE if file else None)
        withdrawals = pipeline.events(pipeline.topics.withdrawn)
        show_changes(events, withdrawals)
        show_top_stories(pipeline.events(pipeline.topics.stories))
        show_topics(pipeline, events, dead_letters)
        check_exactly_once(sent, events + withdrawals, dead_letters)
        console.print(
            f"Each of the {len(events):,} articles was found exactly once, as kept or as a duplicate.", style="bold"
        )


def send_file(pipeline: Pipeline, file: Path) -> None:
    sender = pipeline.start([NEWSFOLD, "send", str(file)])
    status = sender.wait(timeout=None)
    print(sender.output, end="", flush=True)
    if status not in (0, BAD_ROWS):
        sys.exit(status)


def show_stories(events: list[Event], limit: int | None) -> None:
    by_story = defaultdict(list)
    for event in events:
        by_story[event["story_id"]].append(event)
    stories = list(by_story.values())
    heading = "Each story, with its articles in the order they came"
    if limit and len(stories) > limit:
        heading = f"The {limit} largest of {len(stories):,} stories"
        stories = sorted(stories, key=len, reverse=True)[:limit]
    console.print(f"\n{heading}", style="bold")
    for story in stories:
        console.print()
        for event in story[:ARTICLES_OF_A_STORY]:
            console.print(describe(event), no_wrap=True, overflow="ellipsis")
        if len(story) > ARTICLES_OF_A_STORY:
            console.print(f"  and {len(story) - ARTICLES_OF_A_STORY:,} more", style="bright_black")


def show_changes(events: list[Event], withdrawals: list[Event]) -> None:
    titles = {event["event_id"]: one_line(event["title"]) for event in events}
    revised = [(event["revision_of"], event) for event in events if event["revision_of"]]
    withdrawn = [(each["event_ids"][-1], each["replacement"]) for each in withdrawals if each["event_ids"]]
    if revised or withdrawn:
        console.print("\nPages that changed, and what readers now show", style="bold")
    for word, changes in (("revised", revised), ("withdrawn", withdrawn)):
        for old, new in changes[:TOP_STORIES]:
            now = f"{titles[new['event_id']]}  {one_line(new['source'] or '')}" if new else "nothing"
            console.print(f"\n  {word:<10}{titles[old]}", style="bright_black", no_wrap=True, overflow="ellipsis")
            console.print(f"  {'now':<10}{now}", no_wrap=True, overflow="ellipsis")


def show_top_stories(states: list[Event]) -> None:
    stories = {state["story_id"]: state for state in sorted(states, key=lambda state: state["version"])}.values()
    shown = sorted((each for each in stories if each["best"]), key=lambda each: -each["source_count"])
    console.print("\nThe top stories, each with its best article\n", style="bold")
    for story in shown[:TOP_STORIES]:
        line = f"  {story['source_count']:>3,} outlets  {one_line(story['best']['title'])}"
        console.print(line, no_wrap=True, overflow="ellipsis")


def describe(event: Event) -> Text:
    return Text.assemble(
        (f"  {event['verdict']:<10}", COLOURS[event["verdict"]]),
        f"{REASONS[event['reason']]:<15}",
        one_line(event["title"] or event["body"]),
        (f"  {one_line(event['source'] or '')}", "cyan"),
    )


def one_line(text: str) -> str:
    return printable(" ".join(text[:200].split()))


def show_topics(pipeline: Pipeline, events: list[Event], dead_letters: list[Record]) -> None:
    topics = pipeline.topics
    verdicts = Counter(event["verdict"] for event in events)
    causes = ", ".join(sorted({letter.headers["cause"] for letter in dead_letters}))
    rows = [
        (topics.unique, verdicts["unique"] + verdicts["related"], "kept: the unique and the related articles"),
        (topics.related, len(pipeline.read(topics.related)), "the related ones, also on their own"),
        (topics.duplicate, verdicts["duplicate"], "dropped, each naming the kept article it repeats"),
        (topics.clusters, len({record.key for record in pipeline.read(topics.clusters)}), "clusters"),
        (topics.stories, len({record.key for record in pipeline.read(topics.stories)}), "stories"),
        (topics.withdrawn, len(pipeline.read(topics.withdrawn)), "pages to take down"),
        (topics.dead_letter, len(dead_letters), f"unusable messages{causes and ': '}{causes}"),
    ]
    table = Table(Column(), Column(justify="right"), Column(), box=None, show_header=False, padding=(0, 0, 0, 2))
    for topic, count, meaning in rows:
        table.add_row(topic, f"{count:,}", meaning)
    console.print("\nWhat a read_committed consumer found\n", style="bold")
    console.print(table)
    console.print()


def check_exactly_once(sent: int, events: list[Event], dead_letters: list[Record]) -> None:
    found = Counter(event["origin"]["offset"] for event in events)
    found.update(int(letter.headers["origin.offset"]) for letter in dead_letters)
    lost = sum(offset not in found for offset in range(sent))
    repeated = found.total() - len(found)
    if lost or repeated:
        raise NewsfoldError(f"of {sent:,} messages, {lost:,} were lost and {repeated:,} were repeated")


if __name__ == "__main__":
    run(main)
