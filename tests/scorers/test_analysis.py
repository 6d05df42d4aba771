"""A fingerprint is the same, whoever analysed its text and with whatever counts."""

import pytest

from dev.articles import make_articles
from newsfold.intake.reader import ArticleReader
from newsfold.scorers.factory import fingerprinter_of
from newsfold.settings import Settings
from newsfold.text.clean import clean
from newsfold.text.counts import TermCounts

ADVICE = "Our readers also enjoyed the gardening column of the weekend."


def plain(fingerprints):
    return [(each.buckets.tolist(), each.packed, each.terms.tolist(), each.flaw) for each in fingerprints]


@pytest.mark.parametrize("guess_knows_more", [False, True])
def test_a_wrong_guess_of_the_recurring_sentences_is_put_right(guess_knows_more):
    fingerprinter, reader = fingerprinter_of(Settings()), ArticleReader(Settings())
    articles = make_articles(120, language="en")
    texts = [clean(reader.read(each | {"body": f"{each['body']} {ADVICE}"})) for each in articles]
    earlier, texts = texts[:40], texts[40:]
    empty, filled = TermCounts(), TermCounts()
    filled.add([each.terms for each in fingerprinter(earlier, empty)])
    guessed, true = (filled, empty) if guess_knows_more else (empty, filled)

    asked = []
    analyses = fingerprinter.analyse(texts, guessed.trial())
    completed = fingerprinter.complete(analyses, lambda number: asked.append(number) or texts[number], true)
    assert plain(completed) == plain(fingerprinter(texts, true)) != plain(fingerprinter(texts, guessed))
    assert 0 < len(asked) < len(texts)
