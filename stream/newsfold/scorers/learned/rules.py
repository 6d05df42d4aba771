"""Rules that overrule the model where one word decides: too rare in labels to learn, and too costly to miss."""

import numpy as np
from numpy.typing import NDArray

from newsfold.scorers.learned.features import BRIEF, COLUMN, Features
from newsfold.scorers.terms.overlap import Floats

Mask = NDArray[np.bool_]

_A_WORD = 0.45
"""The missing weight of one word that is not among the commonest."""
_A_RARE_WORD = 1.15
_A_NAME = 1.4
"""That of a Korean or Chinese name."""
_FEW_EDITS = np.log1p(3.5)
_A_PARAGRAPH = np.log1p(60)
_SHORT = np.log(BRIEF + 30)
"""As a body's length has it in its feature."""
_LEAST, _SURE = 0.0001, 0.97


class _Pair:
    """The features as attributes, and a few that the rules share."""

    def __init__(self, features: Features) -> None:
        self._features = features
        self.one_body_copied = np.maximum(self.new_body_copied, self.earlier_body_copied)
        self.both_bodies_copied = np.minimum(self.new_body_copied, self.earlier_body_copied)
        self.both_titles_copied = np.minimum(self.new_title_copied, self.earlier_title_copied)
        self.same_frame = np.maximum(self.new_title_copied, self.earlier_title_copied) >= 0.6
        self.retouched = (self.one_body_copied >= 0.85) & (self.swaps <= _FEW_EDITS)
        self.reworded = (
            self.retouched
            & (self.swaps > 0)
            & (self.both_bodies_copied >= 0.85)
            & (self.inserted < np.log1p(7))
            & (self.new_caption == 0)
        )
        self.captions = np.minimum(self.new_caption, self.earlier_caption) > 0
        self.no_body = self.new_no_body + self.earlier_no_body > 0
        self.title_news = np.minimum(self.new_echo_terms_in_text_missing, self.new_title_words_in_text_missing)
        """The weight of the words that the new title and its own body share, and the earlier article lacks."""
        self.brief = self.no_body | ((self.new_body_length < _SHORT) & (self.new_caption == 0))

    def __getattr__(self, name: str) -> NDArray[np.float32]:
        return self._features[:, COLUMN[name]]


def guarded(features: Features, match: Floats) -> Floats:
    """0 for a pair that a rule finds news in, and nearly 1 for a plain copy."""
    pair = _Pair(features)
    news = np.logical_or.reduce([*_changed_facts(pair).values(), *_other_subjects(pair).values()])
    return np.where(news, 0, np.where(_is_plain_copy(pair), np.maximum(match, _SURE), np.maximum(match, _LEAST)))


def _changed_facts(pair: _Pair) -> dict[str, Mask]:
    """Each rule by name, with the pairs that it holds for."""
    edited = pair.swaps + pair.inserted + pair.prefixed + pair.appended > 0
    title_figures_part = np.maximum(pair.new_title_numbers_in_text, pair.earlier_title_numbers_in_text) < 0.3
    is_added_to = (pair.earlier_body_copied >= 0.95) & (pair.appended > 0) & (pair.appended < _A_PARAGRAPH)
    is_mostly_old = (pair.new_body_copied >= 0.7) & (pair.earlier_body_copied >= 0.6)
    new_lead = np.minimum(pair.title_news, pair.new_gist_terms_in_top_missing)
    return {
        "changed figure": (pair.changed_figures > 0) & ((pair.one_body_copied >= 0.9) | pair.retouched),
        "changed figures": (pair.changed_figures > 1) & (pair.both_bodies_copied >= 0.7),
        "changed figure in the title": (pair.title_changed_figures > 0)
        & ((pair.both_titles_copied >= 0.65) | (pair.changed_figures > 0)),
        "another head count": title_figures_part & (np.minimum(pair.new_head_count, pair.earlier_head_count) > 0),
        "another figure, and only in what the titles tell": title_figures_part
        & (pair.new_text_numbers_in_text_missing == pair.new_title_numbers_in_text_missing)
        & ~pair.no_body,
        "other figures under one title": (pair.same_title > 0)
        & pair.brief
        & (np.minimum(pair.new_text_numbers_in_text_missing, pair.earlier_text_numbers_in_text_missing) > _A_WORD),
        "negation": (pair.negations > 0) & pair.retouched & (pair.both_bodies_copied >= 0.8),
        "negation in the title": (pair.title_negations > 0) & (pair.no_body | (pair.negations > 0)),
        "new toll": (pair.new_toll > 0)
        & (pair.new_title_numbers_in_text_missing > 0)
        & (pair.new_head_count + pair.new_turns > 0),
        "higher toll": pair.higher_toll > 0,
        "a death in the title": pair.new_title_death > 0,
        "new death": (pair.new_death > 0) & (pair.earlier_body_copied >= 0.75) & (pair.new_body_copied >= 0.6),
        "grave turn at the end": (pair.grave_end > 0) & is_added_to,
        "new top on the old text": (pair.new_start_copied < 0.85)
        & (pair.new_caption == 0)
        & np.where(pair.earlier_body_copied >= 0.9, new_lead > _A_RARE_WORD, is_mostly_old & (new_lead > _A_NAME)),
        "a headline for what is added at the end": is_added_to
        & (pair.swaps + pair.inserted + pair.prefixed == 0)
        & (pair.new_caption == 0)
        & (pair.title_news > _A_RARE_WORD),
        "the other direction": (pair.reversed > 0) & pair.same_frame,
        "what was expected has happened": (pair.came_true > 0)
        & pair.same_frame
        & (pair.brief | (pair.lead_came_true > 0)),
        "what was asked for or feared has happened": (pair.no_longer_hedged > 0) & (pair.new_caption == 0),
        "it has happened again": (pair.new_again > pair.earlier_again) & pair.same_frame & pair.brief,
        "an opinion": (pair.new_opinion > 0) & (pair.new_body_copied < 0.5) & (pair.new_title_copied < 0.9),
        "new turn": (pair.new_title_turns > 0)
        & ((pair.earlier_no_body > 0) | (pair.same_frame & (pair.no_body | pair.retouched))),
        "new turn in the title of the old text": (pair.new_title_turns > 0)
        & (pair.new_body_copied < 1)
        & (
            (pair.earlier_body_copied >= 0.9)
            | ((pair.new_body_copied >= 0.7) & (pair.new_start_copied < 0.9) & (pair.new_caption == 0))
        ),
        "new turn in the body": (pair.new_turns > 0) & pair.reworded,
        "a rare word replaced": pair.reworded
        & (pair.same_title > 0)
        & (pair.prefixed + pair.appended == 0)
        & (np.minimum(pair.new_body_terms_in_text_missing, pair.earlier_body_terms_in_text_missing) > _A_NAME),
        "marked as a correction": pair.new_correction > pair.earlier_correction,
        "edited under the same id or URL": (pair.same_page > 0) & edited,
        "full report after a flash": (pair.growth > 1) & (pair.earlier_body_length < _SHORT),
    }


def _other_subjects(pair: _Pair) -> dict[str, Mask]:
    title_adds = pair.new_title_terms_in_text_missing > _A_WORD
    titles_part = title_adds & (pair.earlier_title_terms_in_text_missing > _A_WORD)
    echo_adds = pair.title_news > _A_WORD
    names_part = (
        np.minimum(pair.new_opening_names_in_text_missing, pair.earlier_opening_names_in_text_missing) > _A_WORD
    )
    tie = np.maximum(pair.new_title_tied, pair.earlier_title_tied)
    same_frame_and_body = pair.same_frame & (pair.both_bodies_copied >= 0.7)
    is_notice = (pair.new_body_length < _SHORT) & (pair.new_caption == 0)
    return {
        "another subject in one template": same_frame_and_body
        & echo_adds
        & ((pair.earlier_echo_terms_in_text_missing > _A_WORD) | (pair.retouched & (pair.both_bodies_copied >= 0.85))),
        "another announcement over one company's profile": (pair.both_bodies_copied >= 0.7)
        & (pair.new_lead_terms_in_text < 0.85)
        & (np.minimum(pair.new_echo_terms_in_text_missing, pair.earlier_echo_terms_in_text_missing) > _A_WORD)
        & (np.maximum(pair.new_title_terms_in_text, pair.earlier_title_terms_in_text) < 0.7)
        & (pair.new_caption == 0),
        "another name in one text": names_part & pair.reworded & (pair.respelled == 0),
        "another word in one headline": pair.no_body
        & title_adds
        & (pair.both_titles_copied >= 0.65)
        & (pair.title_swaps > 0),
        "a relative, a deputy, a part or a denial": (pair.other_subject > 0) & pair.same_frame,
        "another province": pair.other_title_province > 0,
        "another subject in brackets or after a bar": (pair.other_asides > 0)
        & pair.brief
        & (pair.earlier_body_length < _SHORT)
        & ((pair.both_titles_copied >= 0.65) | title_adds),
        "another list under one title": (pair.same_title > 0)
        & is_notice
        & ~pair.no_body
        & (np.maximum(pair.new_body_terms_in_text, pair.earlier_body_terms_in_text) < 0.6),
        "who did it to whom": (pair.title_exchange > 0) & (pair.brief | (pair.swaps > 0)),
        "another subject over one notice": same_frame_and_body
        & titles_part
        & is_notice
        & (pair.new_title_terms_in_text < 0.75),
        "a body that is not the article's": (pair.one_body_copied >= 0.75)
        & titles_part
        & (pair.new_title_terms_in_text < 0.7)
        & (tie < np.where(pair.same_frame, 0.55, np.where(pair.new_title_terms_in_text < 0.5, 0.45, 0.25)))
        & ~pair.captions,
    }


def _is_plain_copy(pair: _Pair) -> Mask:
    """The same body word for word, perhaps with a footer; or, on one day, the same headline or a flash of a report."""
    is_long = pair.new_body_length > _SHORT
    title_fits = (pair.new_title_tied >= 0.3) | (is_long & (pair.earlier_title_tied >= 0.5)) | pair.captions
    has_substance = (pair.new_title_terms_in_text >= 0.6) | (pair.earlier_body_copied >= np.where(is_long, 0.4, 0.9))
    title_is_told = (pair.new_echo_terms_in_text >= 0.85) | (pair.new_echo_terms_in_text_missing == 0)
    body = (pair.new_body_copied >= 0.9) & title_fits & has_substance & title_is_told
    footed = (
        (pair.same_title > 0)
        & (pair.earlier_body_copied >= 0.95)
        & (pair.earlier_title_tied >= 0.5)
        & (pair.growth < 0.6)
        & (pair.new_turns + pair.new_text_numbers_in_text_missing + pair.inserted + pair.prefixed == 0)
    )
    headline = (pair.new_no_body > 0) & (pair.new_title_copied == 1) & (pair.earlier_title_copied >= 0.8)
    flash = (
        ~is_long
        & (pair.growth < -0.5)
        & (pair.new_title_words_in_text_missing + pair.new_text_numbers_in_text_missing == 0)
        & (np.minimum(pair.new_title_terms_in_title, pair.new_body_terms_in_text) >= 0.75)
    )
    is_copy: Mask = body | footed | ((headline | flash) & (pair.next_day == 0))
    return is_copy
