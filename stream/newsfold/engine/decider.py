"""Decides a batch's articles one by one, in order, each against the clusters as the ones before it left them."""

from collections.abc import Iterator, Mapping, Sequence
from math import inf

from newsfold.engine.comparisons import Comparisons, Earlier
from newsfold.engine.verdicts import enter_decided
from newsfold.index.buckets import Indexed
from newsfold.index.draft import Draft
from newsfold.index.entry import Entry
from newsfold.index.records import StoredVerdict
from newsfold.match.clusters import Cluster, Member
from newsfold.match.decide import Candidate, decide
from newsfold.match.scorer import Policy, Score
from newsfold.settings import Judging


class Decider:
    """Entries go by their number in the batch. `candidates` has those that were fingerprinted."""

    def __init__(
        self,
        entries: Sequence[Entry],
        candidates: Mapping[int, Sequence[Earlier]],
        comparisons: Comparisons,
        draft: Draft,
        policy: Policy,
        settings: Judging,
    ) -> None:
        self._entries = entries
        self._candidates = candidates
        self._comparisons = comparisons
        self._draft = draft
        self._policy = policy
        self._drop = settings.drop
        self._window = settings.window_seconds
        self._verdicts: dict[int, StoredVerdict] = {}
        self._entry_at: dict[int, int] = {}

    def score_ahead(self) -> None:
        """Score in two large calls nearly every pair that `decide` will ask for."""
        self._comparisons.prepare((new, earlier) for new, found in self._candidates.items() for earlier in found)
        self._comparisons.prepare(self._likely_pairs_with_kept())

    def decide(self, new: int, *, must_keep: bool) -> StoredVerdict:
        policy = self._policy._replace(duplicate=inf) if must_keep else self._policy

        def score_with_kept(candidate: Candidate) -> Score:
            cluster = self._draft.cluster(candidate.kept_ref)
            assert cluster
            return self._comparisons.score(new, self._as_earlier(cluster.kept, cluster))

        decision = decide(list(self._close(new)), score_with_kept, policy, "reports" if must_keep else self._drop)
        stored = self._verdicts[new] = enter_decided(self._draft, self._entries[new], decision)
        self._entry_at[stored.ref] = new
        return stored

    def _close(self, new: int) -> Iterator[Candidate]:
        policy = self._policy
        for earlier in self._candidates[new]:
            score = self._comparisons.score(new, earlier)
            if policy.against == "members" and score.match < policy.duplicate and score.story < policy.related:
                continue
            known = earlier if isinstance(earlier, Indexed) else self._verdicts[earlier]
            cluster = self._draft.cluster(known.cluster_ref)
            if cluster is None or abs(cluster.kept.time - self._entries[new].time) > self._window:
                continue
            if policy.against == "members":
                yield Candidate(known.ref, score, cluster.kept.ref, cluster.story_id, cluster.depth)
                continue
            member = cluster.center if policy.against == "center" else cluster.kept
            score = self._comparisons.score(new, self._as_earlier(member, cluster))
            if score.match >= policy.duplicate or score.story >= policy.related:
                yield Candidate(member.ref, score, cluster.kept.ref, cluster.story_id, cluster.depth)

    def _likely_pairs_with_kept(self) -> Iterator[tuple[int, Earlier]]:
        """Guesses that each entry joins the cluster of its best match."""
        kept_of: dict[int, Earlier] = {}
        for new, found in self._candidates.items():
            kept_of[new], best = new, 0.0
            for earlier in found:
                match = self._comparisons.score(new, earlier).match
                if match < self._policy.duplicate and self._policy.against == "members":
                    continue
                if isinstance(earlier, int):
                    kept = kept_of[earlier]
                elif cluster := self._draft.cluster(earlier.cluster_ref):
                    kept = self._as_earlier(cluster.kept, cluster)
                else:
                    continue
                yield new, kept
                if match >= self._policy.duplicate and match > best:
                    kept_of[new], best = kept, match

    def _as_earlier(self, member: Member, cluster: Cluster) -> Earlier:
        return self._entry_at.get(member.ref, Indexed(member.ref, cluster.kept.ref, member.time))
