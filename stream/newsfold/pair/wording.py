"""Says in an editor's words why an article got its verdict. Pure."""

from collections.abc import Mapping

from newsfold.events import Event, Flaw, Reason

REASONS: Mapping[Reason, str] = {
    "new": "no other recent article on its story was found",
    "follow_up": "it continues a known story",
    "same_report": "it tells the same news as another article, in other words",
    "copy": "most of its text is the same as another article's",
    "exact_copy": "another article has the same headline and text",
    "recrawl": "this page was collected before, and it has nothing new",
    "revision": "the publisher changed a page that readers already had",
    "released": "it was dropped at first, and an editor released it",
}
FLAWS: Mapping[Flaw, str] = {
    "wall": "a paywall or another notice instead of a text",
    "error_title": "an error message instead of a headline",
    "garbled": "text that cannot be read",
}
RULES: Mapping[str, str] = {
    "same_page": "Its headline and text have not changed.",
    "cut_off": "It is only the beginning of the text that came before.",
    "older_version": "It is older than the version that readers have.",
    "alternating_versions": "The page keeps switching between two versions, and readers have had both.",
    "withdrawn_text": "This text was withdrawn.",
    "withdrawn_page": "This page was withdrawn.",
    "changed_page": "It replaces the version that they had.",
    "same_text": "It is an exact copy.",
    "avoided_source": "The other article is from a source that you avoid, so it cannot hide this one.",
    "unreadable": "The other article cannot be read, so it cannot hide this one.",
    "stray_body": "One of the two texts does not belong to its headline.",
    "correction": "Its headline marks it as a correction.",
    "changed_figure": "A number or a date is different.",
    "negation": "One of the two says “not” where the other does not.",
    "fuller_text": "It has much more text than the other article.",
    "changed_headline": "Its headline says something that the other article does not.",
    "shortened_headline": "Its headline leaves out part of the other one.",
    "other_subject": "It has the same form as the other article, but is about someone or something else.",
    "changed_label": "The same outlet sent both, with another label or ending on each headline.",
    "outcome": "It is short, and has words of its own that may tell what came of the story.",
    "not_in_delivered": "It repeats a dropped article, but the article that readers got does not tell the same.",
    "drop_copies": "It is a rewrite, and the --drop copies option keeps those.",
    "already_delivered": "Readers already had this article, so it stays.",
    "changed_word": "A word or a name is different.",
    "new_sentence": "It has a sentence that the other article lacks.",
    "later_day": "It reports on another day than the other article.",
    "plain_copy": "The two have the same text or the same headline, and no change that matters was found.",
    "your_label": "An editor has already judged this pair.",
    "llm": "A language model read the two articles and decided.",
    "keep_center": "The --keep center option chose which of the copies to keep.",
    "keep_latest": "The --keep latest option chose which of the copies to keep.",
}
_RULES_WITH_SCORES = (None, "keep_center", "keep_latest")
"""Any other rule decides whatever the score is, so the score would explain nothing."""


def why(event: Event, threshold: float) -> str:
    """Says what happened to the article, and which rule or score decided."""
    sentences = [f"{'Dropped' if event.verdict == 'duplicate' else 'Kept'}: {REASONS[event.reason]}."]
    if event.rule:
        sentences.append(rule_in_words(event.rule))
    if event.scores and event.compared and event.rule in _RULES_WITH_SCORES:
        sentences.append(f"Its score is {event.scores.match:.3f}, and the threshold for a duplicate is {threshold:g}.")
    if event.flaw:
        sentences.append(f"It has {FLAWS[event.flaw]}, so that part was not compared.")
    return " ".join(sentences)


def rule_in_words(rule: str) -> str:
    """An event may have been published by another version of newsfold, with a rule that this one does not have."""
    return RULES.get(rule) or f"The rule “{rule.replace('_', ' ')}” decided."


def role_of_compared(event: Event, compared: Event | None = None) -> str:
    """Gives the heading of the article beside this one. It says "earlier" or "later" only if the two dates show it."""
    if event.reason == "revision":
        return "The version that it replaces"
    if event.compared and event.match and event.compared.event_id != event.match.event_id:
        return "The article that it was compared with"
    ours, theirs = event.published_at, compared and compared.published_at
    if not ours or not theirs or ours == theirs:
        return "The article that was delivered"
    return f"The {'earlier' if theirs < ours else 'later'} article, which was delivered"
