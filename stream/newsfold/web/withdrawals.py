"""Takes the text of withdrawn pages out of all that is shown. Kafka still holds it. Pure."""

import re
from itertools import islice

from msgspec.structs import replace

from newsfold.article import Article
from newsfold.events import Compared, Event, Match, Pick, Result, StoryState, Withdrawal
from newsfold.index.keys import digest, page_name
from newsfold.web.previews import ArticlePreview, DeadLetterPreview, Filed, ListRow, TitlePreview

# A dead letter may be no JSON, or be cut off, so its URLs and ids are found as text.
_URL = re.compile(r"https?://[^\s\"'<>]+")
_ID = re.compile(r'id"\s*:\s*"?([^",}]+)', re.IGNORECASE)
_MOST_NAMES = 20


def pages_named(letter: bytes) -> tuple[bytes, ...]:
    """Digests of the first URLs and ids in a dead letter."""
    text = letter.decode(errors="replace").replace("\\/", "/").replace('\\"', '"').replace("\\u0026", "&")
    urls, ids = (islice(pattern.finditer(text), _MOST_NAMES) for pattern in (_URL, _ID))
    return (*(page_name(Article(id="", url=url[0]), "") for url in urls), *(digest(id[1].strip()) for id in ids))


class Withdrawals:
    """One thread adds, and any may ask."""

    def __init__(self) -> None:
        self._event_ids: set[str] = set()
        self._sequences: dict[bytes, int] = {}
        """By page, and by the digest of its id, when it was last withdrawn."""

    def add(self, withdrawal: Withdrawal) -> None:
        self._event_ids.update(withdrawal.event_ids)
        for name in (*map(bytes.fromhex, withdrawal.filing.pages), digest(withdrawal.id)):
            self._sequences[name] = max(withdrawal.filing.sequence, self._sequences.get(name, 0))

    def cover(self, filed: Filed) -> bool:
        """A page that comes back with another text is shown again."""
        if filed.event_id in self._event_ids or filed.repeats in self._event_ids:
            return True
        return filed.repeats == "" or filed.sequence <= self._sequences.get(filed.page, -1)

    def event(self, event: Event) -> Event:
        if self.cover(Filed.of(event)):
            event = replace(event, title="", body="", url=None, extra={}, adds=[])
        if event.match and event.match.event_id in self._event_ids:
            event = replace(event, match=Match(event.match.event_id, None, None))
        if event.compared and event.compared.event_id in self._event_ids:
            event = replace(event, compared=Compared(event.compared.event_id, event.compared.id, None))
        return event

    def result(self, result: Result) -> Result:
        if isinstance(result, Event):
            return self.event(result)
        return replace(result, replacement=self._pick(result.replacement))

    def article(self, row: ListRow) -> ArticlePreview:
        article = row.article
        if self.cover(row.filed):
            article = replace(article, title="", url=None, adds=(), withdrawn=True)
        for name, quoted in (("match", article.match), ("compared", article.compared)):
            if quoted and quoted.event_id in self._event_ids:
                article = replace(article, **{name: TitlePreview(quoted.event_id, "")})
        return article

    def story(self, story: StoryState) -> StoryState:
        return replace(story, best=self._pick(story.best), latest=self._pick(story.latest))

    def dead_letter(self, letter: DeadLetterPreview, pages: tuple[bytes, ...]) -> DeadLetterPreview:
        is_withdrawn = any(page in self._sequences for page in pages)
        return replace(letter, detail="", excerpt="", withdrawn=True) if is_withdrawn else letter

    def _pick(self, pick: Pick | None) -> Pick | None:
        return None if pick and pick.event_id in self._event_ids else pick
