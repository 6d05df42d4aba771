"""A verdict in plain words. Pure."""

from collections.abc import Mapping

from newsfold.events import Event, Flaw, Reason

REASONS: Mapping[Reason, str] = {
    "new": "no earlier article within its key and window was close enough",
    "follow_up": "it is on the story of an earlier article",
    "same_report": "it is an earlier report in other words",
    "copy": "most of its text stands in an earlier article",
    "exact_copy": "an earlier article has the same text",
    "recrawl": "the same page came before, and has nothing new",
    "revision": "the publisher changed a page that was delivered",
    "released": "it was dropped, and then released",
}
FLAWS: Mapping[Flaw, str] = {
    "wall": "a paywall or a notice for a body",
    "error_title": "an error message for a title",
    "garbled": "text that cannot be read",
}


def why(event: Event, threshold: float) -> str:
    """What became of it, and the rule or the score that decided."""
    sentences = [f"{'Dropped' if event.verdict == 'duplicate' else 'Kept'}: {REASONS[event.reason]}."]
    if event.rule:
        sentences.append(f"The rule “{event.rule.replace('_', ' ')}” decided.")
    elif event.scores and event.compared:
        sentences.append(f"Its score is {event.scores.match:.3f}, and the threshold for a duplicate is {threshold:g}.")
    if event.flaw:
        sentences.append(f"It has {FLAWS[event.flaw]}, which counts for nothing.")
    return " ".join(sentences)


def role_of_compared(event: Event) -> str:
    if event.reason == "revision":
        return "The version that it replaces"
    if event.compared and event.match and event.compared.event_id != event.match.event_id:
        return "The article that it was compared with"
    return "The earlier article, delivered"
