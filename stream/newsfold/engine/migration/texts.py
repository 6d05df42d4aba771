"""Format 1 knew a text only by a digest, and knew no pages. This fills that in as the articles are sent again."""

from collections.abc import Sequence

from newsfold.index.entry import Entry
from newsfold.index.keys import digest
from newsfold.index.view import View
from newsfold.intake.urls import canonical_url


def adopt_converted_texts(entries: Sequence[Entry], view: View) -> None:
    """Let the entries meet their converted texts, so that judging needs no case for a converted index."""
    head = view.head
    if head.converted_until is None or min(head.generations, default=0) > head.converted_until:
        return
    digests = [(entry, _digests(entry)) for entry in entries if not entry.article.deleted]
    view.read(texts=[each for _, own in digests for each in own])
    for entry, own in digests:
        entry.digest = next((each for each in own if view.texts[each]), entry.digest)
        known, page = view.texts[entry.digest] if entry.digest else None, view.pages[entry.page]
        for version in page.versions if known and page else ():
            is_in_its_cluster = known and version.trace and version.trace.kept.event_id == known.trace.kept.event_id
            if is_in_its_cluster and version.lacks_body and not version.replaced_by:
                version.outlines = entry.outlines


def _digests(entry: Entry) -> list[bytes]:
    """Format 1 knew an article that lacks a title or a body by its text together with its id or its URL."""
    if entry.digest:
        return [entry.digest]
    article = entry.article
    names = [] if article.id_derived else [f"id {article.id}"]
    if article.url:
        names.append(f"url {canonical_url(article.url)}")
    return [digest(entry.key, name, article.title, article.body) for name in names]
