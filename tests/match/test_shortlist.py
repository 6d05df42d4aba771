"""Which of a story's clusters is shown."""

from newsfold.match.cards import Card, Sources
from newsfold.match.shortlist import LENGTH, StoryCluster, ranked, shortened

THEME = {1: 900, 2: 800, 3: 700, 4: 100}
ON_THEME, OFF_THEME = (1, 2, 3), (3, 4, 5)


def cluster(name, hour, outlets, terms=ON_THEME, is_whole=True):
    card = Card(0, name.encode(), name, is_whole=is_whole)
    return StoryCluster(card.event_id, (int(hour * 3600), int(hour * 100)), outlets, card, None, outlets, terms)


def best(*clusters):
    return ranked(clusters, THEME, Sources())[0].best.id


def test_a_result_replaces_a_forecast_but_a_remark_on_it_does_not():
    forecast, result = cluster("forecast", 0, 20), cluster("result", 2, 10)
    assert best(forecast, cluster("result", 2, 9)) == "forecast"
    assert best(forecast, result) == "result"
    assert best(forecast, result, cluster("remark", 3, 20, OFF_THEME)) == "result"


def test_a_widely_carried_flash_replaces_an_earlier_report_until_a_whole_text_follows():
    forecast, flash = cluster("forecast", 0, 4), cluster("flash", 2, 8, is_whole=False)
    assert best(forecast, *(cluster(f"photo {n}", 1 + n / 10, 2, is_whole=False) for n in range(5))) == "forecast"
    assert best(forecast, flash) == "flash"
    assert best(forecast, flash, cluster("result", 3, 1)) == "result"


def test_outlets_that_each_write_their_own_report_count_together():
    forecast, results = cluster("forecast", 0, 3), [cluster(f"result {n}", 2 + n / 10, 1) for n in range(3)]
    assert best(forecast, *results[:2]) == "forecast"
    assert best(forecast, *results) == "result 0"


def test_of_two_equal_clusters_the_earlier_is_shown_until_it_is_half_a_day_older():
    assert best(cluster("early", 0, 1), cluster("late", 11, 1)) == "early"
    assert best(cluster("early", 0, 1), cluster("late", 12, 1)) == "late"


def test_many_small_follow_ups_do_not_push_the_main_report_off_the_list():
    clusters = [cluster("main", 0, 30)]
    for number in range(100):
        clusters = shortened([*clusters, cluster(f"follow-up {number}", 1 + number / 10, 1)], THEME, Sources())
    assert len(clusters) <= LENGTH
    assert best(*clusters) == "main"
