"""Changes which story or cluster articles are in: merges, and an editor's moves, folds and pins.

Each function gives False if it changed nothing. Judging and restoring call the same ones.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from newsfold.index.groups import Groups, page_key
from newsfold.index.records import Link, StoredArticle, Trace
from newsfold.index.showing import live_articles, refill, showable
from newsfold.index.versions import Version
from newsfold.index.view import View
from newsfold.match.clusters import Cluster
from newsfold.match.stories import Story


class _Named(NamedTuple):
    id: bytes
    story: Story


def merge(groups: Groups, story_id: bytes, into: bytes) -> bool:
    """One story takes in another. A story that the index has forgotten counts as an empty one."""
    view = groups.view
    view.read(stories=[story_id, into])
    story_id, into = view.story_now(story_id), view.story_now(into)
    story, target = view.read_story(story_id), view.read_story(into)
    if story_id == into or not (known := story or target):
        return False
    story, target = story or _empty(known), target or _empty(known)
    groups.store_theme(story)
    groups.store_theme(target)
    target.absorb(story, view.sources)
    groups.save_story(into, target)
    groups.save_story(story_id, replace(_empty(story), version=story.version, merged_into=into, began=0))
    return True


def move(groups: Groups, trace: Trace, into: bytes | None, new_story_id: bytes) -> bool:
    """An article's cluster goes to another story or, with no `into`, starts the story `new_story_id`.

    The clusters of its kept article's other versions go with it.
    """
    view = groups.view
    trace, story, cluster = groups.locate(trace)
    if story is None or cluster is None:
        return False
    view.read(stories=[into or new_story_id])
    target_id, clusters = view.story_now(into or new_story_id), _clusters_of_page(groups, trace)
    if len(clusters) >= story.cluster_count:  # that is the whole story
        return into is not None and merge(groups, trace.story_id, into)
    if target_id == trace.story_id:
        return False
    target = (view.read_story(target_id) if into else None) or _empty(story, cluster)
    _transfer(groups, clusters, _Named(trace.story_id, story), _Named(target_id, target))
    for each in (story, target):
        each.apart.append(trace.kept.event_id)
    return True


def fold(groups: Groups, trace: Trace, into: Trace) -> bool:
    """A delivered article and its duplicates become duplicates of the kept article of `into`."""
    view = groups.view
    trace, story, cluster = groups.locate(trace)
    into, target, host = groups.locate(into)
    if not (story and cluster and target and host) or trace.duplicate_of:
        return False
    clusters = _clusters_of_page(groups, trace)
    if any(each is host for each in clusters):
        return False
    if story is not target and len(clusters) >= story.cluster_count:
        merge(groups, trace.story_id, into.story_id)
    elif story is not target:
        _transfer(groups, clusters, _Named(trace.story_id, story), _Named(into.story_id, target))
    for each in clusters:
        _dissolve(groups, each, host, into, target)
    _mark_as_dropped(groups, trace, into)
    groups.save_cluster(host)
    target.update(host, view.sources, showable(target, into.kept.event_id, host, view))
    groups.save_story(into.story_id, target)
    return True


def pin(groups: Groups, story_id: bytes, trace: Trace | None) -> bool:
    """The article becomes the story's best. With no article, the story chooses for itself again."""
    view = groups.view
    story, card = view.read_story(story_id), view.read_card(trace.article.ref) if trace else None
    if story is None or (trace and card is None) or story.pinned == card:
        return False
    story.pinned = card
    groups.save_story(view.story_now(story_id), story)
    return True


def _empty(like: Story, cluster: Cluster | None = None) -> Story:
    if cluster:
        return Story(like.key, cluster.first_seen, cluster.last_seen, 0, began=cluster.founded[1])
    return Story(like.key, like.first_seen, like.last_seen, 0, began=like.began)


def _clusters_of_page(groups: Groups, trace: Trace) -> list[Cluster]:
    """The article's cluster, and those that other versions of its kept article lead in the same story."""
    view = groups.view
    pages = _pages_of(live_articles([trace.kept.ref], view), view)
    versions = [groups.locate(each.trace)[0] for page in pages for each in page if each.trace]
    refs = {each.kept.ref for each in versions if each.story_id == trace.story_id and not each.duplicate_of}
    return [cluster for ref in sorted(refs | {trace.kept.ref}) if (cluster := view.cluster(ref)) and cluster.size]


def _pages_of(articles: Sequence[StoredArticle], view: View) -> list[list[Version]]:
    """For each page of these articles, its versions that are not withdrawn."""
    view.read(pages=[article.page for article in articles])
    pages = {}
    for article in articles:
        page = view.page(article.page)
        if (own := page.version_of(article.card.event_id)) and (versions := page.live_versions(own.item)):
            pages[page_key(versions)] = versions
    return list(pages.values())


def _transfer(groups: Groups, clusters: Sequence[Cluster], old: _Named, new: _Named) -> None:
    """Take clusters out of one story and put them in another."""
    view = groups.view
    enrolled = [ref for each in clusters for ref in old.story.roster.get(each.kept.event_id, ())]
    articles = live_articles([*enrolled, *(member.ref for each in clusters for member in each.members)], view)
    pages = [(versions, groups.stories_of(versions)) for versions in _pages_of(articles, view)]

    groups.store_theme(new.story)
    groups.save_story(*old)
    groups.save_story(*new)
    for cluster in clusters:
        theme = {} if cluster.is_replaced else groups.theme_at(cluster.kept.ref).weights
        old.story.give(cluster, theme, new.story)
        _redirect(groups, cluster, Link.to(cluster.kept), new.id)
    for versions, counted_by in pages:
        _recount(groups, versions, counted_by, (old, new))

    for article in articles:
        new.story.note_outlet(article.card, article.time)
        if article.card.event_id in old.story.outdated:
            new.story.outdate(article.card.event_id)
        elif article.card.ref in enrolled:
            new.story.note_time(article.card, (article.time, article.sequence))
    for cluster in clusters:
        new.story.update(cluster, view.sources, showable(new.story, cluster.kept.event_id, cluster, view))
    refill(old.story, view)


def _recount(groups: Groups, versions: list[Version], counted_by: Collection[bytes], stories: Iterable[_Named]) -> None:
    """Some versions of a page have changed story. `counted_by` has the ids of the stories that they were in."""
    now = groups.stories_of(versions)
    for story_id, story in stories:
        story.shared_pages.pop(page_key(versions), None)
        if step := (story_id in now) - (story_id in counted_by):
            story.count_page(versions[-1].outlet, step)
    groups.note_if_shared(versions)


def _dissolve(groups: Groups, cluster: Cluster, host: Cluster, into: Trace, story: Story) -> None:
    """Give a cluster's articles to the host, which is in the same story."""
    cluster_id = cluster.kept.event_id
    host.absorb(cluster, groups.view.read_card)
    story.roster.setdefault(into.kept.event_id, []).extend(story.roster.pop(cluster_id, ()))
    story.clusters = [each for each in story.clusters if each.cluster_id != cluster_id]
    story.cluster_count -= 1
    if cluster.is_replaced:
        story.outdate(cluster_id)
    cluster.size, cluster.sources = 0, []
    _redirect(groups, cluster, into.kept, into.story_id)


def _redirect(groups: Groups, cluster: Cluster, kept: Link, story_id: bytes) -> None:
    """From now on, a trace that names this cluster leads to that kept article and story."""
    groups.view.head.moves += 1
    groups.view.moved.put(cluster.kept.event_id, Trace.of(kept, None, story_id), groups.generation)
    cluster.story_id = story_id
    groups.save_cluster(cluster)


def _mark_as_dropped(groups: Groups, trace: Trace, into: Trace) -> None:
    """Readers no longer hold the folded article, so a new text of its page is no revision."""
    view = groups.view
    article = view.articles[trace.article.ref]
    if article and (version := view.page(article.page).version_of(trace.article.event_id)):
        version.trace = Trace.of(trace.article, into.kept, into.story_id)
        view.pages.put(article.page, view.page(article.page), groups.generation)
