"""The one place that says which articles need a fingerprint.

A re-crawl or an exact copy needs none, and that saves most of its cost. But an earlier article of the same batch can
change what an article repeats, and that one has no verdict yet. So wherever there is doubt, it gets a fingerprint.
"""

from collections.abc import Callable, Sequence

from newsfold.engine.repeats import is_issued_again, original_of, repeat_of
from newsfold.index.entry import Entry
from newsfold.index.index import Index
from newsfold.index.view import View


def new_texts(fresh: Sequence[Entry], view: View) -> list[Entry]:
    """The entries that may go into the index: all but the withdrawals and the certain re-crawls."""
    articles: list[Entry] = []
    changed: set[bytes] = set()  # the pages that an earlier entry may have changed
    only_version: dict[bytes, Entry] = {}  # of those, the new pages that have had one text so far
    after_withdrawal = False
    for entry in fresh:
        if entry.article.deleted:
            changed.update(
                [entry.page]
                if entry.article.url
                else [entry.page, *(each.page for each in view.with_id(entry.article.id))]
            )
            only_version.clear()
            after_withdrawal = True
            continue
        if entry.page in changed:
            first = only_version.get(entry.page)
            is_certain = first is not None and _is_sent_again(first, entry)
        else:
            repeat = repeat_of(entry, view)
            is_certain = repeat is not None and not (after_withdrawal and repeat.rests_on_another_page)
        if is_certain:
            continue
        articles.append(entry)
        only_version.pop(entry.page, None)
        if not (entry.page in changed or view.pages[entry.page]):
            only_version[entry.page] = entry
        changed.add(entry.page)
    return articles


def _is_sent_again(first: Entry, entry: Entry) -> bool:
    return (first.raw, first.key, first.item) == (entry.raw, entry.key, entry.item)


def fingerprint_where_needed(
    fresh: Sequence[Entry],
    articles: Sequence[Entry],
    view: View,
    index: Index,
    fingerprint: Callable[[list[Entry]], None],
    now: float,
) -> None:
    """Look up the texts of the articles, and fingerprint all but the certain exact copies."""
    view.read(texts=[entry.digest for entry in articles if entry.digest])
    originals = [known.trace for known in view.texts.values() if known]
    view.read_standing(originals)
    view.read(articles=[trace.kept.ref for trace in originals if view.sources.avoided])

    first_withdrawal = next((entry.batch_ref for entry in fresh if entry.article.deleted), None)
    needed: list[Entry] = []
    pages: set[bytes] = set()
    entered: dict[bytes | None, Entry] = {}
    """For each text, the last article of this batch that is sure to go into the index with it."""
    for entry in articles:
        is_new_page = not (entry.page in pages or view.pages[entry.page])
        pages.add(entry.page)
        if first_withdrawal and first_withdrawal < entry.batch_ref:
            is_copy = False
        elif entry.digest and (twin := entered.get(entry.digest)):
            is_copy = not (view.sources.avoided or is_issued_again(entry, twin.time, index.window, now))
        else:
            is_copy = bool(originals and original_of(entry, view, index.window, now))
        if not (is_copy and is_new_page):  # on a known page, even a copy may be a revision
            needed.append(entry)
            if is_new_page:
                entered[entry.digest] = entry
    fingerprint(needed)

    # A flawed text, such as a paywall, hides none of its copies. Only its fingerprint shows the flaw.
    flawed = {each.digest for each in needed if each.digest and each.fingerprint and each.fingerprint.flaw}
    fingerprint([entry for entry in articles if entry.digest in flawed])
