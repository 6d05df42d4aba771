"""No chains of duplicates, and no snowballing stories."""

from newsfold.match.decide import Candidate, decide
from newsfold.match.scorer import Score
from newsfold.scorers.learned.scorer import POLICY

KEPT, DROPPED = 1, 2


def cluster(story=b"s"):
    return KEPT, story


def fits(_):
    return 1.0


def score(match=0.1, story=0.99, body=0.5):
    return Score(match=match, story=story, copy=0, title=0, body=body)


def copy_of_dropped(title):
    return Candidate(DROPPED, Score(match=0.99, story=0.99, copy=0.9, title=title, body=0.6), *cluster())


def decision(*candidates, with_kept=0.0, fit=fits):
    return decide(candidates, lambda _: score(body=with_kept), fit, POLICY, "reports")


def test_a_match_with_a_dropped_member_counts_only_near_the_kept_article():
    rewrite, reprint = Candidate(DROPPED, score(0.99), *cluster()), copy_of_dropped(title=0.9)
    assert decision(rewrite, with_kept=0.3).verdict == "duplicate"
    assert decision(rewrite, with_kept=0.15).verdict == "related"
    assert decision(reprint, with_kept=0.15).verdict == "duplicate"
    assert decision(reprint, with_kept=0.05).verdict == "related"
    assert decision(Candidate(KEPT, score(0.99), *cluster())).verdict == "duplicate"


def test_a_link_to_one_member_is_not_enough_to_join_a_story():
    linked = Candidate(KEPT, score(), *cluster())
    verdicts = [decision(linked, fit=lambda _, x=x: x * POLICY.fit).verdict for x in (1.1, 0.9)]
    assert verdicts == ["related", "unique"]


def test_the_closest_member_of_the_story_that_fits_best_wins():
    other = Candidate(KEPT, score(story=0.99), *cluster(b"other"))
    far, close = (Candidate(KEPT, score(story=link), *cluster(b"fitting")) for link in (0.7, 0.8))
    assert decision(other, far, close, fit=lambda each: 0.9 if each.story_id == b"fitting" else 0.5).candidate is close


def test_a_follow_up_is_hidden_only_behind_a_kept_article_on_its_own_story():
    member = Candidate(DROPPED, score(), *cluster())
    verdicts = [decide([member], lambda _, x=x: score(story=x), fits, POLICY, "stories").verdict for x in (0.9, 0.2)]
    assert verdicts == ["duplicate", "related"]


def test_a_follow_up_that_shares_little_with_the_kept_article_is_not_hidden():
    distant = Candidate(KEPT, score(body=0.15), *cluster())
    assert decide([distant], lambda _: score(), fits, POLICY, "stories").verdict == "related"


def test_a_match_with_a_dropped_member_does_not_count_if_the_kept_article_lacks_the_headline():
    untold = Score(match=0, story=0, copy=0, title=0, body=0.5, tells_headline=False)
    kept = decide([Candidate(DROPPED, score(0.99), *cluster())], lambda _: untold, fits, POLICY, "reports")
    assert (kept.verdict, kept.rule) == ("related", "not_in_delivered")


def test_a_copy_of_a_dropped_member_is_dropped_with_it_unless_it_has_a_headline_of_its_own():
    untold = Score(match=0, story=0, copy=0, title=0, body=0.5, tells_headline=False)
    decisions = [decide([copy_of_dropped(title)], lambda _: untold, fits, POLICY, "reports") for title in (0.9, 0.3)]
    assert [each.verdict for each in decisions] == ["duplicate", "related"]


def test_a_copy_of_a_dropped_member_is_kept_if_the_kept_article_lacks_one_of_its_names():
    nameless = Score(match=0, story=0, copy=0, title=0, body=0.5, tells_headline=False, has_names=False)
    assert decide([copy_of_dropped(title=0.9)], lambda _: nameless, fits, POLICY, "reports").verdict == "related"


def test_a_rewrite_that_is_kept_on_request_says_so():
    kept = decide([Candidate(KEPT, score(0.99), *cluster())], lambda _: score(), fits, POLICY, "copies")
    assert (kept.verdict, kept.rule) == ("related", "drop_copies")


def test_a_rule_that_found_news_against_the_linked_article_is_the_one_named():
    ruled_out = Candidate(KEPT, Score(match=0, story=1, copy=0, title=0, body=0, rule="outcome"), *cluster())
    assert decision(ruled_out, Candidate(DROPPED, score(0.99), *cluster())).rule == "outcome"
