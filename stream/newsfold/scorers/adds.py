"""Picks the sentences of an article that tell most of what is new."""

from collections.abc import Sequence

from newsfold.text.clean import normal
from newsfold.text.language import language_of
from newsfold.text.noise import SENTENCE, is_caption, is_noise
from newsfold.text.spelling import in_digits, in_simplified

MOST = 3
_LONGEST = 300
_FIRST, _LAST = 20, 4
_LEAST_OF_BEST = 0.3
_SHORTEST = 15  # bytes


def sentences_of(text: str) -> dict[str, str]:
    """The first and last sentences of a title, a line break and a body: as published, and as they are compared."""
    language = language_of(text)
    found: list[str] = []
    end = 0
    for piece in SENTENCE.finditer(text):
        is_unfinished = found and "\n" not in text[end : piece.start()] and _ends_in_initial(found[-1])
        found.append(f"{found.pop()}{text[end : piece.end()]}" if is_unfinished else piece[0])
        end = piece.end()
    spelled = {each.rstrip(): normal(each) for each in found[:_FIRST] + found[_FIRST:][-_LAST:]}
    return {
        published: in_digits(in_simplified(plain) if language == "zh" else plain, language)
        for published, plain in spelled.items()
        if len(published.encode()) >= _SHORTEST and not is_noise(plain, language)
        if len(spelled) < 4 or not is_caption(plain, language)
    }


def most_novel(sentences: Sequence[str], novelty: Sequence[float]) -> list[str]:
    """In their own order. News stands near the top, so a later sentence needs more."""
    worth = [
        (new / (len(each) + 40) ** 0.5 / (1 + n / 8), n)
        for n, (each, new) in enumerate(zip(sentences, novelty, strict=True))
    ]
    best = sorted(worth, reverse=True)[:MOST]
    chosen = sorted(n for new, n in best if new > 0 and new >= _LEAST_OF_BEST * best[0][0])
    return [sentences[n][:_LONGEST] for n in chosen]


def _ends_in_initial(piece: str) -> bool:
    """As in U.S. or Mr., or at an ellipsis: the sentence goes on."""
    last = piece[-5:].rpartition(" ")[2]
    return piece.endswith("..") or (last.isascii() and len(last) <= 4 and last[:1].isupper() and last.endswith("."))
