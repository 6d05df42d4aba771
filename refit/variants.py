"""Pairs made from a stream's articles, for what its labels seldom show: fragments, edits, damage and an empty index."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from newsfold.article import Article
from newsfold.evaluation.examples import Examples, Relation, make_examples, times_of
from newsfold.evaluation.labels import Stream
from newsfold.scorers.terms.fingerprints import Fingerprinter
from newsfold.text.clean import Text, clean
from newsfold.text.counts import TermCounts
from newsfold.text.language import LEAD
from newsfold.text.words import Analyzer
from refit.corpus import ANALYZERS
from refit.outcomes import made_up_pairs

_ARTICLES = 90
_LABELLED_PAIRS = 500
_WEIGHT, _OUTCOME_WEIGHT = 0.25, 1.0
_STRANGERS = 4
_UPDATES = 0.5
_WORD = re.compile(r"[一-鿿]{2}|[^\W一-鿿]{2,}")
_FIGURE = re.compile(r"(?<![\d.,])\d+(?![\d.,])")


class _Variant(NamedTuple):
    new: Text
    earlier: Text
    relation: Relation
    seconds_apart: int = 0


def variant_examples(stream: Stream, fingerprinter: Fingerprinter) -> Examples:
    chance = random.Random(0)
    variants = [*_from_pairs(stream, fingerprinter, chance), *_from_articles(stream, fingerprinter, chance)]
    variants += [*_strangers(stream, chance), *_stock_phrases(stream, chance)]
    return _examples(variants, fingerprinter, _WEIGHT)


def outcome_examples(fingerprinter: Fingerprinter) -> Examples:
    """The made-up short items, each without dates and then some hours apart."""
    variants = [_Variant(*pair, apart) for pair in made_up_pairs() for apart in (0, 4 * 3600)]
    return _examples(variants, fingerprinter, _OUTCOME_WEIGHT)


def _examples(variants: Sequence[_Variant], fingerprinter: Fingerprinter, weight: float) -> Examples:
    nothing_counted = TermCounts()
    packed = [made.packed for each in variants for made in fingerprinter([each.earlier, each.new], nothing_counted)]
    times = np.array([time for each in variants for time in (0, each.seconds_apart)], np.int64)
    return make_examples(packed, times, {(2 * n + 1, 2 * n): each.relation for n, each in enumerate(variants)}, weight)


def _from_pairs(stream: Stream, fingerprinter: Fingerprinter, chance: random.Random) -> Iterator[_Variant]:
    """Labelled pairs with parts left out, and same reports with a fact changed."""
    pairs = [(label.article, *earlier) for label in stream.labels for earlier in label.earlier.items()]
    times = times_of(stream.articles)
    for place, earlier_place, letter in chance.sample(pairs, min(len(pairs), _LABELLED_PAIRS)):
        new, earlier = _text(stream, place), _text(stream, earlier_place)
        if not (_is_report(new) and _is_report(earlier)):
            continue
        apart = chance.choice([0, int(times[place] - times[earlier_place])])
        short, earlier_short = _cut(new, chance.uniform(1.5, 2.5)), _cut(earlier, 2.5)
        yield _Variant(short, earlier_short, letter, apart)
        yield _Variant(_headline(new), _headline(earlier), letter, apart)
        yield chance.choice(
            [
                _Variant(replace(new, title=""), replace(earlier, title=""), letter, apart),
                _Variant(_headline(new), earlier, letter, apart),
                _Variant(_cut(new, 0.8), _cut(earlier, 0.8), letter, apart),
            ]
        )
        if letter in ("S", "R") and chance.random() < _UPDATES:  # a wire's update: a new top on the old text
            update = replace(new, body=f"{_cut(new, 0.6).body}. {earlier_short.body}")
            yield _Variant(update, earlier_short, letter, apart)
        if letter == "S":
            other = _text(stream, chance.randrange(len(stream.articles)))
            for edited, relation in _edited(short, earlier, other, fingerprinter.analyzers[new.language], chance):
                yield _Variant(edited, earlier_short, relation, apart)


def _from_articles(stream: Stream, fingerprinter: Fingerprinter, chance: random.Random) -> Iterator[_Variant]:
    places = chance.sample(range(len(stream.articles)), min(len(stream.articles), _ARTICLES))
    reports = [text for place in places if _is_report(text := _text(stream, place))]
    for whole, other, third in zip(reports, reports[1:], reports[2:], strict=False):
        text = chance.choice([whole, _cut(whole, 2.5)])
        flash = chance.choice([_headline(text), _cut(text, 0.3)])
        footer = " " + third.body[-LEAD[third.language] :]
        caption, other_caption = (replace(each, body=_cut(each, 0.4).body + footer) for each in (text, other))
        made: list[tuple[Text, Text, Relation]] = [
            (_cut(text, chance.uniform(0.4, 1.2)), text, "C"),
            (flash, text, "C"),
            (replace(text, title=""), text, "C"),
            (text, replace(text, title=""), "C"),
            (replace(text, body=text.body + footer), text, "C"),
            (_garbled(text), text, "C"),
            (text, flash, "R"),
            (caption, other_caption, "D"),
            (replace(text, body=footer), replace(other, body=footer), "D"),
        ]
        edits = _edited(text, text, other, fingerprinter.analyzers[text.language], chance)
        made += [(edited, text, relation) for edited, relation in edits]
        edits = _edited(_headline(text), text, other, fingerprinter.analyzers[text.language], chance)
        made += [(edited, _headline(text), relation) for edited, relation in edits]
        apart = chance.choice([0, 0, 3600, 20_000])
        source = chance.choice([text.source, "", ""])
        yield from (_Variant(replace(new, source=source), earlier, relation, apart) for new, earlier, relation in made)


def _strangers(stream: Stream, chance: random.Random) -> Iterator[_Variant]:
    """Headlines that share a word by chance: the later one is labelled as the first on its story."""
    first_on_story = {label.article for label in stream.labels if label.truth == "new"}
    latest: dict[str, int] = {}
    for place, article in enumerate(stream.articles):
        words = _WORD.findall(article.title.lower())
        if place in first_on_story:
            others = sorted({latest[word] for word in words if word in latest})
            for other in chance.sample(others, min(len(others), _STRANGERS)):
                new, earlier = (_headline(_text(stream, each)) for each in (place, other))
                yield _Variant(new, earlier, "D", chance.choice([0, 3600]))
        latest |= dict.fromkeys(words, place)


def _stock_phrases(stream: Stream, chance: random.Random) -> Iterator[_Variant]:
    """Two unrelated headlines, to both of which is added one phrase that has at most one noun."""
    for _ in range(4 * _ARTICLES):
        new, earlier, third = (_text(stream, place) for place in chance.sample(range(len(stream.articles)), 3))
        words = _WORD.findall(chance.choice(third.news.sentences or [""]))[-chance.randint(2, 4) :]
        phrase = ("" if third.language == "zh" else " ").join(words)
        tags = [tag for _, tag in ANALYZERS[third.language].words(phrase)]
        if not phrase or "name" in tags or tags.count("noun") > 1 + (third.language == "en"):
            continue
        form = chance.choice(["{0}, {1}", "{0}, {1}?", "{1}: {0}"])
        new, earlier = (
            replace(each, body="", title=form.format(each.news.headline.text, phrase)) for each in (new, earlier)
        )
        yield _Variant(new, earlier, "D", chance.choice([0, 3600]))


def _edited(
    text: Text, earlier: Text, other: Text, analyzer: Analyzer, chance: random.Random
) -> Iterator[tuple[Text, Relation]]:
    """The text with another figure in its headline, and with the names of another article."""
    figures = [each for each in _FIGURE.findall(text.title) if each in _FIGURE.findall(earlier.title)]
    if figures:
        figure = chance.choice(figures)
        yield _replaced(text, [(rf"(?<![\d.,]){figure}(?!\d)", str(int(figure[:9]) + chance.randint(1, 9)))]), "R"
    names = [name for name in _names(text, analyzer) if name.lower() in earlier.title.lower()]
    others = [name for name in _names(other, analyzer) if name.lower() not in earlier.body.lower()]
    if names and len(others) >= len(names):
        yield _replaced(text, list(zip(map(re.escape, names), others, strict=False))), "D"


def _names(text: Text, analyzer: Analyzer) -> list[str]:
    words = analyzer.words(text.body[: LEAD[text.language]])
    return list({word: None for word, tag in words if tag == "name" and len(word) > 1 and word.isalpha()})


def _replaced(text: Text, changes: Sequence[tuple[str, str]]) -> Text:
    title, body = text.title, text.body
    for old, new in changes:
        title, body = (re.sub(old, new, part, flags=re.IGNORECASE) for part in (title, body))
    return replace(text, title=title, body=body)


def _text(stream: Stream, place: int) -> Text:
    text = clean(stream.articles[place])
    return replace(text, body=" ".join(text.news.sentences), lines="")


def _is_report(text: Text) -> bool:
    return bool(text.title) and len(text.body) > 2 * LEAD[text.language]


def _cut(text: Text, leads: float) -> Text:
    return replace(text, body=text.body[: int(leads * LEAD[text.language])])


def _garbled(text: Text) -> Text:
    """As a crawler reads it with the wrong character set, which loses some syllables for good."""
    title, body = (part.encode().decode("cp1252", "replace") for part in (text.title, text.body))
    return clean(Article(id="", title=title, body=body))


def _headline(text: Text) -> Text:
    return replace(text, body="")
