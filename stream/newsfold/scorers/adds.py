"""Picks the sentences of an article that tell most of what is new. They are fit to print under its headline."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from newsfold.article import Article
from newsfold.match.scorer import Quotable
from newsfold.scorers.sentences import quotable_sentences
from newsfold.text.clean import Gist, clean, normal
from newsfold.text.news import squeezed
from newsfold.text.noise import is_caption, is_site_talk, starts_with_credit
from newsfold.text.spelling import in_digits, in_simplified

MOST = 3
_LEAST_OF_BEST = 0.3
_LIKE_THE_HEADLINE = 80
"""In percent."""
_ABOUT_A_PICTURE = re.compile(
    r"""[图圖][为為] | 사진은\  | \((?:pictured|above|below|left|right)\b | file\ photo\b | ^FILE\b
      | 사진\w*\ ?=  # a credit
      | \d일\ .*[서해]\ ?있다\.$  # where someone is standing on a given day
      | [A-Z][a-z]+\.?\ ?\d\d?,\ \d{4}\.$  # a caption ends with its full date, where a report names a weekday
    """,
    re.VERBOSE,
)
_QUOTATION = re.compile('["“「『]')


class Sentence(NamedTuple):
    published: str
    cleaned: str
    compared: str
    """With its numbers in digits, as a fingerprint has them."""


def report_sentences(title: str, body: str) -> list[str]:
    """The sentences at the top and the end of a body that are fit to print under its headline."""
    gist = clean(Article(id="", title=title, body=body)).gist
    return [each.published for each in sentences_of(Quotable(body, gist)) if _is_news(each.cleaned, gist)]


def sentences_of(article: Quotable) -> list[Sentence]:
    published, gist = quotable_sentences(article.body), article.gist
    cleaned = normal("\n ".join([" ".join(each.split()) for each in published]))
    cleaned = in_simplified(cleaned) if gist.language == "zh" else cleaned
    return list(map(Sentence, published, cleaned.split("\n "), in_digits(cleaned, gist.language).split("\n ")))


def most_novel(sentences: Sequence[Sentence], novelty: Sequence[float], gist: Gist) -> list[str]:
    """In their own order. News stands near the top, so a later sentence needs more."""
    worth = {
        n: new / (len(each.published) + 40) ** 0.5 / (1 + n / 8)
        for n, (each, new) in enumerate(zip(sentences, novelty, strict=True))
        if new > 0
    }
    ranked = sorted(worth, key=worth.__getitem__, reverse=True)
    best = list(islice((n for n in ranked if _is_news(sentences[n].cleaned, gist)), MOST))
    return [sentences[n].published for n in sorted(best) if worth[n] >= _LEAST_OF_BEST * worth[best[0]]]


def _is_news(sentence: str, gist: Gist) -> bool:
    """It is in the report, which has no noise, and is no headline, caption, credit, question or sign-off."""
    (bare, _), report = squeezed(sentence), gist.report
    may_sign_off = report.endswith(bare) or not _QUOTATION.search(sentence)
    return bare in report and not (
        ratio(sentence, gist.headline, score_cutoff=_LIKE_THE_HEADLINE)
        or sentence.endswith("?")
        or is_caption(sentence, gist.language)
        or starts_with_credit(sentence)
        or _ABOUT_A_PICTURE.search(sentence)
        or (may_sign_off and is_site_talk(sentence, gist.language))
    )
