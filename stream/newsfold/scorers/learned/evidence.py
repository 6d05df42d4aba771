"""What is measured about pairs of articles. The rules read these fields, and the model's features are made of them.

Every field is an array with one value for each pair.
"""

# NumPy's stubs lose the type of a mask that is made of several.
# mypy: warn-return-any=False

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsfold.scorers.learned.edits import Alignment, align, has_other_figure, shares_only_its_end
from newsfold.scorers.learned.standing import CLOSE, WORD_WEIGHT
from newsfold.scorers.terms.overlap import Floats, Mask, Overlap, roles, zones
from newsfold.scorers.terms.packing import FLAGS
from newsfold.text.language import LANGUAGES, LEAD

Heads = NDArray[np.void]


class Coverage(NamedTuple):
    """Each name is a zone of this article, a kind of term, and the zone of the other article where they are sought.

    `overlap.py` defines the zones. For example, the "echo" is the terms that are both in the title and in the body.
    """

    title_terms_in_text: Floats
    title_terms_in_title: Floats
    title_words_in_text: Floats
    title_words_in_opening: Floats
    title_words_in_title: Floats
    title_names_in_text: Floats
    title_numbers_in_text: Floats
    echo_terms_in_text: Floats
    echo_words_in_text: Floats
    gist_terms_in_top: Floats
    lead_terms_in_text: Floats
    opening_names_in_text: Floats
    top_numbers_in_text: Floats
    opening_terms_in_text: Floats
    body_terms_in_text: Floats
    text_numbers_in_text: Floats


@dataclass(frozen=True)
class Side:
    """One article of each pair."""

    found: Coverage
    """The share of its terms that the other article has, or a half where there is nothing to find."""
    missing: Coverage
    """How much the terms weigh that the other lacks, as a logarithm. An ordinary word gives about 0.7."""
    shared: Coverage
    """The same for the terms that the other has."""
    title_length: Floats
    body_length: Floats
    leads: Floats
    """The length of its body in leads, up to 3. A lead is a sentence or two."""
    no_title: Mask
    no_body: Mask
    title_tied: Floats
    """The share of its title that its own body bears out."""
    title_in_lead: Floats
    title_echo: Floats
    """How much the title's terms in its own body weigh, on the scale of `missing`."""
    numbers: Floats
    """How much of it is figures."""
    names_a_day: Mask
    is_question: Mask
    """Its title has a question mark, or the ending of a Korean question."""
    is_quotation: Mask
    """Its title quotes someone."""
    is_correction: Mask
    is_caption: Mask
    is_cut: Mask
    is_title_cut: Mask
    is_flawed: Mask
    is_garbled: Mask


@dataclass(frozen=True)
class Evidence:
    new: Side
    earlier: Side
    title: Alignment
    body: Alignment
    title_cosine: Floats
    body_cosine: Floats
    is_korean: Mask
    is_chinese: Mask
    same_title: Mask
    same_body: Mask
    same_source: Mask
    hours_apart: Floats
    growth: Floats
    """The logarithm of how many times longer the new body is."""
    other_figure: Mask
    """A figure in the new title or lead stands where the earlier article had another."""
    stock_phrase: Mask
    """The titles share only their last clause."""
    other_asides: Mask
    """One outlet has sent both, with another label, tail or date line on each."""
    other_recurring: Mask
    """One outlet has sent both, and they differ in a statement that was left out because many articles have it."""
    new_label: Mask
    """The new article has a [label] that the earlier one lacks."""
    other_first_sentence: Mask
    other_last_sentence: Mask
    new_day: Mask
    """The new opening names a day that the earlier one does not."""

    @property
    def title_news(self) -> Floats:
        """The weight of the words that the new title and its own body share, and that the earlier article lacks."""
        return np.minimum(self.new.missing.echo_terms_in_text, self.new.missing.title_words_in_text)

    @property
    def lacks_a_body(self) -> Mask:
        return self.new.no_body | self.earlier.no_body

    @property
    def lacks_a_title(self) -> Mask:
        return self.new.no_title | self.earlier.no_title


_PARTS = [name.split("_") for name in Coverage._fields]
_PART_ROLES = np.stack([roles(zone, kind) for zone, kind, _, _ in _PARTS])
_PART_CELLS = np.stack([np.outer(roles(zone, kind), zones(other)).ravel() for zone, kind, _, other in _PARTS])
_OWN_ROLES = np.stack([roles("title"), roles("echo"), roles("gist"), roles("text", "numbers"), roles("text")])
_LEADS = np.array([LEAD[language] for language in LANGUAGES], np.float32)
_TOP = 20
"""The words of a body in which a figure counts as one of the main facts."""
_UNLIKE_BODIES = 0.15


def evidence_of(overlap: Overlap, times: NDArray[np.int64]) -> Evidence:
    ours, theirs = overlap.articles.heads.take(overlap.new), overlap.articles.heads.take(overlap.earlier)

    def same(field: str) -> Mask:
        return (ours[field] == theirs[field]) & (ours[field] != 0)

    def differ(field: str) -> Mask:
        return (ours[field] != theirs[field]) & (ours[field] != 0) & (theirs[field] != 0)

    our_tails, their_tails = overlap.articles.tails.take(overlap.new), overlap.articles.tails.take(overlap.earlier)
    same_outlet = same("source") | ((our_tails["outlet"] == their_tails["outlet"]) & (our_tails["outlet"] != 0))
    sounds_alike = (our_tails["title_as_read"] == their_tails["title_as_read"]) & (our_tails["title_as_read"] != 0)
    new, earlier = _side(overlap, ours, of_new=True), _side(overlap, theirs, of_new=False)
    title, body = align(overlap, new.found.lead_terms_in_text, same("body"))
    same_title = same("title") | sounds_alike | ((title.both_copied == 1) & (new.missing.title_words_in_text == 0))
    is_korean = ours["language"] == LANGUAGES.index("ko")
    both_lack_a_figure = (new.missing.top_numbers_in_text > 0) & (earlier.missing.text_numbers_in_text > 0)
    return Evidence(
        new=new,
        earlier=earlier,
        title=title,
        body=body,
        title_cosine=overlap.cosine("title"),
        body_cosine=overlap.cosine("body"),
        is_korean=is_korean,
        is_chinese=ours["language"] == LANGUAGES.index("zh"),
        same_title=same_title,
        same_body=same("body"),
        same_source=same("source"),
        hours_apart=np.abs(times.take(overlap.new) - times.take(overlap.earlier)) / 3600,
        growth=np.clip(np.log((new.body_length + 60.0) / (earlier.body_length + 60.0)), -1, 3),
        other_figure=_other_figures(overlap, both_lack_a_figure & (overlap.cosine("top") >= CLOSE), is_korean),
        stock_phrase=_stock_phrases(overlap, same("last_clause") & ~same_title),
        other_asides=same_outlet & (our_tails["asides"] != their_tails["asides"]),
        other_recurring=same_outlet & (our_tails["recurring"] != their_tails["recurring"]),
        new_label=(ours["labels"] != theirs["labels"]) & (ours["labels"] != 0),
        other_first_sentence=differ("first_sentence"),
        other_last_sentence=differ("last_sentence"),
        new_day=ours["days"] & ~theirs["days"] != 0,
    )


def _side(overlap: Overlap, heads: Heads, *, of_new: bool) -> Side:
    totals = overlap.articles.totals.take(overlap.new if of_new else overlap.earlier, 0).T
    found, total = _PART_CELLS @ overlap.found(of_new=of_new).T, _PART_ROLES @ totals
    title, echo, gist, numbers, text = _OWN_ROLES @ totals

    def flag(name: str) -> Mask:
        return heads["flags"] & (1 << FLAGS.index(name)) != 0

    return Side(
        found=Coverage(*(found + 1) / (total + 2)),
        missing=Coverage(*np.log1p((total - found) / WORD_WEIGHT)),
        shared=Coverage(*np.log1p(found / WORD_WEIGHT)),
        title_length=heads["title_length"].astype(np.float32),
        body_length=heads["body_length"].astype(np.float32),
        leads=np.minimum(heads["body_length"] / _LEADS.take(heads["language"]), 3),
        no_title=heads["title_tokens"] == 0,
        no_body=heads["body_tokens"] == 0,
        title_tied=(echo + 1) / (title + 2),
        title_in_lead=(gist + 1) / (title + 2),
        title_echo=np.log1p(echo / WORD_WEIGHT),
        numbers=np.sqrt(numbers / (text + 1)),
        names_a_day=heads["days"] != 0,
        is_question=flag("question"),
        is_quotation=flag("quotation"),
        is_correction=flag("correction"),
        is_caption=flag("caption"),
        is_cut=flag("cut"),
        is_title_cut=flag("title_cut"),
        is_flawed=flag("flawed"),
        is_garbled=flag("garbled"),
    )


def _other_figures(overlap: Overlap, possible: Mask, by_one_word: Mask) -> Mask:
    articles, found, rows = overlap.articles, np.zeros_like(possible), np.flatnonzero(possible)
    texts = (part(side[rows]) for side in (overlap.new, overlap.earlier) for part in (articles.titles, articles.bodies))
    found[rows] = [
        has_other_figure(title + body, old_title + old_body, len(title) + _TOP, by_one_word=by_one)
        for title, body, old_title, old_body, by_one in zip(*texts, by_one_word[rows].tolist(), strict=True)
    ]
    return found


def _stock_phrases(overlap: Overlap, same_clause: Mask) -> Mask:
    found, titles = same_clause & (overlap.cosine("body") < _UNLIKE_BODIES), overlap.articles.titles
    found[found] = list(map(shares_only_its_end, titles(overlap.new[found]), titles(overlap.earlier[found])))
    return found
