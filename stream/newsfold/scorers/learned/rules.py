"""Near copies are judged by their difference. These rules need no vocabulary, and overrule the model."""

# mypy: warn-return-any=False

import numpy as np
from numpy.typing import NDArray

from newsfold.scorers.learned.edits import COUNTS, NEAR_COPY
from newsfold.scorers.learned.features import Features
from newsfold.scorers.terms.overlap import Floats, Mask

# Weights that one article lacks of the other, as the features have them.
_A_WORD, _A_RARE_WORD, _A_NAME = 0.45, 1.0, 1.4
_LEAST, _SURE = 0.0001, 0.97


class _Pairs:
    """The features as attributes, with edits as plain counts, and what the rules share."""

    def __init__(self, features: Features) -> None:
        self.__dict__.update(features, **{name: np.rint(np.expm1(features[name])) for name in COUNTS})
        self.one_body_copied = np.maximum(self.new_body_copied, self.earlier_body_copied)
        self.both_titles_copied = np.minimum(self.new_title_copied, self.earlier_title_copied)
        self.no_body = self.new_no_body + self.earlier_no_body > 0
        self.is_report = self.new_caption == 0
        self.is_short = self.no_body | ((self.new_leads < 1.2) & self.is_report)
        differs_throughout = (self.one_body_copied < NEAR_COPY) | (self.places > 8)
        self.rewritten = (self.same_source == 0) & differs_throughout & ~self.is_short
        """Another outlet's own version, perhaps of one press release."""
        self.retouched = (self.one_body_copied >= 0.8) & (self.places <= 3)
        """The same body but for a few places, so that each change was meant."""
        loses_nothing = self.swaps * self.earlier_body_terms_in_text_missing == 0
        self.extended = (self.earlier_body_copied >= 0.9) & (self.places == 0) & loses_nothing
        """The old body as it was, with perhaps more before or after it."""

    def __getattr__(self, name: str) -> Floats:
        raise AttributeError(name)


def unreadable(p: _Pairs) -> Mask:
    """A wall, an error page or garbled text stands in for nothing but itself."""
    is_again = (p.same_title + p.new_no_title > 0) & (p.new_no_body + p.same_body > 0)
    return (p.earlier_flawed > 0) & ~(is_again & (p.new_garbled >= p.earlier_garbled))


def stray_body(p: _Pairs) -> Mask:
    """One of the two has a body that does not belong to its title. The titles of a photo series often do not fit."""
    fits_worse = p.earlier_title_tied < np.maximum(0.45, p.new_title_tied - 0.15 - p.title_cosine / 2)
    fits_worse |= (p.title_cosine < 0.05) & (p.earlier_title_in_lead < 0.3)  # a long body has many words by chance
    titles_differ = p.title_cosine < np.where(p.is_short, 0.25, 0.5)  # an excerpt often says little of its title
    is_stray = (fits_worse | (p.earlier_title_echo < 1.5) | (p.new_title_tied < 0.12)) & titles_differ
    same_body = (p.one_body_copied + p.same_body >= 0.75) & is_stray & (p.new_caption * p.earlier_caption == 0)
    is_untied = (p.earlier_title_tied < 0.3) & (p.earlier_title_in_lead < 0.15) & (p.earlier_leads > 1.2)
    like_body = is_untied & (p.title_cosine < 0.05) & (p.body_cosine >= 0.2) & (p.earlier_caption == 0)
    same_title = (p.same_title > 0) & ~p.no_body & (p.body_cosine < 0.15) & (p.new_leads + p.earlier_leads > 4)
    return (p.new_no_title + p.earlier_no_title == 0) & (same_body | like_body | same_title)


def correction(p: _Pairs) -> Mask:
    return p.new_correction > p.earlier_correction


def changed_figure(p: _Pairs) -> Mask:
    """Anywhere in a near copy, or in the title or the lead of any article."""
    in_body = (p.changed_figures > 0) & ((p.one_body_copied >= 0.9) | p.retouched)
    throughout = (p.changed_figures > 1) & (p.both_bodies_copied >= 0.7)
    added = (p.added_figures > 0) & (p.earlier_body_copied >= 0.95) & (p.changes == 1) & (p.inserted <= 12)
    in_title = (p.title_changed_figures > 0) & ((p.both_titles_copied >= 0.65) | (p.changed_figures > 0))
    titles_part = np.maximum(p.new_title_numbers_in_text, p.earlier_title_numbers_in_text) < 0.3
    return in_body | throughout | added | in_title | titles_part | (p.other_figure > 0)


def negation(p: _Pairs) -> Mask:
    return ((p.negations > 0) & p.retouched) | ((p.title_negations > 0) & (p.no_body | (p.negations > 0)))


def fuller_text(p: _Pairs) -> Mask:
    """Much more text after a cut-off one, a flash or a bare headline."""
    least = np.where(p.earlier_body_copied >= 0.95, 0.15, np.where(p.same_title, 0.35, 0.8))
    was_cut = (p.earlier_cut > 0) & (p.growth > least)
    continues = p.extended & (p.growth > np.where(p.other_last_sentence, 0.35, 0.55))
    was_flash = (p.growth > 1) & (p.earlier_leads < 1) & ((p.new_cut == 0) | (p.new_leads > 2.5))
    was_a_line = ~p.no_body & (p.new_cut == 0) & (p.new_leads > np.maximum(5 * p.earlier_leads, 1))
    return (p.new_leads > 1.3) & (was_cut | continues | was_flash) | was_a_line


def changed_headline(p: _Pairs) -> Mask:
    """The old headline nearly whole, with a word that the earlier article lacks, or with its actors exchanged."""
    share = np.maximum(p.earlier_title_copied, (p.earlier_title_copied >= 0.5) * p.ko * p.earlier_title_terms_in_title)
    at_one_place = p.title_changes == 1
    is_kept = share >= np.where(p.no_body & at_one_place, 0.39, np.where(p.title_changes <= 2, 0.64, 0.85))
    a_word = p.new_title_words_in_text_missing + p.new_title_numbers_in_text_missing > 0
    only_more = (p.earlier_title_copied == 1) & (p.title_changes > 0)
    any_word = only_more | (at_one_place & (p.both_titles_copied >= 0.65) & (p.new_title_terms_in_text_missing > 0))
    in_both = at_one_place & (p.title_swaps == 1) & p.retouched & (p.swaps > 0) & (p.swaps == p.changes)
    borne_out = ((p.title_news > _A_WORD) | in_both) & (p.both_bodies_copied >= 0.7) & p.is_report
    exchanged = (p.title_exchange > 0) & (p.is_short | (p.swaps > 0))
    return (p.same_title == 0) & (is_kept & (a_word & p.is_short | any_word & p.no_body | borne_out) | exchanged)


def shortened_headline(p: _Pairs) -> Mask:
    """A headline that loses a word or two, such as "may" or "deputy", may now say something else."""
    is_small = (p.title_shortest_cut > 0) & (p.title_shortest_cut <= np.where(p.zh, 4, 2))
    loses = is_small & (p.earlier_title_terms_in_title_missing > 0) & (p.same_title + p.new_title_cut == 0)
    adds_nothing = (p.new_title_copied == 1) | (p.new_title_terms_in_title_missing == 0)
    has_new_lead = (p.both_bodies_copied >= 0.6) & (p.swaps > 0) & (p.earlier_echo_terms_in_text_missing > 0)
    return loses & adds_nothing & ((p.new_no_body > 0) | has_new_lead)


def other_subject(p: _Pairs) -> Mask:
    """One template, filled in for something else: in the titles, in a label, or in a list under one title."""
    in_titles = np.minimum(p.new_title_terms_in_text_missing, p.earlier_title_terms_in_text_missing) > _A_WORD
    in_texts = np.minimum(p.title_news, p.earlier_echo_terms_in_text_missing) > _A_WORD
    is_template = (p.one_body_copied >= 0.6) & (p.both_titles_copied >= 0.5)
    both_short = p.is_short & (p.earlier_leads < 1.2)
    label = both_short & (p.new_label > 0) & (p.both_titles_copied >= 0.65)
    notices = both_short & ~p.no_body & ((p.new_cut * p.earlier_cut == 0) | (p.new_leads < 0.8))
    lists = notices & (p.same_title > 0) & (np.maximum(p.new_body_terms_in_text, p.earlier_body_terms_in_text) < 0.6)
    return (is_template & in_titles & p.is_report & (in_texts | notices)) | label | lists


def changed_word(p: _Pairs) -> Mask:
    """In a copy that is otherwise word for word: any word at one place, or a name at a few."""
    is_copy = (p.both_bodies_copied >= np.where(p.is_short, 0.6, 0.85)) & (np.maximum(p.prefixed, p.appended) <= 2)
    both_lack = np.minimum(p.new_body_terms_in_text_missing, p.earlier_body_terms_in_text_missing)
    # In Korean and Chinese, spacing or a particle alone changes the wording, and a term may only join two words.
    least = (p.ko + p.zh) * np.where(p.new_leads < 0.6, 0.3, np.where(p.ko, 0.6, 1.15))
    replaced = (p.swaps == 1) & (both_lack >= least) & (p.new_cut * p.appended == 0)
    added = (
        (p.places == 1)
        & (p.inserted >= 1)
        & (p.inserted <= 3)
        & (p.new_lead_terms_in_text_missing > np.maximum(least, _A_WORD))
    )
    names = np.minimum(p.new_opening_names_in_text_missing, p.earlier_opening_names_in_text_missing)
    like_titles = (p.both_titles_copied >= 0.65) | (p.new_no_title + p.earlier_no_title > 0)
    a_name = ((both_lack > _A_NAME) | (names > _A_RARE_WORD)) & (p.swaps == p.changes) & like_titles
    return (
        is_copy & p.is_report & np.where(p.changes == 1, replaced | added, a_name & (p.changes >= 2) & (p.changes <= 3))
    )


def new_sentence(p: _Pairs) -> Mask:
    """The old text with a statement added, or with a new lead that the title bears out."""
    at_top = p.extended & (p.prefixed >= 3) & (p.other_first_sentence > 0)
    at_end = p.extended & (p.appended >= 2) & (p.other_last_sentence > 0)
    inside = (p.inserted >= 3) & (p.places == 1) & (p.swaps <= 1) & (p.earlier_body_copied >= 0.95)
    is_update = (p.same_title > 0) | (p.title_news > _A_WORD) | (p.new_no_title > 0)
    added = (at_top | (at_end | inside) & is_update) & (p.new_body_terms_in_text_missing > _A_RARE_WORD)
    new_lead = np.minimum(p.title_news, p.new_gist_terms_in_top_missing) > _A_RARE_WORD
    starts_anew = (p.new_start_copied < 0.85) & (p.other_first_sentence > 0)
    return p.is_report & (added | (new_lead & starts_anew & (p.both_bodies_copied >= 0.6) & ~p.rewritten))


def later_day(p: _Pairs) -> Mask:
    """Where dates do not tell the two apart: a new lead that names another day, under a title that tells more."""
    names_a_day = (p.hours_apart < 0.01) & (p.new_day * p.earlier_dated > 0)
    return names_a_day & (p.new_lead_terms_in_text < 0.6) & (p.title_news > _A_NAME)


def plain_copy(p: _Pairs) -> Mask:
    """The same body or a part of it, under a title that it bears out; or, on one day, the same bare headline."""
    is_told = (p.new_echo_terms_in_text >= 0.85) | (p.new_echo_terms_in_text_missing == 0)
    has_substance = (p.new_title_terms_in_text >= 0.6) | (~p.is_short & (p.earlier_body_copied >= 0.4))
    body = (p.new_body_copied >= 0.9) & has_substance & ((p.same_title > 0) | is_told & (p.new_start_copied >= 0.8))
    same_start = (p.new_title_copied == 1) & (p.new_title_cut > 0) & (p.earlier_title_copied >= 0.5)
    return body | ((p.new_no_body > 0) & ((p.same_title > 0) | same_start) & (p.next_day < 0.5))


_RULES = (
    *(unreadable, stray_body),  # evidence of nothing, not even of one story
    *(correction, changed_figure, negation, fuller_text, changed_headline, shortened_headline, other_subject),
    *(changed_word, new_sentence, later_day),
    plain_copy,  # the only one that drops
)
RULES = tuple(rule.__name__ for rule in _RULES)


def ruled(features: Features, match: Floats, story: Floats) -> tuple[Floats, Floats, NDArray[np.intp]]:
    """The model's two scores as the first rule that holds leaves them, and that rule's number from 1."""
    pairs = _Pairs(features)
    holds = np.array([np.zeros(len(match), np.bool_), *(rule(pairs) for rule in _RULES)])
    number = holds.argmax(0)
    # With a match of 0, no less alike candidate may hide the article. In a rewrite, the change need not be meant.
    kept = _LEAST * (pairs.rewritten & ~correction(pairs))
    match = np.where(number == len(_RULES), np.maximum(match, _SURE), np.where(number, kept, np.maximum(match, _LEAST)))
    return match, np.where((number == 1) | (number == 2), 0, np.maximum(story, match)), number
