"""Says which earlier article a new text on its link replaces. Pure.

A revision takes an article away from readers, so it needs evidence. In doubt there is none, and the new text is judged
as any article is.
"""

import re
from typing import NamedTuple

from newsfold.engine.matching import Matcher
from newsfold.index.entry import Entry
from newsfold.index.items import Kinship
from newsfold.index.pages import is_shared
from newsfold.index.records import StoredArticle, Trace
from newsfold.index.versions import Version, may_be_a_day
from newsfold.index.view import View
from newsfold.intake.urls import link_kind
from newsfold.match.scorer import Score, Scorer
from newsfold.text.noise import is_retraction, is_site_talk

_UNKNOWN = Score(match=0, story=0, copy=0, title=0, body=0)
_ALIKE, _ALIKE_WITH_ID_AND_DATE = 0.3, 0.15
"""The least body score of two versions. Where one of them is short, twice this title score does too."""
_NEAR_COPY = 0.9
"""The least body score of two versions that have neither an id nor a headline in common."""
_ONE_TEMPLATE = 0.4
"""The least title score of two headlines that may be one form, filled in twice."""
_WORD = re.compile(r"[\u4e00-\u9fff]|[A-Z]+\d+|[^\W\d_\u4e00-\u9fff]{2,}")
"""Chinese has no spaces, so there each character counts as a word. A code such as a flight's is a word too."""


class Revised(NamedTuple):
    version: Version
    trace: Trace
    score: Score


def revised_by(entry: Entry, view: View, matcher: Matcher, scorer: Scorer) -> Revised | None:
    """The delivered version that the entry is a new form of."""
    page = view.pages[entry.page]
    if page is None or entry.fingerprint is None:
        return None
    changed_back = page.changed_back_from(entry)
    is_list = is_shared(page.versions)
    for version in [changed_back] if changed_back else page.revisable(entry):
        assert version.trace
        earlier = view.articles[version.trace.article.ref]
        earlier = earlier if earlier and earlier.fingerprint else None
        score = matcher.score(entry, earlier.card.ref) if earlier else _UNKNOWN
        if is_list and version.kinship(entry) is Kinship.OTHER_ID:
            continue
        if entry.text.body and _is_taken_back(entry, version):
            return Revised(version, version.trace, score)
        is_same_page = (
            changed_back
            or version.is_row_of(entry)
            or (_is_new_form(entry, version, earlier, score, scorer) if earlier else _continues(entry, version))
        )
        if is_same_page and _can_stand_for(entry, version, earlier, scorer):
            return Revised(version, version.trace, score)
    return None


def _is_taken_back(entry: Entry, version: Version) -> bool:
    """The page now only says that its report is withdrawn or wrong, under whatever headline.

    An outlet puts the same notice on many pages, so by its form it would pass for a wall or a footer.
    """
    kinship, news = version.kinship(entry), entry.news
    is_its_page = kinship is Kinship.SAME or version.has_title_of(entry) or link_kind(entry.article.url) == "article"
    top = [*news.asides, *news.sentences[:1], *([] if version.has_title_of(entry) else [entry.text.title])]
    return is_its_page and not entry.is_whole and any(is_retraction(each, entry.text.language) for each in top)


def _can_stand_for(entry: Entry, version: Version, earlier: StoredArticle | None, scorer: Scorer) -> bool:
    """A missing body, a text that cannot be read, or a feed's summary must not take the place of the article."""
    assert entry.fingerprint
    if not entry.has_body and not version.lacks_body:
        return False
    if flaw := entry.fingerprint.flaw:
        # A text that stands on many pages is a notice if the publisher says that it is an edit. A wall is no edit.
        is_notice = not all(is_site_talk(each, entry.text.language) for each in entry.news.sentences)
        return flaw == "wall" and is_notice and version.is_edited_by(entry)
    if version.is_edited_by(entry) or not version.is_shortened_to(entry):
        return True
    return not (earlier and scorer.is_made_of(entry.fingerprint.packed, earlier.fingerprint))


def _is_new_form(entry: Entry, version: Version, earlier: StoredArticle, score: Score, scorer: Scorer) -> bool:
    """The less that ids and dates say that two texts are one page, the more their words must."""
    kinship, link = version.kinship(entry), link_kind(entry.article.url)
    are_whole = earlier.card.is_whole and entry.is_whole
    if link == "list" and kinship is not Kinship.SAME and not (are_whole or version.is_start_of(entry)):
        return False  # two notices from one template differ in no more than two versions of one do
    # Under an article's own link, a whole report with another id is from a feed that changes its ids.
    has_other_id = kinship is Kinship.OTHER_ID and not (link == "article" and are_whole)
    has_same_date = not has_other_id and bool(entry.published) and entry.published in (version.published, earlier.time)
    if has_same_date and version.is_edited_by(entry):
        return True

    has_like_title = score.title >= 2 * (least := _ALIKE_WITH_ID_AND_DATE if has_same_date else _ALIKE)
    if score.body < least and (are_whole or not has_like_title):
        return False
    has_same_time = has_same_date and not may_be_a_day(entry.published)
    if kinship is Kinship.SAME or (has_same_time and (are_whole or link == "article")):
        return True
    if has_other_id and not has_like_title and score.body < _NEAR_COPY:
        return False
    may_be_its_notice = not has_other_id and not version.has_other_date_than(entry)
    if (
        may_be_its_notice
        and version.dwarfs(entry)
        and not _missing(_WORD.findall(earlier.card.title), entry.whole_text)
    ):
        return True  # a notice in the page's place has few of its words, so its subject cannot be told
    return not _has_other_subject(entry, earlier, score, scorer, has_other_id=has_other_id)


def _has_other_subject(
    entry: Entry, earlier: StoredArticle, score: Score, scorer: Scorer, *, has_other_id: bool
) -> bool:
    """Each text speaks of something that the other does not, as two notices from one template do.

    Figures do not count, because a toll or a price changes from one version to the next.
    """
    assert entry.fingerprint
    old_title, old_names = earlier.card.title, scorer.facts(earlier.fingerprint).names
    new_title, new_names = entry.article.title, scorer.facts(entry.fingerprint.packed).names
    if not _missing(_WORD.findall(new_title) + new_names, " ".join([old_title, *old_names])):
        return False
    words = _WORD.findall(old_title)
    lost_words, lost_names = _missing(words, entry.whole_text), _missing(old_names, entry.whole_text)
    if earlier.card.is_whole and entry.is_whole:
        # A long report gains and loses names as it is rewritten, so only those of its headline are its subject.
        lost_names = [name for name in lost_names if not _missing([name], old_title)]
    is_filled_in_anew = score.title >= _ONE_TEMPLATE and not entry.is_whole
    return bool(lost_names or (lost_words and (has_other_id or is_filled_in_anew)) or 2 * len(lost_words) > len(words))


def _missing(words: list[str], text: str) -> list[str]:
    folded = text.casefold()
    return [word for word in words if word.casefold() not in folded]


def _continues(entry: Entry, version: Version) -> bool:
    """The same question for a version that has left the window. Only its checksums and its dates are known."""
    has_same_date = bool(entry.published) and entry.published == version.published
    is_edit = has_same_date and version.is_edited_by(entry) and version.kinship(entry) is not Kinship.OTHER_ID
    return is_edit or version.is_continued_by(entry)
