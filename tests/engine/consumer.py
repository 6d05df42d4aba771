"""Runs the program in docs/consumer.md on a list of events."""

import re
from contextlib import closing

from msgspec import json

from dev import ROOT

CONSUMER = re.search(r"```python\n(.*?)```", (ROOT / "docs/consumer.md").read_text(), re.DOTALL)[1]


def consume(events):
    """Gives the rows of its articles and of its stories. Like a real consumer, it sees no duplicates."""
    program = {"__name__": "consumer"}
    exec(CONSUMER.replace('"news.db"', '":memory:"'), program)
    with closing(program["db"]) as db:
        for event in json.decode(json.encode(events)):
            if event.get("verdict") != "duplicate":
                program["handle"](event)
        return [sorted(db.execute(f"SELECT * FROM {table}")) for table in ("articles", "stories")]


def shown(events):
    """The title and body of each current article."""
    return sorted((title, body or "") for _, _, title, body in consume(events)[0])
