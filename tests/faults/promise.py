"""Checks the delivery promise on what a `read_committed` consumer finds."""

import re
from collections import Counter
from typing import NamedTuple

from confluent_kafka.admin import AdminClient

from dev.articles import abridged, copy_of, make_articles
from dev.waiting import wait_until

SOON_EXPELLED = ("-X", "session.timeout.ms=3000")
"""Flags for a worker that a test will kill or freeze, so that the group does not wait long for it."""


class Audit(NamedTuple):
    lost: int = 0
    repeated: int = 0
    copies_let_through: int = 0
    news_hidden: int = 0
    dangling: int = 0
    """Duplicates whose kept article was not published as kept."""
    miscounted_clusters: int = 0


def family(article_id):
    """The id of the made-up article that this one is, or is a copy of."""
    return re.sub(r"-copy-\d+|-trigger", "", article_id)


def with_copies(count, seed=0, **options):
    """Each article followed by an exact and an inexact copy, so that neighbouring partitions get them at once."""
    articles = make_articles(count, seed=seed, **options)
    return [each for article in articles for each in (article, copy_of(article, 1), abridged(article, 2))]


def triggering(article):
    return article | {"id": f"{article['id']}-trigger"}


def audit(pipeline, places):
    """`places` are the partitions and offsets of all that was produced."""
    events = pipeline.events()
    ends = Counter((event["origin"]["partition"], event["origin"]["offset"]) for event in events)
    for letter in pipeline.read(pipeline.topics.dead_letter):
        ends[int(letter.headers["origin.partition"]), int(letter.headers["origin.offset"])] += 1
    kept = {event["event_id"]: event["id"] for event in events if event["verdict"] != "duplicate"}
    kept_families = Counter(map(family, kept.values()))
    duplicates = [event for event in events if event["verdict"] == "duplicate"]
    sizes = Counter(event["cluster_id"] for event in events)
    states = sorted(pipeline.events(pipeline.topics.clusters), key=lambda state: state["version"])
    latest = {state["cluster_id"]: state["size"] for state in states}
    return Audit(
        lost=sum(place not in ends for place in places),
        repeated=sum(count - 1 for count in ends.values()),
        copies_let_through=sum(count - 1 for count in kept_families.values()),
        news_hidden=len({family(event["id"]) for event in events} - kept_families.keys()),
        dangling=sum(kept.get(event["match"]["event_id"]) != event["duplicate_of"] for event in duplicates),
        miscounted_clusters=sum(latest.get(cluster) != size for cluster, size in sizes.items()),
    )


def assert_promise(pipeline, places):
    pipeline.wait_until_done()
    found = audit(pipeline, places)
    assert found == Audit(), found


def wait_for_members(pipeline, count):
    def settled():
        members = pipeline.members()
        return len(members) == count and all(members)

    wait_until(lambda: any("reading" in worker.output for worker in pipeline.workers), "the group to form")
    wait_until(settled, f"{count} workers to share the partitions")


def restart_broker(pipeline):
    pipeline.kafka.kill()
    pipeline.kafka.start()
    pipeline.admin = AdminClient(pipeline.client_config)  # the old one may never find the group's coordinator again


def wait_for_log(worker, text):
    wait_until(lambda: text in worker.output, f"a worker to log {text!r}")


def by_id(pipeline):
    pipeline.wait_until_done()
    return {event["id"]: event for event in pipeline.events()}
