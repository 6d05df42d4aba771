"""`newsfold status`: the report for a terminal, and the limit that sets its exit status."""

import time
from collections.abc import Iterator
from contextlib import nullcontext
from typing import NamedTuple, Self

import msgspec
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.table import Table
from rich.text import Text

from newsfold.errors import NewsfoldError
from newsfold.kafka.lag import PartitionLag
from newsfold.ops.health import age
from newsfold.ops.probe import INTERVAL_SECONDS
from newsfold.ops.status import Lag, Status, TopicLag
from newsfold.ops.watcher import Watcher
from newsfold.printing import printable
from newsfold.settings import Settings
from newsfold.settings.fields import seconds

_STYLES = {"ok": "bold green", "warning": "bold yellow", "failing": "bold red"}


class LagLimit(NamedTuple):
    messages: float = float("inf")
    seconds: float = float("inf")

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            return cls(messages=int(text)) if text.isdecimal() else cls(seconds=seconds("--max-lag", text))
        except NewsfoldError:
            raise NewsfoldError(
                f"--max-lag is a number of messages, such as 1000, or an age, such as 90s or 5m, not {text!r}"
            ) from None

    def check(self, lag: Lag | None) -> None:
        if lag is None:
            raise NewsfoldError("lag is unknown")
        if lag.messages > self.messages:
            raise NewsfoldError(f"lag is {lag.messages:,} messages, over the limit of {self.messages:,}")
        if lag.seconds > self.seconds:
            raise NewsfoldError(f"lag is {age(lag.seconds)}, over the limit of {age(self.seconds)}")


def report(settings: Settings, *, watch: bool, as_json: bool, limit: LagLimit | None) -> Status:
    """Print the status once or, with `watch`, until interrupted or over the limit."""
    console = Console()
    in_place = watch and console.is_terminal and not as_json
    with Watcher(settings) as watcher, Live(auto_refresh=False) if in_place else nullcontext() as live:
        for status in _statuses(watcher, watch):
            if as_json:
                print(msgspec.json.encode(status).decode(), flush=True)
            elif live:
                live.update(render(status), refresh=True)
            else:
                console.print(render(status))
            if limit:
                limit.check(status.lag)
    return status


def _statuses(watcher: Watcher, watch: bool) -> Iterator[Status]:
    watcher.wait_for_rates()
    yield watcher.status()
    while watch:
        time.sleep(INTERVAL_SECONDS)
        yield watcher.status()


def render(status: Status) -> RenderableType:
    heading = Text(f"{status.name} at {time.strftime('%H:%M:%S', time.localtime(status.time))}: ", "bold")
    heading.append(status.health.level, _STYLES[status.health.level])
    problems = [
        Text.assemble((f"{problem.summary}. ", _STYLES[problem.level]), printable(problem.detail))
        for problem in status.problems
    ]
    figures = Table.grid(padding=(0, 2))
    for name, figure in _figures(status).items():
        figures.add_row(Text(name, "dim"), Text(figure or "unknown"))
    return Group(heading, *problems, "", figures, "", *([_partitions(status, status.lag)] if status.lag else []))


def _figures(status: Status) -> dict[str, str | None]:
    lag, rates, index = status.lag, status.rates, status.index
    figures: dict[str, str | None] = dict.fromkeys(["Lag", "Workers", "Rates", "Index", "Redis"])
    if lag:
        figures["Lag"] = (
            f"{lag.messages:,} waiting, the oldest for {age(lag.seconds)}" if lag.messages else "0, caught up"
        )
        if deleted := sum(part.deleted for part in lag.partitions):
            figures["Deleted"] = f"{deleted:,} messages in all, before they were read"
    if status.members is not None:
        figures["Workers"] = str(len(status.members))
    if rates:
        figures["Rates"] = (
            f"{rates.input:,.1f}/s in, {rates.processed:,.1f}/s processed, over {rates.over_seconds:.0f} s"
        )
    if index:
        figures["Index"] = f"{index.articles:,} articles, {index.largest_cluster:,} in the largest cluster"
    if index and index.used_bytes is not None:
        limit = f" of {index.max_bytes / 2**20:,.0f} MiB" if index.max_bytes else ", with no maxmemory"
        figures["Redis"] = f"{index.used_bytes / 2**20:,.1f} MiB used{limit}"
    if index and index.llm:
        figures["Model"] = index.llm.describe()
    return figures


def _partitions(status: Status, lag: Lag) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column("Topic", overflow="fold")
    for heading in ("Partition", "Waiting", "Oldest"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("Worker", overflow="fold")
    holders = {
        (topic, number): f"{member.host} …{member.id[-6:]}"
        for member in status.members or ()
        for topic, numbers in member.topics.items()
        for number in numbers
    }
    for total in lag.topics:
        if len(lag.topics) > 1:
            table.add_row(total.topic, "all", *_waiting(total), style="bold")
        for part in lag.partitions:
            if part.topic == total.topic:
                holder = Text(printable(holders.get((part.topic, part.partition), "-")))
                table.add_row(part.topic, str(part.partition), *_waiting(part), holder)
    return table


def _waiting(lag: TopicLag | PartitionLag) -> tuple[str, str]:
    return f"{lag.messages:,}", age(lag.seconds) if lag.messages else "-"
