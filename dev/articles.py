"""Any number of made-up articles, each on a story of its own. They look like news to a scorer, not to a reader."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from random import Random
from typing import Any

from dev.vocabulary import VOCABULARIES, Vocabulary

START = datetime(2025, 3, 12, tzinfo=UTC)


def make_articles(
    count: int,
    *,
    seed: int = 0,
    language: str = "ko",
    start: datetime = START,
    step: timedelta = timedelta(seconds=1),
    sentences: int = 12,
) -> Iterator[dict[str, Any]]:
    """Published `step` apart. Other seeds give other articles and ids; a higher count only adds to the end."""
    for number in range(count):
        yield make_article(number, seed=seed, language=language, published=start + number * step, sentences=sentences)


def make_article(
    number: int, *, seed: int = 0, language: str = "ko", published: datetime = START, sentences: int = 12
) -> dict[str, Any]:
    article_id = f"{language}-{seed}-{number}"
    random = Random(article_id)
    vocabulary = VOCABULARIES[language]
    names = [_invent(random, vocabulary) for _ in range(16)]
    nouns = random.sample(vocabulary.nouns, 12)
    headline = [names[0], *nouns[:2], names[1], *nouns[2:5], names[2]]
    lines = [_sentence(random, vocabulary, headline)]
    lines += [_sentence(random, vocabulary, random.sample(names + nouns, 11)) for _ in range(sentences - 1)]
    return {
        "id": article_id,
        "title": " ".join(headline),
        "body": "\n".join(lines),
        "url": f"https://news.example/{article_id}",
        "source": random.choice(vocabulary.outlets),
        "published_at": published.isoformat(),
    }


def copy_of(article: Mapping[str, Any], number: int = 1) -> dict[str, Any]:
    """The same text as another outlet would carry it."""
    article_id = f"{article['id']}-copy-{number}"
    return {**article, "id": article_id, "url": f"https://copies.example/{article_id}", "source": f"outlet {number}"}


def abridged(article: Mapping[str, Any], number: int = 1, *, share: float = 0.7) -> dict[str, Any]:
    """A copy that is not exact: the title loses a word, and the body keeps its two ends and a share of the rest."""
    random = Random(f"{article['id']}-{number}")
    words = article["title"].split()
    del words[random.randrange(len(words))]
    opening, *rest, ending = article["body"].split("\n")
    chosen = sorted(random.sample(range(len(rest)), round(len(rest) * share)))
    body = "\n".join([opening, *(rest[index] for index in chosen), ending])
    return copy_of(article, number) | {"title": " ".join(words), "body": body}


def rewritten(article: Mapping[str, Any], number: int = 1) -> dict[str, Any]:
    """Not a copy, but close: most of the words of the title and of each sentence, in another order."""
    random = Random(f"{article['id']}-{number}")

    def reworded(line: str) -> str:
        words = line.rstrip(".").split()
        return " ".join(random.sample(words, round(len(words) * 0.8)))

    body = "\n".join(f"{reworded(line)}." for line in article["body"].split("\n"))
    return copy_of(article, number) | {"title": reworded(article["title"]), "body": body}


def _invent(random: Random, vocabulary: Vocabulary) -> str:
    return "".join(random.choices(vocabulary.syllables, k=random.randint(3, 4))).capitalize()


def _sentence(random: Random, vocabulary: Vocabulary, words: list[str]) -> str:
    *opening, last = words
    if random.random() < 0.4:
        figure = f"{random.randint(2, 9999)}{random.choice(vocabulary.units)}"
        opening.insert(random.randrange(1, len(opening)), figure)
    text = "".join(word + random.choice(vocabulary.links) for word in opening) + last
    return text[0].upper() + text[1:] + random.choice(vocabulary.endings)
