"""Enters an article into a draft under its verdict, and words the verdict. Pure."""

from newsfold.events import Match, Scores
from newsfold.index.draft import Draft
from newsfold.index.entry import Entry
from newsfold.index.records import KnownText, StoredVerdict
from newsfold.match.clusters import Cluster
from newsfold.match.decide import Decision

_IDENTICAL = Scores(1.0, 1.0, 1.0)


def enter_decided(draft: Draft, entry: Entry, decision: Decision) -> StoredVerdict:
    sequence, ref = draft.head.sequence, draft.file(entry)
    candidate = decision.candidate
    kept_at = scores = None
    linked = draft.cluster(candidate.kept_ref) if candidate else None
    if linked is None:
        cluster = draft.found(entry, ref, entry.arrival.event_id, 0)
    elif decision.verdict == "related":
        cluster = draft.found(entry, ref, linked.story_id, linked.depth + 1)
    else:
        cluster, kept_at = linked, linked.kept_at
        draft.join(entry, ref, cluster)
    if candidate:
        scores = Scores(
            round(candidate.score.match, 3), round(candidate.score.title, 3), round(candidate.score.body, 3)
        )
    stored = StoredVerdict(
        id=entry.arrival.article.id,
        title=entry.title,
        key=entry.key,
        verdict=decision.verdict,
        reason=decision.reason,
        kept_id=linked.kept.id if linked else None,
        match=_describe(linked) if linked else None,
        scores=scores,
        cluster_id=cluster.kept.event_id,
        center_id=cluster.center.id,
        story_id=cluster.story_id,
        filing=entry.filing(sequence, kept_at),
        ref=ref,
        cluster_ref=cluster.kept.ref,
        compared=candidate.ref if candidate else None,
    )
    draft.record(entry, stored)
    return stored


def enter_exact_copy(draft: Draft, entry: Entry, original: KnownText) -> StoredVerdict:
    sequence, ref = draft.head.sequence, draft.file(entry)
    cluster = draft.cluster(original.cluster_ref)
    if cluster:
        draft.join(entry, ref, cluster)
        match = _describe(cluster)
    else:  # only its digest is left; if that is the kept article's own, the titles agree
        match = Match(original.cluster_id, entry.title if original.is_kept else None, None)
    stored = StoredVerdict(
        id=entry.arrival.article.id,
        title=entry.title,
        key=entry.key,
        verdict="duplicate",
        reason="recrawl" if original.identity == entry.identity else "exact_copy",
        kept_id=original.kept_id,
        match=match,
        scores=_IDENTICAL,
        cluster_id=original.cluster_id,
        center_id=cluster.center.id if cluster else original.kept_id,
        story_id=original.story_id,
        filing=entry.filing(sequence, cluster.kept_at if cluster else None),
        ref=ref,
        cluster_ref=original.cluster_ref,
        compared=None,
    )
    draft.record(entry, stored)
    return stored


def _describe(cluster: Cluster) -> Match:
    return Match(cluster.kept.event_id, cluster.kept.title, cluster.kept.url)
