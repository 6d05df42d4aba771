"""Lets a member other than the first survive its cluster. A file can wait for that, and a stream cannot."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec.structs import replace

from newsfold.article import Article
from newsfold.events import Compared, Event, Match, Mention, Reason, Result, Scores, Withdrawal
from newsfold.match.cards import Card, Sources
from newsfold.match.refs import NOWHERE
from newsfold.match.scorer import Score, Scorer
from newsfold.scorers.one_pair import score_pair
from newsfold.settings.judging import Keep

_UNDATED = datetime.min.replace(tzinfo=UTC)


class Texts(NamedTuple):
    """Every article of a run by its event id, history included, and the scorer that can compare any two of them."""

    articles: Mapping[str, Article]
    scorer: Scorer

    def score(self, earlier: str, new: str) -> Score:
        return score_pair(self.scorer, self.articles[earlier], self.articles[new])


def choose_survivors(
    results: Sequence[Result], centers: Mapping[str, Mention], keep: Keep, sources: Sources, texts: Texts
) -> list[Result]:
    """Returns the same results, but each survivor is kept and its cluster's first article is dropped."""
    survivors: dict[str, Event] = {}
    changed: dict[str, Event] = {}
    for members in _open_clusters(results, sources):
        first = members[0]
        survivor = _choose(members, centers.get(first.cluster_id), keep)
        if first.verdict != "duplicate" and survivor is not first:
            survivors[first.event_id] = survivor
            changed[first.event_id] = _dropped(first, survivor, f"keep_{keep}", texts)
            changed[survivor.event_id] = _kept(survivor, first, f"keep_{keep}", texts)
    return [
        _point_at(changed.get(each.event_id, each), survivors, centers) if isinstance(each, Event) else each
        for each in results
    ]


def _open_clusters(results: Sequence[Result], sources: Sources) -> Iterable[list[Event]]:
    """The members that may survive, for each cluster. A version that a revision or a withdrawal names is left alone."""
    events = [each for each in results if isinstance(each, Event)]
    fixed = {id for each in results if isinstance(each, Withdrawal) for id in each.event_ids}
    fixed |= {id for each in events if each.revision_of for id in (each.revision_of, each.event_id)}
    clusters: dict[str, list[Event]] = defaultdict(list)
    for event in events:
        is_avoided = sources.avoids(Card(NOWHERE, b"", "", "", event.url, event.source))
        if event.reason != "recrawl" and not is_avoided and fixed.isdisjoint((event.event_id, event.cluster_id)):
            clusters[event.cluster_id].append(event)
    return clusters.values()


def _choose(members: list[Event], center: Mention | None, keep: Keep) -> Event:
    """A bare headline never takes the place of a full article."""
    members = [member for member in members if member.body.strip()] or members
    if keep == "latest":
        return max(reversed(members), key=lambda member: member.published_at or _UNDATED)
    return next((member for member in members if center and member.event_id == center.event_id), members[0])


def _dropped(first: Event, survivor: Event, rule: str, texts: Texts) -> Event:
    """The first article as a duplicate of the survivor, with the scores of those two."""
    scores, reason = survivor.scores, survivor.reason
    was_compared = survivor.compared is not None and survivor.compared.event_id == first.event_id
    if not was_compared:
        score = texts.score(first.event_id, survivor.event_id)
        scores, reason = _scores(score), _reason(score, texts.scorer)
    return replace(
        first,
        verdict="duplicate",
        reason=reason,
        rule=rule,
        duplicate_of=survivor.id,
        related_to=None,
        match=Match(survivor.event_id, survivor.title, survivor.url),
        compared=Compared(survivor.event_id, survivor.id, survivor.title),
        scores=scores,
        adds=[],
    )


def _kept(survivor: Event, first: Event, rule: str, texts: Texts) -> Event:
    """The survivor with the first article's verdict. If that follows up an article, the survivor is scored with it."""
    compared = first.compared
    return replace(
        survivor,
        verdict=first.verdict,
        reason=first.reason,
        rule=rule if compared else None,
        duplicate_of=None,
        related_to=first.related_to,
        match=first.match,
        compared=compared,
        scores=_scores(texts.score(compared.event_id, survivor.event_id)) if compared else None,
        adds=[sentence for sentence in first.adds if sentence in f"{survivor.title}\n{survivor.body}"],
    )


def _scores(score: Score) -> Scores:
    return Scores(round(score.match, 3), round(score.title, 3), round(score.body, 3))


def _reason(score: Score, scorer: Scorer) -> Reason:
    return "copy" if score.copy >= scorer.policy.copy else "same_report"


def _point_at(event: Event, survivors: Mapping[str, Event], centers: Mapping[str, Mention]) -> Event:
    if center := centers.get(event.cluster_id):
        event = replace(event, center_id=center.id)
    if event.match is None or (survivor := survivors.get(event.match.event_id)) is None:
        return event
    reference = "duplicate_of" if event.verdict == "duplicate" else "related_to"
    match = Match(survivor.event_id, survivor.title, survivor.url)
    return replace(event, match=match, **{reference: survivor.id})
