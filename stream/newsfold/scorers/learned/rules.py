"""Near copies are judged by their difference. These rules overrule the model.

A rule is a function from `Evidence` to a mask, which is true for the pairs where the rule holds. Events name it by its
function's name. To add one, write the function and put it in `KEEPING`, where the first rule that holds decides.
Then give it a pair in tests/scorers/learned/test_rules.py, a sentence in pair/wording.py and a row in docs/accuracy.md.
"""

# NumPy's stubs lose the type of a mask that is made of several.
# mypy: warn-return-any=False

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from newsfold.scorers.learned.edits import NEAR_COPY
from newsfold.scorers.learned.evidence import Evidence
from newsfold.scorers.terms.overlap import Floats, Mask

Rule = Callable[[Evidence], Mask]

# How much the terms weigh that one article lacks, on the scale of `Side.missing`.
A_WORD = 0.45
A_RARE_WORD = 1.0
A_NAME = 1.4

# The share of a text's words that stand in the other text, in the same order.
WHOLLY = 0.95
NEARLY_ALL = 0.9
LARGELY = 0.7
"""More than two outlets share when each rewrites one press release."""
MOSTLY = 0.6
LIKE_TITLE = 0.65
"""A headline of six words with two of them changed."""

SHORT = 1.2
"""The length in leads of a flash, a notice or a feed's summary."""
BRIEF = 1.6
"""The length in leads of two or three sentences."""
FEW_PLACES = 3
"""Someone who edits a text in no more places than this meant each change."""
MANY_PLACES = 8
"""A text that differs in more places than this was written anew."""


def is_short(p: Evidence) -> Mask:
    """The new article is a short item, or there are only titles to compare."""
    return p.lacks_a_body | ((p.new.leads < SHORT) & ~p.new.is_caption)


def is_near_copy(p: Evidence) -> Mask:
    """Most of each body stands in the other, in the same order."""
    return p.body.both_copied >= LARGELY


def is_rewritten(p: Evidence) -> Mask:
    """It is another outlet's own version, perhaps of one press release."""
    differs_throughout = (p.body.one_copied < NEAR_COPY) | (p.body.edits.places > MANY_PLACES)
    return differs_throughout & ~p.same_source & ~is_short(p)


def is_retouched(p: Evidence) -> Mask:
    """It is the same body but for a few places."""
    return (p.body.one_copied >= 0.8) & (p.body.edits.places <= FEW_PLACES)


def is_extended(p: Evidence) -> Mask:
    """It is the old body as it was, with perhaps more before or after it."""
    loses_nothing = (p.body.edits.swaps == 0) | (p.earlier.missing.body_terms_in_text == 0)
    return (p.body.earlier_copied >= NEARLY_ALL) & (p.body.edits.places == 0) & loses_nothing


def unreadable(p: Evidence) -> Mask:
    """A wall, an error page or garbled text stands in for nothing but itself."""
    is_again = (p.same_title | p.new.no_title) & (p.same_body | p.new.no_body)
    is_no_clearer = p.new.is_garbled | ~p.earlier.is_garbled
    return p.earlier.is_flawed & ~(is_again & is_no_clearer)


def stray_body(p: Evidence) -> Mask:
    """One of the two has a body that does not belong to its title. The titles of a photo series often do not fit."""
    new, earlier = p.new, p.earlier
    unrelated_titles = p.title_cosine < 0.05
    titles_differ = p.title_cosine < np.where(is_short(p), 0.25, 0.5)  # An excerpt often says little of its title.
    fits_worse = earlier.title_tied < np.maximum(0.45, new.title_tied - 0.15 - p.title_cosine / 2)
    # A long body has many of a title's words by chance, but not nearly all.
    fits_by_chance = unrelated_titles & (earlier.title_in_lead < 0.3) & (earlier.title_tied < NEARLY_ALL)
    is_retitled = p.same_source & (p.title_cosine > 0.2) & (earlier.title_in_lead > 0.4)  # Both titles fit.
    hardly_fits = new.title_tied < 0.12
    one_body = (p.body.one_copied >= 0.75) & ~(new.is_caption & earlier.is_caption)
    under_two_titles = one_body & titles_differ & ((fits_worse & ~is_retitled) | fits_by_chance | hardly_fits)

    is_untied = (earlier.title_tied < 0.3) & (earlier.title_in_lead < 0.15) & (earlier.leads > SHORT)
    like_a_stray = is_untied & unrelated_titles & (p.body_cosine >= 0.2) & ~earlier.is_caption
    two_bodies = p.same_title & ~p.lacks_a_body & (p.body_cosine < 0.15) & (new.leads + earlier.leads > 4)
    return ~p.lacks_a_title & (under_two_titles | like_a_stray | two_bodies)


def correction(p: Evidence) -> Mask:
    """The new title is marked as a correction."""
    return p.new.is_correction & ~p.earlier.is_correction


def changed_figure(p: Evidence) -> Mask:
    """A figure is changed anywhere in a near copy, or in the title or the lead of any article."""
    body = p.body.edits
    in_a_copy = (body.changed_figures > 0) & ((p.body.one_copied >= NEARLY_ALL) | is_retouched(p))
    throughout = (body.changed_figures > 1) & is_near_copy(p)
    one_short_addition = (p.body.earlier_copied >= WHOLLY) & (body.changes == 1) & (body.inserted <= 12)
    added = (body.added_figures > 0) & one_short_addition
    in_title = (p.title.edits.changed_figures > 0) & ((p.title.both_copied >= LIKE_TITLE) | (body.changed_figures > 0))
    each_title_has_its_own = np.maximum(p.new.found.title_numbers_in_text, p.earlier.found.title_numbers_in_text) < 0.3
    return in_a_copy | throughout | added | in_title | each_title_has_its_own | p.other_figure


def negation(p: Evidence) -> Mask:
    """A negation is put into a near copy, or taken out."""
    in_body, in_title = p.body.edits.negations > 0, p.title.edits.negations > 0
    return (in_body & is_retouched(p)) | (in_title & (in_body | p.lacks_a_body))


def fuller_text(p: Evidence) -> Mask:
    """There is much more text after a cut-off one, a flash or a bare headline."""
    new, earlier = p.new, p.earlier
    # The surer it is that the two are one article, the less growth it takes.
    enough_growth = np.select([p.body.earlier_copied >= WHOLLY, p.same_title], [0.15, 0.35], 0.8)
    was_cut = earlier.is_cut & (p.growth > enough_growth)
    continues = is_extended(p) & (p.growth > np.where(p.other_last_sentence, 0.35, 0.55))
    was_a_flash = (p.growth > 1) & (earlier.leads < 1) & ~new.is_cut
    was_one_line = ~p.lacks_a_body & ~new.is_cut & (new.leads > np.maximum(5 * earlier.leads, 1))
    return ((new.leads > 1.3) & (was_cut | continues | was_a_flash)) | was_one_line


def changed_headline(p: Evidence) -> Mask:
    """The old headline is nearly whole, with a word that the earlier article lacks, or with its actors exchanged."""
    title, body, missing = p.title.edits, p.body.edits, p.new.missing
    at_one_place = title.changes == 1
    # Korean outlets space a headline in their own ways, so its terms may say more than its wording.
    by_terms = np.where(p.is_korean & (p.title.earlier_copied >= 0.5), p.earlier.found.title_terms_in_title, 0)
    enough = np.select([p.lacks_a_body & at_one_place, title.changes <= 2], [0.39, 0.64], 0.85)
    old_title_stays = np.maximum(p.title.earlier_copied, by_terms) >= enough

    # An excerpt lacks most of its report's words, so another outlet's own headline over one is left to the model.
    is_other_excerpt = p.new.is_cut & ~p.lacks_a_body & ~p.same_source & ~at_one_place
    has_new_word = (missing.title_words_in_text > 0) | (missing.title_numbers_in_text > 0)
    in_a_short_item = is_short(p) & has_new_word & ~is_other_excerpt
    only_adds = (p.title.earlier_copied == 1) & (title.changes > 0)
    one_new_term = at_one_place & (p.title.both_copied >= LIKE_TITLE) & (missing.title_terms_in_text > 0)
    in_a_bare_title = p.lacks_a_body & (only_adds | one_new_term)
    in_a_copy = (p.title_news > A_WORD) & is_near_copy(p) & ~p.new.is_caption
    exchanged = p.title.is_exchange & (is_short(p) | (body.swaps > 0))
    return ~p.same_title & ((old_title_stays & (in_a_short_item | in_a_bare_title | in_a_copy)) | exchanged)


def outcome(p: Evidence) -> Mask:
    """A short item repeats the earlier one's setting, with a word of its own that may tell what came of it.

    A word that stands in both its headline and its body is what happened. Between two flashes, a new word in each
    counts too, and so does one in a bare headline. It may be only a synonym, but a repeat is the lesser fault.
    """
    new = p.new
    longest = np.where(p.earlier.leads < BRIEF, BRIEF, 1)
    is_brief = ~new.no_body & (new.leads < longest) & ~new.is_cut & ~new.is_caption
    in_both = (new.missing.echo_words_in_text > A_WORD) & (new.found.lead_terms_in_text > 0.45)
    in_title = (new.missing.title_words_in_text > A_WORD) & ~p.same_title
    in_lead = (new.missing.lead_terms_in_text > A_WORD) & (new.found.lead_terms_in_text > 0.55)
    in_each = in_title & in_lead & (new.leads < 1) & (p.earlier.leads < SHORT)
    in_a_bare_title = in_title & new.no_body & ~new.is_title_cut & (new.found.title_terms_in_text > 0.6)
    return (is_brief & (in_both | in_each)) | in_a_bare_title


def shortened_headline(p: Evidence) -> Mask:
    """A headline that loses a word or two, such as "may" or "deputy", may now say something else."""
    cut = p.title.edits.shortest_cut
    is_small = (cut > 0) & (cut <= np.where(p.is_chinese, 4, 2))
    loses = is_small & (p.earlier.missing.title_terms_in_title > 0) & ~p.same_title & ~p.new.is_title_cut
    adds_nothing = p.new.missing.title_terms_in_title == 0
    has_new_lead = (p.body.both_copied >= MOSTLY) & (p.body.edits.swaps > 0)
    body_loses_it_too = has_new_lead & (p.earlier.missing.echo_terms_in_text > 0)
    return loses & adds_nothing & (p.new.no_body | body_loses_it_too)


def other_subject(p: Evidence) -> Mask:
    """One template is filled in for something else: in the titles, in a label, or in a list under one title."""
    new, earlier = p.new, p.earlier
    both_short = is_short(p) & (earlier.leads < SHORT)
    are_excerpts = new.is_cut & earlier.is_cut & (new.leads >= 0.8)
    are_notices = both_short & ~p.lacks_a_body & ~are_excerpts
    is_template = (p.body.one_copied >= MOSTLY) & (p.title.both_copied >= 0.5) & ~new.is_caption
    titles_differ = np.minimum(new.missing.title_terms_in_text, earlier.missing.title_terms_in_text) > A_WORD
    bodies_agree = np.minimum(p.title_news, earlier.missing.echo_terms_in_text) > A_WORD
    in_titles = is_template & titles_differ & (bodies_agree | are_notices)
    is_copy = p.body.both_copied >= NEARLY_ALL
    in_label = both_short & p.new_label & ((p.title.both_copied >= LIKE_TITLE) | (p.lacks_a_title & is_copy))
    bodies_differ = np.maximum(new.found.body_terms_in_text, earlier.found.body_terms_in_text) < 0.6
    return in_titles | in_label | (are_notices & p.same_title & bodies_differ)


def changed_label(p: Evidence) -> Mask:
    """What was set aside as noise is all that tells two items of one outlet apart. It does not change its own name."""
    is_copy = p.same_title | (p.lacks_a_title & (p.body.both_copied >= NEARLY_ALL))
    is_notice = (p.new.leads < 2 * BRIEF) & (p.body.both_copied == 1) & ~p.same_body
    return is_copy & (p.other_asides | (p.other_recurring & is_notice))


def changed_word(p: Evidence) -> Mask:
    """A copy is word for word, but for a word or a name at one place or a few."""
    new, earlier, body = p.new, p.earlier, p.body.edits
    same_ends = np.maximum(body.prefixed, body.appended) <= 2
    is_copy = (p.body.both_copied >= np.where(is_short(p), MOSTLY, 0.85)) & same_ends & ~new.is_caption
    both_lack = np.minimum(new.missing.body_terms_in_text, earlier.missing.body_terms_in_text)
    # In Korean and Chinese, spacing or a particle alone changes the wording, and a term may only join two words.
    a_word = (p.is_korean | p.is_chinese) * np.where(new.leads < 0.6, 0.3, 0.6)
    ends_in_half_a_word = new.is_cut & (body.appended > 0)
    is_a_word = (both_lack >= a_word) | (p.is_korean & (body.even_swaps == 1))
    replaced = (body.swaps == 1) & is_a_word & ~ends_in_half_a_word
    few_words_added = (body.places == 1) & (body.inserted >= 1) & (body.inserted <= 3)
    added_to_lead = few_words_added & (new.missing.lead_terms_in_text > np.maximum(a_word, A_WORD))

    few_swaps = (body.swaps == body.changes) & (body.changes >= 2) & (body.changes <= FEW_PLACES)
    has_like_title = (p.title.both_copied >= LIKE_TITLE) | p.lacks_a_title
    reworded = few_swaps & (both_lack > np.where(p.is_chinese, A_NAME, np.maximum(a_word, A_WORD))) & has_like_title
    return is_copy & (((body.changes == 1) & (replaced | added_to_lead)) | reworded)


def new_sentence(p: Evidence) -> Mask:
    """It is the old text with a statement added, or with a new lead that the title bears out."""
    body, missing = p.body.edits, p.new.missing
    at_top = is_extended(p) & (body.prefixed >= 3) & p.other_first_sentence
    at_end = is_extended(p) & (body.appended >= 2) & p.other_last_sentence
    inside = (body.inserted >= 3) & (body.places == 1) & (body.swaps <= 1) & (p.body.earlier_copied >= WHOLLY)
    is_update = p.same_title | (p.title_news > A_WORD) | p.new.no_title
    added = (at_top | ((at_end | inside) & is_update)) & (missing.body_terms_in_text > A_RARE_WORD)
    starts_anew = (p.body.start_copied < 0.85) & p.other_first_sentence
    lead_has_news = np.minimum(p.title_news, missing.gist_terms_in_top) > A_RARE_WORD
    new_lead = starts_anew & lead_has_news & (p.body.both_copied >= MOSTLY) & ~is_rewritten(p)
    return ~p.new.is_caption & (added | new_lead)


def later_day(p: Evidence) -> Mask:
    """The dates do not tell the two apart, but a new lead names another day, under a title that tells more."""
    names_another_day = (p.hours_apart < 0.01) & p.new_day & p.earlier.names_a_day
    return names_another_day & (p.new.found.lead_terms_in_text < 0.6) & (p.title_news > A_NAME)


def plain_copy(p: Evidence) -> Mask:
    """It is the same body or a part of it, under a title that it bears out; or the same headline or post on one day."""
    new = p.new
    title_is_told = (new.found.echo_terms_in_text >= 0.85) | (new.missing.echo_terms_in_text == 0)
    title_fits = p.same_title | (title_is_told & (p.body.start_copied >= 0.8))
    has_substance = (new.found.title_terms_in_text >= 0.6) | (~is_short(p) & (p.body.earlier_copied >= 0.4))
    same_body = (p.body.new_copied >= NEARLY_ALL) & title_fits & has_substance
    same_headline = new.no_body & p.same_title
    same_post = new.no_title & p.earlier.no_title & (p.body.both_copied == 1)
    return same_body | ((same_headline | same_post) & (p.hours_apart < 18))


UNLINKING: list[Rule] = [unreadable, stray_body]
"""Such a pair is evidence of nothing, not even of one story."""
KEEPING: list[Rule] = [
    correction,
    changed_figure,
    negation,
    fuller_text,
    changed_headline,
    shortened_headline,
    other_subject,
    changed_label,
    changed_word,
    new_sentence,
    outcome,
    later_day,
]
DROPPING: list[Rule] = [plain_copy]
RULES = tuple(rule.__name__ for rule in (*UNLINKING, *KEEPING, *DROPPING))

_HARDLY_ANY, _SURE = 0.0001, 0.97


def first_rule(p: Evidence) -> NDArray[np.intp]:
    """The number in `RULES` of the first rule that holds, from 1. It is 0 where none does."""
    holds = [rule(p) for rule in (*UNLINKING, *KEEPING, *DROPPING)]
    return np.select(holds, list(range(1, len(holds) + 1)), 0)


def ruled(p: Evidence, match: Floats, story: Floats) -> tuple[Floats, Floats, list[str | None]]:
    """The model's two scores as the first rule that holds leaves them, and that rule's name."""
    number = first_rule(p)
    unlinks, drops = (number > 0) & (number <= len(UNLINKING)), number > len(UNLINKING) + len(KEEPING)
    # With a match of exactly 0, no less alike candidate may hide the article. In a rewrite, a change may not be meant.
    kept = np.where(is_rewritten(p) & ~correction(p), _HARDLY_ANY, 0)
    match = np.select([drops, number > 0], [np.maximum(match, _SURE), kept], np.maximum(match, _HARDLY_ANY))
    return match, np.where(unlinks, 0, np.maximum(story, match)), [RULES[n - 1] if n else None for n in number.tolist()]
