"""What makes an article fit a story, and two stories one."""

from newsfold.match.themes import LEAST_FIT, LEAST_ONENESS, Theme, added, fit, oneness

FIRE, FLOOD = dict.fromkeys(range(10), 300), dict.fromkeys(range(10, 20), 300)
PARTLY_ON_THE_FIRE = dict.fromkeys([0, 1, 2, *range(20, 27)], 300)


def test_a_close_member_does_not_let_in_an_article_that_is_unlike_the_whole():
    story = PARTLY_ON_THE_FIRE
    assert fit(Theme(FIRE), story, 0.9, clusters=1, linked=1) >= LEAST_FIT
    for _ in range(5):
        story = added(story, FLOOD)
    assert fit(Theme(FIRE), story, 0.9, clusters=6, linked=1) < LEAST_FIT


def test_a_weak_link_counts_if_several_clusters_bear_it_out():
    alone, supported = (fit(Theme(FIRE), PARTLY_ON_THE_FIRE, 0.65, clusters=5, linked=n) for n in (1, 5))
    assert alone < LEAST_FIT <= supported


def test_a_story_that_has_gone_quiet_must_be_more_alike_to_be_merged():
    def is_one(other, days):
        return oneness(FIRE, other, 0.95, scale=1, seconds_apart=days * 86_400) >= LEAST_ONENESS

    assert (is_one(PARTLY_ON_THE_FIRE, 0), is_one(PARTLY_ON_THE_FIRE, 3), is_one(FIRE, 3)) == (True, False, True)
