"""The one judgement of a pipeline's health, with each problem's cause and what to do about it. Pure."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from newsfold.kafka.clients import LACKS_ACL
from newsfold.kafka.notes import LETTERS_IN_A_ROW, Note
from newsfold.ops.readings import GroupState, IndexState
from newsfold.settings import Settings
from newsfold.settings.redaction import redact

Kind = Literal[
    "kafka",
    "redis",
    "topic",
    "workers",
    "memory",
    "rebuilding",
    "stalled",
    "backlog",
    "dead_letters",
    "some_dead_letters",
    "deleted",
    "llm",
]
Level = Literal["warning", "failing"]

_NEARLY_FULL = 0.8
_STALLED_SECONDS = 60
"""Longer than a slow batch and a worker's takeover together."""
_LATE_SECONDS = 120
_VERY_LATE_SECONDS = 3600
_SOME_DEAD_LETTERS, _MOSTLY_DEAD_LETTERS = 0.05, 0.5
"""Shares of a topic's recent messages. Healthy crawlers also send an empty page now and then, which is below both."""
_LETTERS_ADVICE = "See `newsfold dead-letters`, and fix the crawler or the settings."
_REMEMBERED_SECONDS = 86_400


class Problem(Struct):
    kind: Kind
    summary: str
    detail: str
    """The cause, where it is known, and what to do."""
    level: Level = "failing"


class Health(Struct):
    """The worst problem, or that there is none."""

    level: Literal["ok", "warning", "failing"]
    summary: str
    detail: str


def health_of(problems: list[Problem]) -> Health:
    return (
        Health(problems[0].level, problems[0].summary, problems[0].detail) if problems else Health("ok", "Running", "")
    )


def find_problems(settings: Settings, group: GroupState | str, index: IndexState | str, now: float) -> list[Problem]:
    """The worst first, and a cause before its effects. In place of a state stands why it could not be read."""
    problems = [*_group_problems(group, settings), *_index_problems(index, settings)]
    if isinstance(group, GroupState):
        is_explained = any(problem.level == "failing" or problem.kind == "rebuilding" for problem in problems)
        for topic in sorted({lag.topic for lag in group.lags}):
            problems += _topic_problems(group, topic, now, is_explained)
    return sorted(problems, key=lambda problem: problem.level != "failing")


def age(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 2 * 3600 else f"{seconds / 3600:,.1f} h"


def _group_problems(group: GroupState | str, settings: Settings) -> Iterator[Problem]:
    if isinstance(group, str):
        summary = "Kafka refuses access" if group.startswith(LACKS_ACL) else "Kafka is down"
        yield Problem("kafka", summary, _sentence(group, settings))
        return
    topics = sorted({lag.topic for lag in group.lags})
    missing = ", ".join(topic for topic in settings.named_inputs if topic not in topics)
    advice = f"A worker creates {missing} when it starts. If one has, check --name, --raw-topic and --kafka."
    if not topics:
        yield Problem("topic", "There is no input topic", advice)
    elif not group.members:
        detail = f"Articles wait in {', '.join(topics)} until one starts. Run: newsfold worker"
        yield Problem("workers", "No worker is running", detail)
    elif missing:
        yield Problem("topic", "An input topic is missing", advice, "warning")


def _index_problems(index: IndexState | str, settings: Settings) -> Iterator[Problem]:
    if isinstance(index, str):
        yield Problem("redis", "Redis is down", f"{_sentence(index, settings)} Workers wait for it.")
        return
    if index.refusal:
        yield Problem("redis", "Redis refuses writes", f"{_sentence(index.refusal, settings)} Workers wait for it.")
    if index.rebuilding:
        yield Problem("rebuilding", "The index is being rebuilt", "Workers go on when that is done.", "warning")
    if index.llm and index.llm.problem:
        detail = f"{_sentence(index.llm.problem, settings)} The scorer decides alone, so more repeats get through."
        yield Problem("llm", "The language model is out of use", detail, "warning")
    if index.max_bytes and (share := (index.used_bytes or 0) / index.max_bytes) >= _NEARLY_FULL:
        advice = "Raise its maxmemory, or rebuild with a shorter window: workers wait while it is full."
        yield Problem("memory", f"Redis is {share:.0%} full", advice, "warning" if share < 1 else "failing")


def _topic_problems(group: GroupState, topic: str, now: float, is_explained: bool) -> Iterator[Problem]:
    lags = [lag for lag in group.lags if lag.topic == topic]
    notes = [note for at, note in group.notes.items() if at[0] == topic]
    oldest, waiting = max(lag.seconds for lag in lags), sum(lag.messages for lag in lags)
    backlog = f"{waiting:,} messages wait in {topic}, the oldest for {age(oldest)}."
    # A worker takes the oldest first, so one topic may wait while it catches up on another.
    idle = now - max((note.read_at for note in group.notes.values()), default=0)
    is_held = any(topic in member.topics for member in group.members)
    if not is_explained and oldest > _STALLED_SECONDS and not is_held:
        detail = f"{backlog} Give the workers this --raw-topic, or read in their logs why they leave it out."
        yield Problem("stalled", f"No worker reads {topic}", detail)
    elif not is_explained and min(oldest, idle) > _STALLED_SECONDS:
        yield Problem("stalled", "Nothing is being processed", f"{backlog} The workers' logs say what they wait for.")
    elif oldest > _LATE_SECONDS:
        detail = (
            backlog
            if is_explained
            else f"{backlog} If the wait does not get shorter, add workers, up to one for each partition."
        )
        level: Level = "warning" if oldest < _VERY_LATE_SECONDS else "failing"
        yield Problem("backlog", f"Articles are {age(oldest)} late", detail, level)
    if problem := _dead_letter_problem(notes, topic, now):
        yield problem
    if deleted := sum(note.deleted for note in notes if now - note.deleted_at < _REMEMBERED_SECONDS):
        detail = f"Kafka deleted {deleted:,} messages of {topic}. Send them again, and lengthen its retention."
        yield Problem("deleted", "Input was deleted unread", detail)


def _dead_letter_problem(notes: list[Note], topic: str, now: float) -> Problem | None:
    """The plainest sign that a crawler is broken. It lasts until usable messages outweigh it, or for a day."""
    latest = max(notes, key=lambda note: note.read_at, default=None)
    if latest is None or now - latest.read_at >= _REMEMBERED_SECONDS:
        return None
    if latest.refused >= LETTERS_IN_A_ROW:
        detail = f"A worker's last {latest.refused:,} messages from {topic} were unusable, the last as {latest.cause}."
        return Problem("dead_letters", "Every message is dead-lettered", f"{detail} {_LETTERS_ADVICE}")

    tallies = [note.recent.at(latest.read_at) for note in notes]
    dead_letters = sum(tally.dead_letters for tally in tallies)
    share = dead_letters / sum(tally.messages for tally in tallies) if round(dead_letters) >= LETTERS_IN_A_ROW else 0
    broken = (note.broken_key for note in notes)
    keys = ", ".join(sorted({f"“{each.key}”" for each in broken if each and now - each.time < _REMEMBERED_SECONDS}))
    detail = f"Nothing usable is coming from the sender with the Kafka key {keys}. " if keys else ""
    detail += f"Some articles from {topic} do not reach readers. {_LETTERS_ADVICE}"
    if share >= _SOME_DEAD_LETTERS:
        level: Level = "failing" if share >= _MOSTLY_DEAD_LETTERS else "warning"
        return Problem("some_dead_letters", f"{share:.0%} of recent messages are dead-lettered", detail, level)
    if keys:
        return Problem("some_dead_letters", "One sender's messages are all dead-lettered", detail, "warning")
    return None


def _sentence(reason: str, settings: Settings) -> str:
    text = redact(reason, settings).rstrip(".")
    return f"{text[:1].upper()}{text[1:]}."
