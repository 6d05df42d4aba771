"""An editor's merges, moves, folds and pins: whether each can be done, and what it does to a draft."""

from newsfold.corrections import Action, Answer, Correction
from newsfold.index import regroup
from newsfold.index.groups import Groups
from newsfold.index.records import Trace
from newsfold.index.view import View
from newsfold.match.stories import Story


class _Refused(Exception):
    """Its text is for the editor."""


def plan_regrouping(view: View, correction: Correction, event_id: str) -> Answer:
    """The articles and stories that the correction means today. This only reads. `event_id` is the correction's."""
    name, story_name, into = correction.id or "", correction.story_id or "", correction.into
    try:
        match correction.action:
            case "merge":
                return _plan_merge(view, story_name, into or "")
            case "move":
                return _plan_move(view, name, into, event_id)
            case "fold":
                return _plan_fold(view, name, into or "")
            case _:
                return _plan_pin(view, name) if name else _plan_unpin(view, story_name)
    except _Refused as refusal:
        return Answer("refused", str(refusal))


def carry_out(groups: Groups, action: Action, planned: Answer) -> bool:
    """False if that changed nothing. A rebuild calls this too, and may find that an article has left the index."""
    view = groups.view
    story_id, into = bytes.fromhex(planned.story_id or ""), bytes.fromhex(planned.into or "")
    article = find_article(view, planned.id) if planned.id else None
    if planned.id and article is None:
        return False
    match action:
        case "merge":
            return regroup.merge(groups, story_id, into)
        case "move" if article:
            return regroup.move(groups, article, into if view.read_story(into) else None, into)
        case "fold" if article and (host := find_article(view, into.hex())):
            return regroup.fold(groups, article, host)
        case "pin":
            return regroup.pin(groups, story_id, article)
    return False


def unchanged(action: Action, planned: Answer) -> Answer:
    """The answer to a plan that turned out to change nothing."""
    details = {
        "merge": "The two stories are already one.",
        "move": "The article is already in a story of its own.",
        "fold": "The two articles are versions of one page, which readers get only once.",
        "pin": "The article is already pinned." if planned.id else "The story has no pinned article.",
    }
    return Answer("unchanged", details[action], planned.id, planned.story_id)


def find_article(view: View, event_id: str) -> Trace | None:
    """Where the article stands now. One that was revised or released is found in its latest form."""
    own = bytes.fromhex(event_id)
    view.read(verdicts=[own])
    if (stored := view.verdicts[own]) is None:
        return None
    view.read(articles=[stored.ref])
    if (article := view.articles[stored.ref]) is None:
        return None
    view.read(pages=[article.page])
    latest = view.page(article.page).latest_form_of(own)
    if latest is None or latest.trace is None:
        return None
    view.read_around([latest.trace])
    return view.current(latest.trace)


def _plan_merge(view: View, name: str, into_name: str) -> Answer:
    (story_id, story), (into, target) = _story(view, name), _story(view, into_name)
    _require_one_key(story, target)
    return Answer("done", f"The story {story_id} is merged into {into}.", None, story_id, into)


def _plan_move(view: View, name: str, into_name: str | None, correction_id: str) -> Answer:
    """A new story gets the id of the cluster's kept article. If a story has that already, it gets the correction's."""
    article = _article(view, name, needs_cluster=True)
    own, id, (story_id, story) = article.article.event_id.hex(), article.article.id, _story_of(view, article)
    if into_name:
        into, target = _story(view, into_name)
        _require_one_key(story, target)
        if into == story_id:
            return Answer("unchanged", f"{id!r} is already in the story {into}.", own, story_id, into)
    elif _was_moved_out_alone(view, article):
        return Answer("unchanged", f"{id!r} has already started the story {story_id}.", own, story_id, story_id)
    else:
        into = correction_id if view.read_story(article.kept.event_id) else article.kept.event_id.hex()
    return Answer("done", f"{id!r} is moved to the story {into}, with its duplicates.", own, story_id, into)


def _was_moved_out_alone(view: View, article: Trace) -> bool:
    """Its story began with a move of this cluster. Later articles may have joined it since."""
    view.read(corrections=[article.story_id])
    if earlier := view.corrections[article.story_id]:
        moved = find_article(view, earlier.corrected.id or "")
        return moved is not None and moved.kept == article.kept
    kept = view.articles[article.kept.ref]
    return article.story_id == article.kept.event_id and kept is not None and kept.story_id != article.story_id


def _plan_fold(view: View, name: str, into_name: str) -> Answer:
    """An article that was dropped stands for the one that readers got in its place."""
    article, named = _article(view, name, needs_cluster=True), _article(view, into_name, needs_cluster=True)
    host = _article(view, named.kept.event_id.hex(), needs_cluster=True)
    (story_id, story), (_, target) = _story_of(view, article), _story_of(view, host)
    id, ids = article.article.id, (article.article.event_id.hex(), story_id, host.kept.event_id.hex())
    if article.article == host.kept:
        raise _Refused(f"{id!r} cannot be a repeat of itself, or of one of its own duplicates.")
    if article.kept in (host.kept, named.kept):
        return Answer("unchanged", f"{id!r} is already a duplicate of {host.kept.id!r}.", *ids)
    if article.duplicate_of:
        raise _Refused(f"{id!r} was not delivered: it is a duplicate of {article.kept.id!r}. Fold that one instead.")
    _require_one_key(story, target)
    return Answer("done", f"{id!r} is now a duplicate of {host.kept.id!r}.", *ids)


def _plan_pin(view: View, name: str) -> Answer:
    article = _article(view, name)
    story_id, story = _story_of(view, article)
    if article.article.event_id in story.outdated:
        raise _Refused(f"The page of {article.article.id!r} has changed since, so that text is no longer shown.")
    detail = f"{article.article.id!r} is now the best article of the story {story_id}."
    return Answer("done", detail, article.article.event_id.hex(), story_id)


def _plan_unpin(view: View, name: str) -> Answer:
    story_id, _ = _story(view, name)
    return Answer("done", f"The story {story_id} chooses its own best article again.", None, story_id)


def _article(view: View, event_id: str, *, needs_cluster: bool = False) -> Trace:
    article = find_article(view, event_id)
    if article is None or view.articles[article.article.ref] is None:
        raise _Refused(f"The article with the event id {event_id} is too old to be corrected: it has left the index.")
    if view.card(article.article.ref) is None:
        raise _Refused(f"The page of {article.article.id!r} was withdrawn.")
    if needs_cluster and view.cluster(article.kept.ref) is None:
        raise _Refused(f"{article.article.id!r} is a duplicate of {article.kept.id!r}, which has left the index.")
    return article


def _story(view: View, name: str) -> tuple[str, Story]:
    """By its own id, that of a story that it took in, or the event id of one of its articles."""
    if story := view.read_story(bytes.fromhex(name)):
        return view.story_now(bytes.fromhex(name)).hex(), story
    if article := find_article(view, name):
        return _story_of(view, article)
    raise _Refused(f"No story in the index has the id {name}. It may be too old to be corrected.")


def _story_of(view: View, article: Trace) -> tuple[str, Story]:
    if (story := view.story(article.story_id, article.kept.ref)) is None:
        raise _Refused(f"The story of {article.article.id!r} is too old to be corrected: it has left the index.")
    return article.story_id.hex(), story


def _require_one_key(story: Story, other: Story) -> None:
    """Readers of one key would lose an article to a story that they do not follow."""
    if story.key != other.key:
        raise _Refused(f"The two have different keys, {story.key!r} and {other.key!r}, and so are kept apart.")
