"""Explanations and comparisons as lines for a terminal."""

from collections.abc import Iterator

from newsfold.engine.lookup import Lookup
from newsfold.events import Mention, Reason, Verdict
from newsfold.explain.comparison import Comparison
from newsfold.explain.explanation import Explanation
from newsfold.pair.contrast import Contrast
from newsfold.pair.wording import FLAWS, REASONS, rule_in_words
from newsfold.printing import printable


def describe_explanation(explanation: Explanation) -> str:
    return "\n".join(map(printable, _explanation_lines(explanation)))


def describe_comparison(comparison: Comparison) -> str:
    return "\n".join(map(printable, _comparison_lines(comparison)))


def describe_lookup(lookup: Lookup) -> str:
    return "\n".join(map(printable, _lookup_lines(lookup)))


def _lookup_lines(lookup: Lookup) -> Iterator[str]:
    if not lookup.matches:
        yield "No article in the index carries it."
        return
    yield f"{'Published (UTC)':18}{'Taken':>5}  Outlet, id and title"
    for each in lookup.matches:
        published = f"{each.published_at:%Y-%m-%d %H:%M}" if each.published_at else "no date"
        share = "?" if each.share is None else f"{each.share:.0%}"
        yield f"{published:18}{share:>5}  {each.source or 'no outlet'}  {each.id}  {each.title}"
    outlets = {each.source.casefold() for each in lookup.matches if each.source}
    yield ""
    yield _line("Articles", f"{len(lookup.matches) + lookup.unlisted}")
    yield _line("Outlets", f"{len(outlets)}")
    if lookup.unlisted:
        yield _line("Not listed", f"{lookup.unlisted} later copies, in clusters that are too large to list whole")


def _explanation_lines(explanation: Explanation) -> Iterator[str]:
    yield _line("Article", f"{explanation.id}  {explanation.title}")
    yield _line("Event", explanation.event_id)
    if explanation.key:
        yield _line("Key", explanation.key)
    yield _verdict(explanation.verdict, explanation.reason)
    if explanation.withdrawn:
        yield _line("", "It has since been withdrawn, and its text is gone from the index.")
    yield from _evidence(explanation)
    if explanation.match:
        yield _line("Repeats" if explanation.verdict == "duplicate" else "Follows", _mention(explanation.match))
    if explanation.compared and explanation.compared != explanation.match:
        yield _line("Compared", _mention(explanation.compared))
    if scores := explanation.scores:
        yield _line("Scores", f"match {scores.match:.2f}  title {scores.title:.2f}  body {scores.body:.2f}")
    for label, contrast in (("Names", explanation.names), ("Numbers", explanation.numbers)):
        if contrast and explanation.match:
            yield _line(label, f"{'shared':14}{_listed(contrast.shared)}")
        elif contrast:
            yield _line(label, _listed(contrast.only_new))
    yield _line("Story", explanation.story_id)
    yield from _cluster_lines(explanation)


def _cluster_lines(explanation: Explanation) -> Iterator[str]:
    cluster = explanation.cluster
    if cluster is None:
        yield _line("Cluster", "is too old, and has left the index")
        return
    yield _line("Cluster", f"{cluster.cluster_id}, of {cluster.size} article{'s' * (cluster.size > 1)}")
    for member in explanation.members:
        roles = [role for role, holder in (("kept", cluster.kept), ("center", cluster.center)) if holder == member]
        yield _line("", f"{', '.join(roles):14}{member.id}  {member.title}")
    if cluster.size > len(explanation.members):
        yield _line("", f"{'':14}and {cluster.size - len(explanation.members)} more")


def _comparison_lines(comparison: Comparison) -> Iterator[str]:
    yield _line("A", comparison.earlier)
    yield _line("B", comparison.new)
    if any(comparison.keys):
        yield _line("Keys", " and ".join(key or "no key" for key in comparison.keys))
    yield _verdict(comparison.verdict, comparison.reason)
    yield from _evidence(comparison)
    yield from _contrast("Names", comparison.names)
    yield from _contrast("Numbers", comparison.numbers)
    yield ""
    yield f"{'Scorer':20}{'match':>6}{'title':>7}{'body':>7}{'threshold':>11}  verdict"
    for row in comparison.scorers:
        body = "" if row.scorer.startswith("title") else f"{row.body:.2f}"
        yield f"{row.scorer:20}{row.match:6.2f}{row.title:7.2f}{body:>7}{row.threshold:11.2f}  {row.verdict}"
    for name, why in comparison.skipped.items():
        yield f"{name:20}  {why}"


def _evidence(judged: Explanation | Comparison) -> Iterator[str]:
    if judged.rule:
        yield _line("Rule", f"{judged.rule}: {rule_in_words(judged.rule)}")
    if judged.flaw:
        yield _line("Flaw", f"{judged.flaw}: {FLAWS[judged.flaw]}")
    for number, sentence in enumerate(judged.adds):
        yield _line("" if number else "Adds", sentence)


def _contrast(label: str, contrast: Contrast) -> Iterator[str]:
    yield _line(label, f"{'shared':14}{_listed(contrast.shared)}")
    yield _line("", f"{'only in B':14}{_listed(contrast.only_new)}")
    yield _line("", f"{'only in A':14}{_listed(contrast.only_earlier)}")


def _verdict(verdict: Verdict, reason: Reason) -> str:
    return _line("Verdict", f"{verdict} ({reason}): {REASONS[reason]}")


def _mention(mention: Mention) -> str:
    return "  ".join(part for part in (mention.id, mention.title, mention.url) if part)


def _listed(words: list[str]) -> str:
    return ", ".join(words) or "-"


def _line(label: str, text: str) -> str:
    return f"{label:10}{text}"
