"""Finds the live articles that carry a given one, such as a press release. It changes nothing."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from time import time
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from newsfold.article import Article, Origin
from newsfold.engine.batch import Engine
from newsfold.engine.run import arrive
from newsfold.errors import NewsfoldError
from newsfold.events import Verdict
from newsfold.index.buckets import refs_in_buckets
from newsfold.index.entry import Entry, add_fingerprints
from newsfold.index.inspect import read_head
from newsfold.index.records import StoredArticle, Trace
from newsfold.index.results import trace_of
from newsfold.index.view import View
from newsfold.match.refs import Ref
from newsfold.match.scorer import Pairs, Score, Scorer
from newsfold.match.stories import MOST_ENROLLED

_LEAST_COPIED = 0.3
"""An article on the same story carries the given one if this much of either text stands in the other."""
_LEAST_SHARED = 0.1
"""A duplicate of such an article needs only this much. With less, it repeats some other part of that article."""


class Carrier(Struct, kw_only=True):
    """An article that reprints the given one, or tells the same report in its own words."""

    event_id: str
    id: str
    title: str
    url: str | None
    source: str | None
    """Its outlet: the source or, without one, the URL's host."""
    published_at: datetime | None
    verdict: Verdict
    cluster_id: str
    story_id: str
    share: float | None
    """How much of its text is taken from the given article. None if the index no longer has its text."""


class Lookup(Struct):
    matches: list[Carrier]
    """Oldest first."""
    unlisted: int = 0
    """How many more there are, in clusters that are too large to list whole."""


class _Found(NamedTuple):
    article: StoredArticle
    trace: Trace
    """Where it stands now."""
    verdict: Verdict
    text_ref: Ref
    """The first article with its text. An exact copy has no fingerprint of its own."""


class _Likeness(NamedTuple):
    share: float
    carries: bool


def look_up(engine: Engine, article: Article) -> Lookup:
    """Searches all that is in the index under the article's key, whatever the article's date."""
    index, scorer = engine.index, engine.scorer
    if (head := read_head(index.store)) is None:
        raise NewsfoldError("there is no index under this --name in this Redis")
    head.require_open(index.shape)
    index.sync_counts(head)
    view = View(index.store, head, index.sources)
    entry = Entry(arrive(article, Origin(), "lookup", 0, time()), engine.settings.key)
    add_fingerprints([entry], scorer, index.counts)
    assert entry.fingerprint
    given = entry.fingerprint.packed

    # The buckets hold only a few articles of a flood. Those lead to the stories, which know all their articles.
    view.read(texts=filter(None, [entry.digest]))
    same_text = [known.trace for known in view.texts.values() if known]
    near = _read(view, refs_in_buckets(index.store, head.slices, entry))
    likeness = _compare(scorer, given, near)
    leads = [each.trace for each in near if each.article.card.withdrawn or _carries(each, likeness)]
    found = _read(view, _articles_around(view, leads + same_text) | {trace.article.ref for trace in leads})
    likeness |= _compare(scorer, given, [each for each in found if each.text_ref not in likeness])
    likeness |= {trace.article.ref: _Likeness(1.0, carries=True) for trace in same_text}

    live = _live(view, [each for each in found if each.article.key == entry.key])
    clusters = {each.trace.kept for each in live if _carries(each, likeness)}
    members = [(each, likeness.get(each.text_ref)) for each in live if each.trace.kept in clusters]
    matches = [_carrier(each, own) for each, own in members if not own or own.carries or own.share >= _LEAST_SHARED]
    sizes = [cluster.size for kept in clusters if (cluster := view.cluster(kept.ref))]
    return Lookup(matches, sum(max(size - MOST_ENROLLED, 0) for size in sizes))


def _read(view: View, refs: Iterable[Ref]) -> list[_Found]:
    view.read(articles=(listed := list(set(refs))))
    articles = list(filter(None, map(view.articles.get, listed)))
    view.read(verdicts=[each.card.event_id for each in articles])
    judged = [(each, stored) for each in articles if (stored := view.verdicts[each.card.event_id])]
    traces = [trace_of(each.card.event_id, each.card.id, stored) for each, stored in judged]
    view.read_stories_of(traces)
    found = []
    for (article, stored), trace in zip(judged, map(view.current, traces), strict=True):
        original = stored.compared if stored.reason == "exact_copy" else None
        verdict = "duplicate" if trace.duplicate_of else stored.verdict
        found.append(_Found(article, trace, verdict, original.ref if original else article.card.ref))
    return found


def _articles_around(view: View, traces: Sequence[Trace]) -> set[Ref]:
    """Those in the stories and the clusters of these."""
    view.read_around(traces)
    current = list(map(view.current, traces))
    stories = filter(None, map(view.stories.get, {trace.story_id for trace in current}))
    clusters = list(filter(None, map(view.cluster, {trace.kept.ref for trace in current})))
    enrolled = {ref for story in stories for refs in story.roster.values() for ref in refs}
    return enrolled | {ref for each in clusters for member in each.members for ref in (member.ref, member.text_ref)}


def _compare(scorer: Scorer, given: bytes, found: Sequence[_Found]) -> dict[Ref, _Likeness]:
    """Each text is scored both ways, and by itself: as if it came after the given one, and before it."""
    texts = {each.text_ref: each.article.fingerprint for each in found if each.article.fingerprint}
    if not (count := len(texts)):
        return {}
    packed, new = [*texts.values(), *[given] * count], np.arange(2 * count)
    scores = scorer.score(Pairs(packed, np.zeros(2 * count, np.int64), new, np.roll(new, count)))
    policy = scorer.policy

    def likeness(text: bytes, after: Score, before: Score) -> _Likeness:
        share, is_on_story = scorer.taken(text, given), max(after.story, before.story) >= policy.related
        carries = after.match >= policy.duplicate or (
            is_on_story and (share >= _LEAST_COPIED or scorer.taken(given, text) >= _LEAST_COPIED)
        )
        return _Likeness(round(share, 2), carries)

    return dict(zip(texts, map(likeness, texts.values(), scores[:count], scores[count:]), strict=True))


def _carries(found: _Found, likeness: Mapping[Ref, _Likeness]) -> bool:
    return found.text_ref in likeness and likeness[found.text_ref].carries


def _live(view: View, found: Sequence[_Found]) -> list[_Found]:
    """Those that their pages still show, oldest first."""
    view.read(pages=[each.article.page for each in found])
    view.read_around([each.trace for each in found])

    def is_live(article: StoredArticle) -> bool:
        page = view.page(article.page)
        version = page.version_of(article.card.event_id)
        return not article.card.withdrawn and (version is None or version.is_held or version is page.versions[-1])

    live = (each for each in found if is_live(each.article))
    return sorted(live, key=lambda each: (each.article.time, each.article.sequence))


def _carrier(found: _Found, likeness: _Likeness | None) -> Carrier:
    card = found.article.card
    return Carrier(
        event_id=card.event_id.hex(),
        id=card.id,
        title=card.title,
        url=card.url,
        source=card.outlet_name or None,
        published_at=card.published_at,
        verdict=found.verdict,
        cluster_id=found.trace.kept.event_id.hex(),
        story_id=found.trace.story_id.hex(),
        share=likeness.share if likeness else None,
    )
