"""Finding the article that matters among others that are like it."""

import numpy as np

from dev.articles import make_articles
from newsfold.library import dedupe
from newsfold.match.scorer import Pairs
from newsfold.scorers.factory import make_scorer
from newsfold.scorers.terms.buckets import heaviest_terms
from newsfold.settings import Settings
from tests.scorers.learned.reports import ENGLISH, KOREAN
from tests.scorers.reports import fingerprints


def buckets(*articles):
    """Each article is a dict from a term's slot to its weight."""
    first = np.cumsum([0, *map(len, articles)])
    slots, weights = np.array([item for terms in articles for item in terms.items()]).T
    rows = heaviest_terms(first, slots, np.zeros(len(slots), np.uint8), weights)
    return [set(row[row != 0].tolist()) for row in rows]


def test_one_heavy_term_in_common_is_enough_to_meet():
    light = dict.fromkeys(range(100, 400), 20)
    first, second, third = buckets(
        {1: 90} | dict.fromkeys(range(10, 30), 60) | light,
        {1: 70} | dict.fromkeys(range(30, 50), 60),
        dict.fromkeys(range(50, 70), 60) | light,
    )
    assert len(first & second) == 1
    assert not first & third


def test_an_article_has_the_same_buckets_alone_and_beside_others():
    articles = [{7: 40}, {}, {7: 40, 8: 50, 9: 50}]
    together = buckets(*articles)
    assert list(map(len, together)) == [1, 0, 6]
    assert [together[0], together[2]] == [*buckets(articles[0]), *buckets(articles[2])]


def test_a_copy_is_matched_with_its_own_edition_among_many():
    editions = [KOREAN.edited([("6명", f"{toll}명")]) for toll in range(2, 10)]
    copy = editions[2] | {"title": f"[속보] {editions[2]['title']}"}
    *kept, last = dedupe([*editions, copy])
    assert "duplicate" not in [event.verdict for event in kept]
    assert last.duplicate_of == kept[2].id


def test_the_body_score_is_the_same_when_no_other_is_wanted():
    scorer = make_scorer(Settings())
    made = fingerprints(scorer, ENGLISH.whole(), ENGLISH.development, ENGLISH.rewrite)
    pairs = Pairs([each.packed for each in made], np.zeros(3, np.int64), np.array([2, 2]), np.array([0, 1]))
    whole, quick = scorer.score(pairs), scorer.score(pairs._replace(only_body=True))
    assert [(each.body, each.tells_headline) for each in quick] == [(each.body, each.tells_headline) for each in whole]
    assert whole[0].body > whole[1].body > 0


def test_one_body_is_a_copy_though_its_last_sentence_recurred_only_at_first():
    """It is dropped from the first as a footer, and the second's title speaks of it."""
    ending = " Harbour pilots will ballot on overtime next spring."
    others = [each | {"body": each["body"] + ending} for each in make_articles(6, language="en")]
    first = {"title": ENGLISH.title, "body": ENGLISH.body + ending}
    second = first | {"title": f"Pilots ballot after {ENGLISH.new_title}"}
    events = dedupe([{"title": each["title"], "body": each["body"]} for each in (*others, first, second)])
    assert events[-1].rule != "new_sentence"
    assert events[-1].compared.id == events[-2].id
