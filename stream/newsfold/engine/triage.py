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
    articles, so_far = [], _BatchSoFar(view)
    for entry in fresh:
        if entry.article.deleted:
            so_far.note_withdrawal(entry)
        elif not so_far.is_certain_recrawl(entry):
            so_far.note_text(entry)
            articles.append(entry)
    return articles


class _BatchSoFar:
    """What the earlier entries of a batch may have done to the pages. The view does not show that yet."""

    def __init__(self, view: View) -> None:
        self._view, self._has_withdrawal = view, False
        self._changed: set[bytes] = set()
        self._only_text: dict[bytes, Entry] = {}
        """Of the changed pages, the new ones that have had one text so far."""

    def note_withdrawal(self, entry: Entry) -> None:
        with_its_id = [] if entry.article.url else self._view.with_id(entry.article.id)
        self._changed.update([entry.page, *(each.page for each in with_its_id)])
        self._only_text.clear()
        self._has_withdrawal = True

    def note_text(self, entry: Entry) -> None:
        if entry.page in self._changed or self._view.pages[entry.page]:
            self._only_text.pop(entry.page, None)
        else:
            self._only_text[entry.page] = entry
        self._changed.add(entry.page)

    def is_certain_recrawl(self, entry: Entry) -> bool:
        if entry.page in self._changed:
            first = self._only_text.get(entry.page)
            return first is not None and _is_sent_again(first, entry)
        repeat = repeat_of(entry, self._view)
        return repeat is not None and not (self._has_withdrawal and repeat.rests_on_another_page)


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
