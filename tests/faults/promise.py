"""Checks the delivery promise on what a `read_committed` consumer finds."""

import re
from collections import Counter, defaultdict
from datetime import timedelta
from typing import NamedTuple

from confluent_kafka.admin import AdminClient

from dev.articles import START, abridged, copy_of, make_articles
from dev.waiting import wait_until
from tests.faults.regrouped import regrouped, sequence

SOON_EXPELLED = ("-X", "session.timeout.ms=3000")
"""Flags for a worker that a test will kill or freeze, so that the group does not wait long for it."""


class Audit(NamedTuple):
    lost: int = 0
    repeated: int = 0
    copies_let_through: int = 0
    news_hidden: int = 0
    dangling: int = 0
    """Events that name an article which was not published as they say."""
    stale_pages: int = 0
    """Pages of which readers hold a replaced or a withdrawn version."""
    miscounted_clusters: int = 0
    wrong_stories: int = 0


def family(article_id):
    """The id of the made-up article that this one is, or is a copy of."""
    return re.sub(r"-copy-\d+|-trigger", "", article_id)


def with_copies(count, seed=0, **options):
    """Each article followed by an exact and an inexact copy, so that neighbouring partitions get them at once."""
    articles = make_articles(count, seed=seed, **options)
    return [each for article in articles for each in (article, copy_of(article, 1), retitled(article, 2))]


def retitled(article, number):
    """A copy that must be scored, and that is a duplicate whichever of the two comes first."""
    return abridged(article, number, share=1.0)


def triggering(article):
    return article | {"id": f"{article['id']}-trigger"}


def edition(article, number):
    """The page with a new figure at the top. The first edition is the article as it is, with a time of its edit."""
    edited = {"edition": number, "updated_at": (START + timedelta(minutes=number)).isoformat()}
    if number == 1:
        return article | edited
    return article | edited | {name: f"{number * 7}명 {article[name]}" for name in ("title", "body")}


def withdrawal(article):
    return {"deleted": True, "url": article["url"]}


def changing_news(count, random, **options):
    """Articles and copies, some close behind and some much later, with revisions, re-crawls and withdrawals."""
    originals = make_articles(count, seed=random.randrange(1000), sentences=8, **options)
    articles, pages, editions = [], [], Counter()
    for number in range(count):
        draw, is_close = random.random(), random.random() < 0.6
        if draw < 0.4 or not articles:
            articles.append(next(originals))
            pages.append(articles[-1])
        elif draw < 0.7:
            article = articles[-1] if is_close else random.choice(articles)
            pages.append(copy_of(article, number) if random.random() < 0.5 else retitled(article, number))
        page = pages[-1] if is_close or draw < 0.7 else random.choice(pages)
        editions[page["url"]] += draw > 0.88 or not editions[page["url"]]
        yield withdrawal(page) if 0.7 <= draw < 0.74 else edition(page, editions[page["url"]])


class Published(NamedTuple):
    """What a consumer finds on the output topics."""

    events: list
    withdrawals: list
    corrected: list
    clusters: list
    stories: list


def audit(pipeline, positions):
    """`positions` are the partitions and offsets of all articles that were produced."""
    topics, settings = pipeline.topics, pipeline.settings
    others = (topics.withdrawn, settings.corrected, topics.clusters, topics.stories)
    published = Published(pipeline.events(), *map(pipeline.events, others))
    verdicts = [event for event in published.events if not event["released_from"]]
    answers = [*verdicts, *(each for each in published.withdrawals if not each["reason"]), *published.corrected]
    ends = Counter(tuple(each["origin"][part] for part in ("topic", "partition", "offset")) for each in answers)
    for letter in pipeline.read(topics.dead_letter):
        topic, partition, offset = (letter.headers[f"origin.{part}"] for part in ("topic", "partition", "offset"))
        ends[topic, int(partition), int(offset)] += 1
    requests = [(settings.corrections, each.partition, each.offset) for each in pipeline.read(settings.corrections)]
    sent = [*((topics.raw, *position) for position in positions), *requests]
    effects = Counter(each["event_id"] for each in published.events if each["released_from"])
    effects.update(each["event_id"] for each in published.withdrawals if each["reason"])
    return audit_published(published)._replace(
        lost=sum(each not in ends for each in sent),
        repeated=sum(count - 1 for count in (*ends.values(), *effects.values())),
    )


def audit_published(published):
    events = published.events
    withdrawals = [each for each in published.withdrawals if each["reason"] != "repeat"]
    folded = {id for each in published.withdrawals if each["reason"] == "repeat" for id in each["event_ids"]}
    as_published = [event for event in events if event["reason"] != "recrawl"]
    withdrawn = {id: each for each in sorted(withdrawals, key=sequence, reverse=True) for id in each["event_ids"]}
    articles = regrouped(as_published, published.corrected, withdrawn)
    standing = [event for event in articles if event["event_id"] not in withdrawn and "is_released" not in event]
    gone = withdrawn.keys() | {event["revision_of"] for event in events}
    last = {event["url"]: event for event in sorted(articles, key=sequence)}
    gone |= {e["event_id"] for e in articles if e["cluster_id"] != e["event_id"] and last[e["url"]] is not e}

    kept = [event for event in articles if event["verdict"] != "duplicate"]
    urls = {each["url"] for each in withdrawals} | {e["url"] for e in articles if e["event_id"] in withdrawn}
    edited = {event["url"] for event in kept if event["released_from"] or event["event_id"] in folded}
    shaken = {family(event["id"]) for event in events if event["url"] in urls | edited}
    firsts = Counter(family(event["id"]) for event in kept if _edition(event) == 1)
    hidden_by_withdrawn = sum(
        event["cluster_id"] in withdrawn and sequence(withdrawn[event["cluster_id"]]) < sequence(event)
        for event in as_published
    )
    sizes = Counter(event["cluster_id"] for event in standing)
    clusters = newest(published.clusters, "cluster_id")
    current = [event for event in kept if event["event_id"] not in gone and event["url"] not in edited]
    return Audit(
        copies_let_through=sum(count - 1 for name, count in firsts.items() if name not in shaken),
        news_hidden=hidden_by_withdrawn
        + len({family(e["id"]) for e in events if e["url"] not in urls} - {family(e["id"]) for e in kept}),
        dangling=_dangling(events, withdrawn, published.corrected),
        stale_pages=_stale_pages(events, withdrawals, current),
        miscounted_clusters=sum(
            clusters.get(id, {}).get("size") != sizes[id] for id in {event["cluster_id"] for event in as_published}
        ),
        wrong_stories=_wrong_stories(newest(published.stories, "story_id"), standing, gone),
    )


def newest(states, key):
    return {state[key]: state for state in sorted(states, key=lambda state: state["version"])}


def _edition(event):
    return event["extra"].get("edition", 1)


def _dangling(events, withdrawn, corrected):
    regrouping = [
        each for each in corrected if each["outcome"] == "done" and each["action"] in ("merge", "move", "fold")
    ]
    changed = {each["into"] for each in regrouping} | {e["story_id"] for e in events if e["filing"].get("merged")}
    changed |= {event["story_id"] for event in events if event["cluster_id"] in changed} if regrouping else set()
    published = {event["event_id"]: event for event in events}
    kept = {id: event for id, event in published.items() if event["verdict"] != "duplicate"}

    def holds(event):
        if not event["match"]:
            return True
        match, story = kept.get(event["match"]["event_id"]), event["story_id"]
        return (
            match
            and match["id"] == (event["duplicate_of"] or event["related_to"])
            and (story in changed or match["story_id"] == story == kept.get(story, {}).get("story_id"))
            and (not event["revision_of"] or (match["event_id"], match["url"]) == (event["revision_of"], event["url"]))
            and (not event["compared"] or event["compared"]["event_id"] in published)
        )

    return sum(not holds(event) for event in events) + len(withdrawn.keys() - published.keys())


def _stale_pages(events, withdrawals, current):
    published = {event["event_id"]: event for event in events}
    latest, withdrawn_texts, withdrawn_at = Counter(), set(), Counter()
    for event in events:
        if event["verdict"] != "duplicate" or (event["reason"] == "recrawl" and event["duplicate_of"] == event["id"]):
            latest[event["url"]] = max(latest[event["url"]], _edition(event))
    for each in withdrawals:
        withdrawn_texts |= {(each["url"], _edition(published[id])) for id in each["event_ids"] if id in published}
        withdrawn_at[each["url"]] = max(withdrawn_at[each["url"]], each["filing"]["produced"])
    return sum(
        (event["url"], _edition(event)) in withdrawn_texts
        or event["filing"].get("produced", 0) < withdrawn_at[event["url"]]
        or (_edition(event) < latest[event["url"]] and not withdrawn_at[event["url"]])
        for event in current
    )


def _wrong_stories(states, standing, gone):
    members = defaultdict(list)
    for event in standing:
        members[event["story_id"]].append(event)

    def holds(state, own):
        pages = [event for event in own if "is_left_behind" not in event]
        outlets = min(len({event["source"] for event in pages}), 1_000)  # the documented limit of `source_count`
        counts = [len({event["url"] for event in pages}), len({event["cluster_id"] for event in own}), outlets]
        shown = [state[name]["event_id"] for name in ("best", "latest") if state[name]]
        current = {event["event_id"] for event in own} - gone
        return (
            (counts if current else [0, 0, 0]) == [state[f"{name}_count"] for name in ("article", "cluster", "source")]
            and bool(state["best"]) == bool(current)
            and current.issuperset(shown)
        )

    return sum(id not in states or not holds(states[id], members[id]) for id in members.keys() | states.keys())


def assert_promise(pipeline, positions):
    pipeline.wait_until_done()
    found = audit(pipeline, positions)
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
