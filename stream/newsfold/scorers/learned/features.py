"""The model's inputs, by name. A weights file names them too, so a name must keep its meaning."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsfold.scorers.learned.evidence import Evidence, evidence_of
from newsfold.scorers.learned.standing import standing
from newsfold.scorers.terms.overlap import Floats, Mask, Overlap
from newsfold.text.language import LANGUAGES

Features = dict[str, Floats]
_Columns = dict[str, NDArray[Any]]

_MOST_JUDGED = 4
_WORTH_SCORING = 0.15


def worth_judging(overlap: Overlap) -> Mask:
    """Each article's few closest candidates, if they are at all alike. The others would seldom change its verdict."""
    likeness = overlap.cosine("text") + overlap.cosine("top") + overlap.cosine("title")
    ranks = np.empty(len(likeness), np.intp)
    ranks[np.lexsort((-likeness, overlap.new))] = np.arange(len(ranks)) - np.searchsorted(overlap.new, overlap.new)
    worth: Mask = (ranks < _MOST_JUDGED) & (overlap.cosines.max(1) >= _WORTH_SCORING)
    return worth


def measure(overlap: Overlap, times: NDArray[np.int64], chosen: Mask) -> tuple[Evidence, Features]:
    """Measure the chosen pairs, which are then all that `overlap` has. The rest tell only how these stand."""
    columns: _Columns = {name: column[chosen] for name, column in standing(overlap).items()}
    overlap.keep(chosen)
    p, languages = evidence_of(overlap, times), overlap.articles.heads["language"].take(overlap.new)
    columns |= {f"{zone}_cosine": overlap.cosine(zone) for zone in ("text", "opening")}
    columns |= {language: languages == LANGUAGES.index(language) for language in ("ko", "zh", "en")}
    columns |= _what_is_shared(p) | _what_was_edited(p) | _kinds_of_article(p) | _signs_of_an_update(p)
    return p, {name: column.astype(np.float32, copy=False) for name, column in columns.items()}


def _what_is_shared(p: Evidence) -> _Columns:
    new, earlier = p.new, p.earlier
    return {
        "new_title_words_in_opening": new.found.title_words_in_opening,
        "new_title_words_in_text": new.found.title_words_in_text,
        "new_title_names_in_text": new.found.title_names_in_text,
        "new_title_numbers_in_text": new.found.title_numbers_in_text,
        "new_gist_terms_in_top": new.found.gist_terms_in_top,
        "new_opening_terms_in_text": new.found.opening_terms_in_text,
        "new_opening_names_in_text": new.found.opening_names_in_text,
        "new_text_numbers_in_text_missing": new.missing.text_numbers_in_text,
        "earlier_title_words_in_opening": earlier.found.title_words_in_opening,
        "earlier_title_names_in_text": earlier.found.title_names_in_text,
        "earlier_echo_terms_in_text": earlier.found.echo_terms_in_text,
        "earlier_text_numbers_in_text": earlier.found.text_numbers_in_text,
        "earlier_title_terms_in_title_missing": earlier.missing.title_terms_in_title,
        "earlier_gist_terms_in_top_missing": earlier.missing.gist_terms_in_top,
        "earlier_opening_names_in_text_missing": earlier.missing.opening_names_in_text,
        "shared_title_words_in_title": new.shared.title_words_in_title,
        "shared_title_names_in_text": new.shared.title_names_in_text,
        "shared_echo_terms_in_text": new.shared.echo_terms_in_text,
        "shared_opening_terms_in_text": new.shared.opening_terms_in_text,
        "shared_text_numbers_in_text": new.shared.text_numbers_in_text,
    }


def _what_was_edited(p: Evidence) -> _Columns:
    return {
        "same_title": p.same_title * np.log(3),
        "title_swaps": np.log1p(p.title.edits.swaps),
        "title_appended": np.log1p(p.title.edits.appended),
        "title_places": np.log1p(p.title.edits.places),
        "both_bodies_copied": p.body.both_copied,
        "changes": np.log1p(p.body.edits.changes),
        "changed_figures": np.log1p(p.body.edits.changed_figures),
        "other_figure": p.other_figure,
        "stock_phrase": p.stock_phrase,
    }


def _kinds_of_article(p: Evidence) -> _Columns:
    new, earlier = p.new, p.earlier
    return {
        "short": np.maximum(new.leads, earlier.leads) < 1.5,
        "korean_headlines": new.no_body & earlier.no_body & p.is_korean,
        "new_title_length": np.log(np.minimum(new.title_length, 100) + 10),
        "new_body_length": np.log(np.minimum(new.body_length, 4000) + 30),
        "new_question": new.is_question,
        "new_quotation": new.is_quotation,
        "new_caption": new.is_caption,
        "new_garbled": new.is_garbled,
        "earlier_quotation": earlier.is_quotation,
        "earlier_cut": earlier.is_cut,
        "earlier_numbers": earlier.numbers,
        "earlier_title_echo": earlier.title_echo,
    }


def _signs_of_an_update(p: Evidence) -> _Columns:
    """An outlet seldom tells one thing twice, so the same change means more from it than from another."""
    hours_apart = np.log1p(np.minimum(p.hours_apart, 400))
    return {
        "hours_apart": hours_apart,
        "next_day": np.clip((p.hours_apart - 12) / 12, 0, 1),
        "new_day": p.new_day,
        "earlier_dated": p.earlier.names_a_day,
        "growth": p.growth,
        "grown": np.maximum(p.growth, 0),
        "title_news": p.title_news,
        "title_news_both_bodies_copied": p.title_news * p.body.both_copied,
        "same_source": p.same_source,
        "same_source_hours_apart": p.same_source * hours_apart,
        "same_source_both_bodies_copied": p.same_source * p.body.both_copied,
    }
