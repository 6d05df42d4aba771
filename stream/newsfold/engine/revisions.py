"""Says which earlier articles a new text replaces, and which pages a withdrawal takes down. Pure."""

from typing import NamedTuple

from newsfold.engine.matching import Matcher
from newsfold.index.entry import Entry
from newsfold.index.keys import digest
from newsfold.index.pages import Version
from newsfold.index.records import StoredArticle, Trace
from newsfold.index.view import View
from newsfold.match.cards import outlet_of
from newsfold.match.scorer import Score

_UNKNOWN = Score(match=0, story=0, copy=0, title=0, body=0)


class Revised(NamedTuple):
    version: Version
    trace: Trace
    score: Score


def revised_by(entry: Entry, view: View, matcher: Matcher) -> Revised | None:
    """The delivered version that the entry is a new form of. A text that cannot be read replaces none."""
    page = view.pages[entry.page]
    if page is None or entry.fingerprint is None or entry.fingerprint.flaw:
        return None
    changed_back = page.changed_back_from(entry)
    for version in [changed_back] if changed_back else page.revisable(entry.key):
        assert version.trace
        earlier = view.articles[version.trace.article.ref]
        if earlier and earlier.fingerprint:
            score = matcher.score(entry, earlier.card.ref)
            is_alike = _is_alike(entry, earlier, score)
        else:
            score, is_alike = _UNKNOWN, version.starts_like(entry)
        is_edited = entry.edited > version.edited > 0
        if (is_alike or changed_back) and (is_edited or not version.is_summed_up_by(entry)):
            return Revised(version, version.trace, score)
    return None


def named_pages(withdrawal: Entry, view: View) -> list[bytes]:
    """An id also names a page that has a URL. With no source, it must leave no doubt which."""
    article = withdrawal.article
    if article.url:
        return [withdrawal.page]
    source = outlet_of(article.source, None)
    pages = {
        each.page: None
        for each in view.with_id(article.id)
        if each.card.event_id.hex() == article.id
        or (article.is_row and not source and each.lane == withdrawal.arrival.lane)
        or source in (each.card.outlet, outlet_of(each.card.source, None))
    }
    if view.pages[name := digest("event", article.id)]:
        return [name]
    return list({withdrawal.page: None} | (pages if source or len(pages) == 1 else {}))


def _is_alike(entry: Entry, earlier: StoredArticle, score: Score) -> bool:
    """A page's new text is a revision, and no other text altogether. An id and a date tell how much that takes."""
    article = entry.article
    same_id = article.id_derived or article.id == earlier.card.id
    same_date = article.published_at is not None and entry.time == earlier.time
    if not (same_id or same_date):  # a page that lists one notice after another
        return min(score.title, score.body) >= 0.8
    least = 0.15 if same_id and same_date and article.url else 0.3
    return score.body >= least or (score.title >= 2 * least and not (earlier.card.is_whole and entry.is_whole))
