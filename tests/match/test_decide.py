"""No chains of duplicates, and no snowballing stories."""

from newsfold.match.decide import Candidate, decide
from newsfold.match.scorer import Score
from newsfold.scorers.learned.scorer import POLICY

KEPT, DROPPED = 1, 2


def cluster(story="s", depth=0):
    return KEPT, story, depth


def score(match=0.1, story=0.99, body=0.5):
    return Score(match=match, story=story, copy=0, title=0, body=body)


def decision(*candidates, with_kept=0.0):
    return decide(candidates, lambda _: score(body=with_kept), POLICY, "reports")


def test_a_match_with_a_dropped_member_counts_only_near_the_kept_article():
    rewrite, reprint = (Candidate(DROPPED, score(0.99, body=body), *cluster()) for body in (0.5, 0.95))
    assert decision(rewrite, with_kept=0.3).verdict == "duplicate"
    assert decision(rewrite, with_kept=0.15).verdict == "related"
    assert decision(reprint, with_kept=0.15).verdict == "duplicate"
    assert decision(reprint, with_kept=0.05).verdict == "related"
    assert decision(Candidate(KEPT, score(0.99), *cluster())).verdict == "duplicate"


def test_a_weak_link_joins_a_storys_start_but_not_the_end_of_a_chain():
    verdicts = [decision(Candidate(KEPT, score(story=0.6), *cluster(depth=depth))).verdict for depth in (0, 4)]
    assert verdicts == ["related", "unique"]


def test_the_story_with_the_most_support_wins():
    lone = Candidate(KEPT, score(story=0.9), *cluster("lone"))
    several = [Candidate(KEPT, score(story=0.8), *cluster("several")) for _ in range(3)]
    assert decision(lone, *several).candidate.story_id == "several"


def test_a_follow_up_is_hidden_only_behind_a_kept_article_on_its_own_story():
    member = Candidate(DROPPED, score(), *cluster())
    verdicts = [decide([member], lambda _, x=x: score(story=x), POLICY, "stories").verdict for x in (0.9, 0.2)]
    assert verdicts == ["duplicate", "related"]


def test_a_follow_up_that_shares_little_with_the_kept_article_is_not_hidden():
    distant = Candidate(KEPT, score(body=0.15), *cluster())
    assert decide([distant], lambda _: score(), POLICY, "stories").verdict == "related"
