"""Sets an article against its candidates' clusters, as the articles before it in the batch have left them."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from math import inf

from newsfold.engine.comparisons import Close, Comparisons, Pair, is_close
from newsfold.engine.stories import Placement, StoryJudge
from newsfold.index.entry import Entry
from newsfold.index.groups import Groups
from newsfold.index.records import StoredVerdict
from newsfold.llm.question import GOES_ON, Answer
from newsfold.match.cards import outlet_of
from newsfold.match.decide import Candidate, Decision, decide
from newsfold.match.opinions import reconsider
from newsfold.match.refs import NOWHERE, Ref, is_stored
from newsfold.match.scorer import Policy, Score
from newsfold.settings import Judging

Answers = Mapping[bytes, Mapping[bytes, Answer]]
"""A language model's answers, by the event ids of the new article and of the earlier one."""


class Matcher:
    """Articles are scored under their refs in the batch, and get their stored refs later. It translates the two."""

    def __init__(
        self,
        close: Close,
        comparisons: Comparisons,
        groups: Groups,
        policy: Policy,
        settings: Judging,
        answers: Answers,
    ) -> None:
        self._answers = answers
        self._close, self._comparisons, self._view, self._policy = close, comparisons, groups.view, policy
        self._groups, self._stories = groups, StoryJudge(groups, policy)
        self._drop, self._window = settings.drop, settings.window_seconds
        self._only_body = policy.against == "members" and settings.drop != "stories"
        """Only the body score is needed between an article and the kept article of its candidate's cluster."""
        self._stored_refs: dict[Ref, Ref] = {}
        self._batch_refs: dict[Ref, Ref] = {}

    def note_entered(self, entry: Entry, stored: StoredVerdict) -> None:
        self._batch_refs[stored.ref], self._stored_refs[entry.batch_ref] = entry.batch_ref, stored.ref
        if stored.reason == "exact_copy" and stored.compared:
            self.note_same_text(entry, stored.compared.ref)

    def note_same_text(self, entry: Entry, original: Ref) -> None:
        """The entry may have been scored before it proved to be a repeat. Its scores then count for its original."""
        self._stored_refs[entry.batch_ref] = original

    def score(self, entry: Entry, earlier: Ref, *, only_body: bool = False) -> Score:
        """The entry's score against a stored article."""
        pair = entry.batch_ref, self._batch_refs.get(earlier, earlier)
        return self._comparisons.score(self._view, pair, only_body=only_body)

    def prepare(self) -> None:
        """Work out together the scores, sketches and themes that deciding would else ask for one at a time."""
        view, comparisons = self._view, self._comparisons

        def fingerprints(refs: Iterable[Ref]) -> list[bytes]:
            return [comparisons.fingerprint_and_time(view, ref)[0] for ref in refs]

        likely = list(self._likely_pairs_with_kept())
        scored = [pair for pair, is_match in likely if is_match or not self._only_body]
        comparisons.score_all(view, scored, only_body=self._only_body)
        members = {ref for pair, is_match in likely if is_match for ref in pair if not view.clusters.get(ref)}
        self._groups.sketches.prepare(fingerprints(members))
        self._groups.themes.prepare(fingerprints({ref for pair, is_match in likely if not is_match for ref in pair}))

    def decide(self, entry: Entry, *, must_keep: bool) -> tuple[Decision, list[Candidate]]:
        """The decision, and the candidates that it was made from."""
        policy = self._policy._replace(duplicate=inf) if must_keep else self._policy
        candidates, article = list(self.candidates(entry)), entry.article
        close = [each for each in candidates if is_close(each.score, self._policy)]

        def with_kept(candidate: Candidate) -> Score:
            return self.score(entry, candidate.kept_ref, only_body=self._only_body)

        def among(candidates: list[Candidate]) -> Decision:
            fit = partial(self._stories.fit, entry, candidates)
            return decide(candidates, with_kept, fit, policy, "reports" if must_keep else self._drop)

        def may_hide(candidate: Candidate) -> bool:
            kept = self._view.card(candidate.kept_ref)
            return kept is not None and self._view.sources.may_hide(kept, outlet_of(article.source, article.url))

        def sparing_sources(candidates: list[Candidate]) -> Decision:
            decision = among(candidates)
            if decision.verdict != "duplicate" or not decision.candidate or may_hide(decision.candidate):
                return decision
            other = among(list(filter(may_hide, candidates)))
            kept = Decision("related", decision.reason, decision.candidate, "avoided_source")
            return other if other.verdict == "duplicate" else kept

        decision = sparing_sources(close)
        if by_event_id := self._answers.get(entry.event_id):
            cards = filter(None, (self._view.card(ref) for each in candidates for ref in (each.ref, each.kept_ref)))
            answers = {card.ref: by_event_id[card.event_id] for card in cards if card.event_id in by_event_id}
            is_whole = not entry.opening.endswith(GOES_ON)
            decision = reconsider(decision, candidates, answers, sparing_sources, policy, was_read_whole=is_whole)
        if must_keep and any(each.score.match >= self._policy.duplicate for each in close):
            decision.rule = "already_delivered"
        return decision, close or candidates

    def withdrawn_matches(self, entry: Entry) -> Iterator[bytes]:
        """The ids of the withdrawn clusters that have a member which the entry repeats."""
        articles = self._view.articles
        for earlier, score in self._close.get(entry.batch_ref, ()):
            article = articles[earlier if is_stored(earlier) else self._stored_refs.get(earlier, NOWHERE)]
            kept = article and articles[article.cluster_ref]
            if kept and kept.card.withdrawn and score.match >= self._policy.duplicate:
                yield kept.card.event_id

    def place(self, entry: Entry, decision: Decision, close: list[Candidate]) -> Placement:
        """The story of an article that has a link. A language model's answer `different` rules a merge out."""
        answers, card = self._answers.get(entry.event_id), self._view.card
        if answers:
            close = [x for x in close if (kept := card(x.kept_ref)) and answers.get(kept.event_id) != "different"]
        return self._stories.place(entry, decision, close)

    def _likely_pairs_with_kept(self) -> Iterator[tuple[Pair, bool]]:
        """The pairs that `decide` will need if each article joins the cluster of its best match, and which match."""
        kept_of: dict[Ref, Ref] = {}
        for new, close in self._close.items():
            best = 0.0
            for earlier, score in close:
                article = self._view.articles[earlier] if is_stored(earlier) else None
                kept = article.cluster_ref if article else kept_of.get(earlier, earlier)
                is_match = score.match >= self._policy.duplicate
                yield (new, kept), is_match
                if is_match and score.match > best:
                    kept_of[new], best = kept, score.match

    def candidates(self, entry: Entry) -> Iterator[Candidate]:
        """The close candidates whose kept article readers still have, under the entry's key and in its window."""
        policy, view = self._policy, self._view
        for earlier, score in self._close.get(entry.batch_ref, ()):
            ref = earlier if is_stored(earlier) else self._stored_refs.get(earlier, NOWHERE)
            article = view.articles[ref]
            kept, story_id = view.kept_now(article) if article and article.fingerprint else (None, b"")
            if kept is None or kept.card.withdrawn:
                continue
            if kept.key != entry.key or abs(kept.time - entry.time) > self._window:
                continue
            if policy.against != "members":
                cluster = view.cluster(kept.card.ref) if policy.against == "center" else None
                ref = cluster.members[cluster.center_index].text_ref if cluster else kept.card.ref
                score = self.score(entry, ref)
                if not is_close(score, self._comparisons.policy):
                    continue
            yield Candidate(ref, score, kept.card.ref, story_id)
