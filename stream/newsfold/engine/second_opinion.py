"""Puts a batch's close calls to a language model.

The batch is first decided by the scorer alone, and not admitted. That trial shows which articles are copies, re-crawls
or revisions, and which earlier ones readers will get. The model is then asked while nothing is held in the store.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec.structs import replace

from newsfold.engine.matching import Answers, Matcher
from newsfold.events import Reason
from newsfold.index.entry import Entry
from newsfold.index.records import StoredArticle
from newsfold.index.view import View
from newsfold.llm.advisers import Adviser
from newsfold.llm.question import Excerpt, Question
from newsfold.llm.usage import Usage
from newsfold.match.opinions import certainty, to_show
from newsfold.match.refs import Ref
from newsfold.match.scorer import Policy

_OPEN_TO_DOUBT: tuple[Reason, ...] = ("new", "follow_up", "same_report")


class CloseCall(NamedTuple):
    entry: Entry
    earlier: list[StoredArticle]
    scorer_drops: bool
    certainty: float


class Opinion(NamedTuple):
    """It names articles by event id, so it holds however often the batch is tried."""

    calls: list[CloseCall]
    answers: Answers
    usage: Usage

    def usage_after(self, view: View) -> Usage:
        """With the verdicts that the answers changed. The view holds the final ones."""
        answered = [call for call in self.calls if call.entry.event_id in self.answers]
        changed = [call for call in answered if call.scorer_drops != (view.verdict(call.entry).verdict == "duplicate")]
        kept = sum(call.scorer_drops for call in changed)
        return replace(self.usage, kept=kept, dropped=len(changed) - kept)


def close_calls(
    articles: Sequence[Entry], view: View, matcher: Matcher, policy: Policy, band: float
) -> list[CloseCall]:
    """The most doubtful come first. The view holds the trial's verdicts."""
    calls: list[CloseCall] = []
    undecided: dict[Ref, StoredArticle] = {}
    for entry in articles:
        stored = view.verdict(entry)
        if stored.reason not in _OPEN_TO_DOUBT or stored.flaw or not view.card(stored.ref):
            continue
        candidates = list(matcher.candidates(entry))
        shown = to_show(candidates, policy, undecided)
        earlier = [article for ref in shown if (article := undecided.get(ref) or view.articles[ref])]
        if earlier and (sure := certainty(candidates, policy)) <= band:
            calls.append(CloseCall(entry, earlier, stored.verdict == "duplicate", sure))
            if stored.verdict == "duplicate" and (own := view.articles[stored.ref]):
                undecided[stored.ref] = replace(own, opening=entry.opening)  # a dropped article is stored without one
    return sorted(calls, key=lambda call: call.certainty)


def ask(adviser: Adviser, calls: list[CloseCall]) -> Opinion:
    advice = adviser.ask([Question(_new(call.entry), tuple(map(_earlier, call.earlier))) for call in calls])
    answers = {
        call.entry.event_id: {article.card.event_id: word for article, word in zip(call.earlier, words, strict=True)}
        for call, words in zip(calls, advice.answers, strict=True)
        if words
    }
    return Opinion(calls, answers, advice.usage)


def _new(entry: Entry) -> Excerpt:
    card = entry.card(entry.batch_ref)
    return Excerpt(card.id, card.title, entry.opening, card.source, datetime.fromtimestamp(entry.time, UTC))


def _earlier(article: StoredArticle) -> Excerpt:
    card = article.card
    return Excerpt(card.id, card.title, article.opening, card.source, datetime.fromtimestamp(article.time, UTC))
