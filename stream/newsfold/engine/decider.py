"""Gives each article of a batch its verdict, in order: by its page, then by its text, and last by its candidates."""

from collections.abc import Sequence
from typing import NamedTuple

from newsfold.engine.matching import Matcher
from newsfold.engine.repeats import is_replay_of_kept, original_of, repeat_of
from newsfold.engine.revisions import revised_by
from newsfold.engine.withdrawals import taken_by, withdrawal_answered_by
from newsfold.events import Reason, Verdict
from newsfold.index.draft import Draft
from newsfold.index.entry import Entry
from newsfold.index.pages import Repeat
from newsfold.index.records import Link, StoredVerdict, in_thousandths, kind_of
from newsfold.index.versions import Version
from newsfold.index.view import View
from newsfold.match.refs import Ref
from newsfold.match.scorer import Score, Scorer

_IDENTICAL = Score(match=1, story=1, copy=1, title=1, body=1)


class Withdraw(NamedTuple):
    """The entry takes these versions of these links down."""

    taken: dict[bytes, list[Version]]


class Enter(NamedTuple):
    """The entry goes into the index with this verdict."""

    verdict: Verdict
    reason: Reason
    story_id: bytes = b""
    match: Link | None = None
    """The kept article that it repeats, revises or follows."""
    compared: Link | None = None
    """The article that `score` is against."""
    score: Score | None = None
    rule: str | None = None
    adds_to: Sequence[Ref] = ()
    """For a related article, the earlier articles that it is compared with to find what it adds."""
    takes_over: bytes = b""
    merged: Sequence[bytes] = ()
    """The stories that its story takes in."""


class FollowUp(NamedTuple):
    entry: Entry
    adds_to: Sequence[Ref]


def decide_in_order(fresh: Sequence[Entry], draft: Draft, matcher: Matcher, window: int, now: float) -> list[FollowUp]:
    """Put each entry's verdict in the draft. Gives the related articles."""
    view, follow_ups = draft.view, []
    for entry in fresh:
        sequence, judged = view.head.sequence, int(now) if entry.stamp else 0
        match ruling := decide(entry, view, matcher, draft.scorer, window, now):
            case Withdraw(taken):
                draft.withdraw(entry, taken, sequence, judged)
            case Repeat(version):
                draft.repeat(entry, ruling, sequence)
                if ruling.rule is None and version and version.trace:
                    matcher.note_same_text(entry, version.trace.article.ref)
            case Enter():
                stored = _stored(entry, ruling, sequence, judged)
                draft.enter(entry, stored)
                matcher.note_entered(entry, stored)
                if ruling.verdict == "related":
                    follow_ups.append(FollowUp(entry, ruling.adds_to))
    return follow_ups


def decide(
    entry: Entry, view: View, matcher: Matcher, scorer: Scorer, window: int, now: float
) -> Withdraw | Repeat | Enter:
    """What becomes of one entry. This reads nothing from the store, and changes nothing."""
    if entry.article.deleted:
        return Withdraw(taken_by(entry, view))
    if repeat := repeat_of(entry, view):
        return repeat
    if is_replay_of_kept(entry, view):
        return _by_candidates(entry, view, matcher, must_keep=True)
    if revised := revised_by(entry, view, matcher, scorer):
        if revised.version.is_newer_than(entry):
            return Repeat(revised.version, "older_version")
        old = revised.trace.article
        return Enter(
            "related", "revision", view.current(revised.trace).story_id, old, old, revised.score, adds_to=[old.ref]
        )
    if original := original_of(entry, view, window, now):
        trace = view.current(original.trace)
        return Enter("duplicate", "exact_copy", trace.story_id, trace.kept, trace.article, _IDENTICAL)
    ruling = _by_candidates(entry, view, matcher, must_keep=False)
    if ruling.verdict == "duplicate" or not view.head.withdrawals:
        return ruling
    return ruling._replace(takes_over=withdrawal_answered_by(entry, view, matcher.withdrawn_matches(entry)))


def _by_candidates(entry: Entry, view: View, matcher: Matcher, *, must_keep: bool) -> Enter:
    decision, close = matcher.decide(entry, must_keep=must_keep)
    candidate = decision.candidate
    if candidate is None or (kept := view.card(candidate.kept_ref)) is None:
        return Enter("unique", "new", rule=decision.rule)
    story_id, merged = matcher.place(entry, decision, close)
    return Enter(
        decision.verdict,
        decision.reason,
        story_id=story_id,
        match=Link.to(kept),
        compared=Link.to(view.card(candidate.ref) or kept),
        score=candidate.score,
        rule=decision.rule,
        adds_to=[each.ref for each in close],
        merged=merged,
    )


def _stored(entry: Entry, ruling: Enter, sequence: int, judged: int) -> StoredVerdict:
    score = ruling.score
    return StoredVerdict(
        kind_of(ruling.verdict, ruling.reason),
        sequence,
        rule=ruling.rule,
        judged=judged,
        story_id=ruling.story_id,
        merged=list(ruling.merged),
        match=ruling.match,
        scored=ruling.compared,
        scores=in_thousandths(score.match, score.title, score.body) if score else None,
        flaw=entry.fingerprint.flaw if entry.fingerprint else None,
        takes_over=ruling.takes_over,
    )
