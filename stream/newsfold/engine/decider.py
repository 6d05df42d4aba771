"""Gives each article of a batch its verdict, in order: by its page, then by its text, and last by its candidates."""

from collections.abc import Sequence

from newsfold.engine.matching import Matcher
from newsfold.events import Reason, Verdict
from newsfold.index.draft import Draft
from newsfold.index.entry import Entry
from newsfold.index.keys import digest, released_digests
from newsfold.index.pages import Page, Repeat, Version
from newsfold.index.records import KnownText, Link, StoredArticle, StoredVerdict, in_thousandths, kind_of
from newsfold.index.timeline import believable_date
from newsfold.match.cards import outlet_of
from newsfold.match.scorer import Score

_NOTICE_BYTES = 500
_IDENTICAL, _UNKNOWN = Score(1, 1, 1, 1, 1), Score(0, 0, 0, 0, 0)


class Decider:
    def __init__(self, entries: Sequence[Entry], draft: Draft, window: int, now: float) -> None:
        self._entries, self._draft, self._window, self._now = entries, draft, window, now
        self.unscored: set[int] = set()
        """Those that turned out to need a fingerprint. If there are any, the draft is void."""
        self.followed: dict[int, list[int]] = {}
        """For each related entry, the refs of the articles that it adds to."""

    def digests(self, entry: Entry) -> list[bytes]:
        """Those under which its text may be known."""
        head = self._draft.head
        if head.released_until is not None and min(head.generations, default=0) <= head.released_until:
            return [*filter(None, [entry.digest]), *released_digests(entry.article, entry.text, entry.key)]
        return [entry.digest] if entry.digest else []

    def repeat_of(self, entry: Entry) -> Repeat | None:
        page = self._draft.pages[entry.page]
        if page is None or (repeat := page.repeated_by(entry, self._draft.stands)) is None:
            return None
        return None if repeat.version and self._is_own(entry, repeat.version) else repeat

    def original_of(self, entry: Entry) -> KnownText | None:
        """The article that this one is an exact copy of, if that may hide it."""
        draft, article = self._draft, entry.article
        known = next(filter(None, map(draft.texts.get, self.digests(entry))), None)
        if known is None or not draft.stands(known.trace) or known.trace.kept.event_id == entry.event_id:
            return None
        if draft.sources.avoided:
            outlet, kept = outlet_of(article.source, article.url), draft.card(known.trace.kept.ref)
            if not (draft.sources.may_hide(kept, outlet) if kept else known.avoided in ("", outlet)):
                return None
        date = believable_date(entry.arrival, self._now)
        is_issued_again = date and known.time and date - known.time > self._window
        return None if is_issued_again and len(entry.text.body.encode()) < _NOTICE_BYTES else known

    def decide(self, new: int, matcher: Matcher) -> StoredVerdict:
        entry, draft = self._entries[new], self._draft
        if entry.article.deleted:
            return draft.withdraw(entry, self._named_pages(entry), draft.head.sequence, self._judged(entry))
        if repeat := self.repeat_of(entry):
            return draft.repeat(entry, repeat)

        # A kept article whose replay comes after its verdict was evicted meets its own page and text, and stays kept.
        page, original = draft.page(entry.page), self.original_of(entry)
        known = draft.texts[entry.digest] if entry.digest else None
        is_own = any(self._is_own(entry, each) for each in page.versions)
        must_keep = is_own or bool(known and known.trace.kept.event_id == entry.event_id)
        if (
            original
            and (version := page.version_of(original.trace.article.event_id))
            and version.lacks_body
            and not version.replaced_by
        ):
            version.outlines = entry.outlines  # a converted index had only the digest of this very text
            return draft.repeat(entry, Repeat(version))
        if entry.fingerprint is None and (must_keep or not original or page.revisable(entry.key)):
            self.unscored.add(new)

        if not must_keep and (revised := self._revised(new, page, matcher)):
            version, score = revised
            assert version.trace
            if version.is_newer_than(entry):
                return draft.repeat(entry, Repeat(version, "older_version"))
            link = version.trace.article
            stored = self._verdict(entry, "related", "revision", version.trace.story_id, link, link, score)
            self.followed[new] = [link.ref]
        elif original and not must_keep:
            trace = original.trace
            stored = self._verdict(
                entry, "duplicate", "exact_copy", trace.story_id, trace.kept, trace.article, _IDENTICAL
            )
        else:
            stored = self._by_candidates(new, matcher, must_keep)
        draft.enter(entry, stored)
        matcher.note_entered(new, stored)
        return stored

    def _by_candidates(self, new: int, matcher: Matcher, must_keep: bool) -> StoredVerdict:
        entry, card = self._entries[new], self._draft.card
        decision, close = matcher.decide(new, must_keep=must_keep)
        candidate = decision.candidate
        kept, compared = (card(candidate.kept_ref), card(candidate.ref)) if candidate else (None, None)
        if not (candidate and kept):
            return self._verdict(entry, "unique", "new")
        story_id, links = bytes.fromhex(candidate.story_id), (Link.to(kept), Link.to(compared or kept))
        stored = self._verdict(entry, decision.verdict, decision.reason, story_id, *links, candidate.score)
        stored.rule = decision.rule
        if decision.verdict == "related":
            self.followed[new] = [each.ref for each in close]
        return stored

    def _revised(self, new: int, page: Page, matcher: Matcher) -> tuple[Version, Score] | None:
        """The delivered version that the entry is a new form of. Text that cannot be read replaces none."""
        entry = self._entries[new]
        if not page.versions or entry.fingerprint is None or entry.fingerprint.flaw:
            return None
        changed_back = page.changed_back_from(entry)
        for version in [changed_back] if changed_back else page.revisable(entry.key):
            assert version.trace
            earlier = self._draft.articles[version.trace.article.ref]
            if earlier and earlier.fingerprint:
                score = matcher.score(new, earlier.card.ref)
                is_alike = _is_alike(entry, earlier, score)
            else:
                score, is_alike = _UNKNOWN, version.starts_like(entry)
            is_edited = entry.edited > version.edited > 0
            if (is_alike or changed_back) and (is_edited or not version.is_summed_up_by(entry)):
                return version, score
        return None

    def _named_pages(self, withdrawal: Entry) -> list[bytes]:
        """An id also names a page that has a URL. With no source, it must leave no doubt which."""
        article = withdrawal.article
        if article.url:
            return [withdrawal.page]
        source = outlet_of(article.source, None)
        pages = {
            each.page: None
            for each in self._draft.with_id(article.id)
            if each.card.event_id.hex() == article.id
            or (article.is_row and not source and each.lane == withdrawal.arrival.lane)
            or source in (each.card.outlet, outlet_of(each.card.source, None))
        }
        if self._draft.pages[name := digest("event", article.id)]:
            return [name]
        return list({withdrawal.page: None} | (pages if source or len(pages) == 1 else {}))

    def _verdict(
        self,
        entry: Entry,
        verdict: Verdict,
        reason: Reason,
        story_id: bytes = b"",
        match: Link | None = None,
        compared: Link | None = None,
        score: Score | None = None,
    ) -> StoredVerdict:
        return StoredVerdict(
            kind_of(verdict, reason),
            self._draft.head.sequence,
            judged=self._judged(entry),
            story_id=story_id,
            match=match,
            scored=compared,
            scores=in_thousandths(score.match, score.title, score.body) if score else None,
            flaw=entry.fingerprint.flaw if entry.fingerprint else None,
        )

    def _judged(self, entry: Entry) -> int:
        return int(self._now) if entry.stamp else 0

    @staticmethod
    def _is_own(entry: Entry, version: Version) -> bool:
        is_held = version.was_delivered and not (version.withdrawn or version.replaced_by)
        return is_held and version.trace is not None and version.trace.article.event_id == entry.event_id


def _is_alike(entry: Entry, earlier: StoredArticle, score: Score) -> bool:
    """A page's new text is a revision, and no other text altogether. An id and a date tell how much that takes."""
    article = entry.article
    same_id = article.id_derived or article.id == earlier.card.id
    same_date = article.published_at is not None and entry.time == earlier.time
    if not (same_id or same_date):  # a page that lists one notice after another
        return min(score.title, score.body) >= 0.8
    least = 0.15 if same_id and same_date and article.url else 0.3
    return score.body >= least or (score.title >= 2 * least and not (earlier.card.is_whole and entry.is_whole))
