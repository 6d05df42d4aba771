"""Keeps what this version stores, for every later one to open: python -m tests.formats.keep NAME"""

import gzip
import json
import sys
from pathlib import Path

from msgspec import json as events_json
from msgspec import msgpack

from dev import ROOT
from newsfold.scorers.learned.network import format_model, shipped_model
from tests.engine.feed import Feed


def main(name):
    feed = Feed()
    articles = [json.loads(line) for line in (ROOT / "dev/sample.jsonl").read_text("utf-8").splitlines()]
    events = feed.add(articles, batch=20)
    feed.engine.flush()
    stored = {
        "articles": articles,
        "index": feed.store._tables,
        "events": [events_json.encode(event) for event in events],
        "weights": format_model(shipped_model()),
    }
    with Path(__file__).with_name(f"{name}.msgpack.gz").open("xb") as file:
        file.write(gzip.compress(msgpack.encode(stored), mtime=0))


if __name__ == "__main__":
    main(*sys.argv[1:])
