"""Sets an article against its candidates' clusters, as the articles before it in the batch left them."""

from collections.abc import Iterator, Sequence
from math import inf

from newsfold.engine.comparisons import Comparisons, packed_and_time
from newsfold.index.draft import Draft
from newsfold.index.entry import Entry
from newsfold.index.records import StoredVerdict
from newsfold.match.cards import outlet_of
from newsfold.match.decide import Candidate, Decision, decide
from newsfold.match.scorer import Policy, Score
from newsfold.settings import Judging


class Matcher:
    """Entries go by their number in the batch, and earlier articles by their ref."""

    def __init__(
        self, entries: Sequence[Entry], comparisons: Comparisons, draft: Draft, policy: Policy, settings: Judging
    ) -> None:
        self._entries, self._comparisons, self._draft, self._policy = entries, comparisons, draft, policy
        self._drop, self._window = settings.drop, settings.window_seconds
        self._only_body = policy.against == "members" and settings.drop != "stories"
        """That is all that is asked of an article and a candidate's kept one."""
        self._refs: dict[int, int] = {}
        self._numbers: dict[int, int] = {}

    def note_entered(self, new: int, stored: StoredVerdict) -> None:
        """An entry may prove to be an exact copy after it was scored. Its scores then count for its original."""
        original = stored.compared if stored.reason == "exact_copy" else None
        self._refs[~new], self._numbers[stored.ref] = (original or stored).ref, ~new

    def score(self, new: int, ref: int, *, only_body: bool = False) -> Score:
        return self._comparisons.score(self._draft, new, self._numbers.get(ref, ref), only_body=only_body)

    def prepare(self) -> None:
        """Work out together what would else be asked for one at a time."""
        pairs = list(self._likely_pairs_with_kept())
        self._comparisons.prepare(self._draft, [(new, kept) for new, kept, _ in pairs], only_body=self._only_body)
        matches = [(new, kept) for new, kept, is_match in pairs if is_match]
        founders = {kept for _, kept in matches if kept < 0 or not self._draft.clusters[kept]}
        members = founders | {~new for new, _ in matches}
        self._draft.sketch(packed_and_time(each, self._entries, self._draft)[0] for each in members)

    def decide(self, new: int, *, must_keep: bool) -> tuple[Decision, list[Candidate]]:
        """Gives the close candidates too."""
        policy = self._policy._replace(duplicate=inf) if must_keep else self._policy
        close, article = list(self._close(new)), self._entries[new].article

        def with_kept(candidate: Candidate) -> Score:
            return self.score(new, candidate.kept_ref, only_body=self._only_body)

        def among(candidates: list[Candidate]) -> Decision:
            return decide(candidates, with_kept, policy, "reports" if must_keep else self._drop)

        def may_hide(candidate: Candidate) -> bool:
            kept = self._draft.card(candidate.kept_ref)
            return kept is not None and self._draft.sources.may_hide(kept, outlet_of(article.source, article.url))

        decision = among(close)
        if decision.verdict == "duplicate" and decision.candidate and not may_hide(decision.candidate):
            other = among(list(filter(may_hide, close)))
            kept = Decision("related", decision.reason, decision.candidate, "avoided_source")
            decision = other if other.verdict == "duplicate" else kept
        return decision, close

    def _likely_pairs_with_kept(self) -> Iterator[tuple[int, int, bool]]:
        """Those that `decide` will ask for, if each entry joins the cluster of its best match, and which match."""
        kept_of: dict[int, int] = {}
        for new, close in sorted(self._comparisons.close.items()):
            best = 0.0
            for earlier, score in close:
                article = self._draft.articles[earlier] if earlier >= 0 else None
                kept = article.cluster_ref if article else kept_of.get(earlier, earlier)
                is_match = score.match >= self._policy.duplicate
                if is_match or not self._only_body:
                    yield new, kept, is_match
                if is_match and score.match > best:
                    kept_of[~new], best = kept, score.match

    def _close(self, new: int) -> Iterator[Candidate]:
        entry, policy, draft = self._entries[new], self._policy, self._draft
        for earlier, score in self._comparisons.close.get(new, ()):
            ref = self._refs.get(earlier, 0) if earlier < 0 else earlier
            article = draft.articles[ref]
            kept = article and draft.articles[article.cluster_ref]
            if not (article and article.fingerprint and kept) or kept.card.withdrawn:
                continue
            if kept.key != entry.key or abs(kept.time - entry.time) > self._window:
                continue
            if policy.against != "members":
                cluster = draft.cluster(kept.card.ref) if policy.against == "center" else None
                ref = cluster.members[cluster.center_index].text_ref if cluster else kept.card.ref
                score = self.score(new, ref)
                if score.match < policy.duplicate and score.story < policy.related:
                    continue
            yield Candidate(ref, score, kept.card.ref, kept.story_id.hex(), kept.depth)
