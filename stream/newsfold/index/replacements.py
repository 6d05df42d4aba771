"""Finds the copy that readers are to show in place of a withdrawn article, and remembers that they do."""

from newsfold.index.groups import Groups
from newsfold.index.records import Link, StandIn, StoredArticle, Trace
from newsfold.index.view import View


def replace_withdrawn(
    erased: list[Trace], withdrawal: bytes, view: View, groups: Groups, generation: int
) -> Link | None:
    """The best remaining copy of the articles that this withdrawal has just erased."""
    erased = list(map(view.current, erased))
    view.read(withdrawn=[trace.kept.event_id for trace in erased])
    was_shown = any(_is_shown(trace, view) for trace in erased)
    around = _taken_over_by(erased, view) + erased
    view.read_around(around)
    replacement = groups.replacement(around)
    if replacement and was_shown:
        view.read(articles=[replacement.ref])
        member = view.articles[replacement.ref]
        kept = member and _kept_article(member, view)
        if kept and kept.card.withdrawn:
            view.withdrawn.put(kept.card.event_id, StandIn(replacement.event_id, withdrawal), generation)
    return replacement


def _kept_article(member: StoredArticle, view: View) -> StoredArticle | None:
    """That of the cluster which the member is in now, after any fold."""
    view.read(articles=[member.cluster_ref])
    if first := view.articles[member.cluster_ref]:
        view.read_around([Trace.of(Link.to(first.card), None, first.story_id)])
    return view.kept_now(member)[0]


def _is_shown(trace: Trace, view: View) -> bool:
    """It was delivered, or it stands in for its cluster's kept article."""
    stand_in = view.stand_in(trace.kept.event_id)
    return not trace.duplicate_of or (stand_in is not None and stand_in.event_id == trace.article.event_id)


def _taken_over_by(traces: list[Trace], view: View) -> list[Trace]:
    """The withdrawn articles whose place these had taken, oldest first. Their copies are copies of these too."""
    found: list[Trace] = []
    while traces:
        kept = [trace.kept.event_id for trace in traces]
        view.read(verdicts=kept)
        withdrawals = [stored.takes_over for each in kept if (stored := view.verdicts[each]) and stored.takes_over]
        view.read(verdicts=withdrawals)
        earlier = (trace for each in withdrawals if (stored := view.verdicts[each]) for trace in stored.left)
        traces = [trace for trace in dict.fromkeys(earlier) if trace not in found]
        found = traces + found
    return found
