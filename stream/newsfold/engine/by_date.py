"""Chooses the order in which `--keep earliest` judges a file's rows. Pure."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from newsfold.article import Arrival, Article
from newsfold.index.timeline import believable_date
from newsfold.intake.urls import canonical_url


class _Turn(NamedTuple):
    """When a row is judged. The row with the lower turn goes first."""

    published: int = 0
    edited: float = 0


def order_by_date(arrivals: Sequence[Arrival], now: float) -> list[int]:
    """Returns the indexes of the rows, with the earliest article first. Rows of one date stay in the input's order.

    A withdrawal or an undated row has no date that says which versions of its page came before it. So it stays after
    the rows of its page that are above it in the input, and before those that are below it.
    """
    dates = [believable_date(arrival, now) for arrival in arrivals]
    nearest_date = next(filter(None, dates), 0)
    latest: dict[str, _Turn] = {}
    not_before: dict[str, _Turn] = {}
    turns = []
    for arrival, date in zip(arrivals, dates, strict=True):
        article, nearest_date = arrival.article, date or nearest_date
        is_fixed = article.deleted or date is None
        names = list(_page_names(article))
        own = _Turn(nearest_date, article.updated_at.timestamp() if article.updated_at else 0)
        turn = max([own, *((latest if is_fixed else not_before).get(name, own) for name in names)])
        for name in names:
            latest[name] = max(turn, latest.get(name, turn))
            if is_fixed:
                not_before[name] = turn
        turns.append(turn)
    return sorted(range(len(arrivals)), key=turns.__getitem__)


def _page_names(article: Article) -> Iterator[str]:
    """Everything by which a withdrawal may name the row's page. Taking two pages for one only keeps them in order."""
    yield f"id {article.id}"
    if article.url:
        yield f"url {canonical_url(article.url.partition('#')[0])}"
