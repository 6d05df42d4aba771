"""The model's inputs, by name. A weights file names them too, so a name must keep its meaning."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsfold.scorers.learned.evidence import Evidence, Side, evidence_of
from newsfold.scorers.learned.standing import standing
from newsfold.scorers.terms.overlap import COSINES, Floats, Mask, Overlap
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
    pair, languages = evidence_of(overlap, times), overlap.articles.heads["language"].take(overlap.new)
    columns |= {f"{zone}_cosine": overlap.cosine(zone) for zone in COSINES}
    columns |= {language: languages == number for number, language in enumerate(LANGUAGES)}
    columns |= {f"new_{name}": column for name, column in _of_side(pair.new).items()}
    columns |= {f"earlier_{name}": column for name, column in _of_side(pair.earlier).items()}
    columns |= _of_pair(pair) | _signs_of_an_update(pair)
    return pair, {name: column.astype(np.float32, copy=False) for name, column in columns.items()}


def _of_side(side: Side) -> _Columns:
    return {
        **side.found._asdict(),
        **{f"{name}_missing": column for name, column in side.missing._asdict().items()},
        "body_length": np.log(np.minimum(side.body_length, 4000) + 30),
        "title_length": np.log(np.minimum(side.title_length, 100) + 10),
        "leads": side.leads,
        "no_body": side.no_body,
        "no_title": side.no_title,
        "title_tied": side.title_tied,
        "title_echo": side.title_echo,
        "title_in_lead": side.title_in_lead,
        "numbers": side.numbers,
        "dated": side.names_a_day,
        "question": side.is_question,
        "quotation": side.is_quotation,
        "correction": side.is_correction,
        "caption": side.is_caption,
        "cut": side.is_cut,
        "title_cut": side.is_title_cut,
        "flawed": side.is_flawed,
        "garbled": side.is_garbled,
    }


def _of_pair(pair: Evidence) -> _Columns:
    return {
        **{f"shared_{name}": column for name, column in pair.new.shared._asdict().items()},
        **{name: np.log1p(count) for name, count in pair.body.edits._asdict().items()},
        **{f"title_{name}": np.log1p(count) for name, count in pair.title.edits._asdict().items()},
        "new_body_copied": pair.body.new_copied,
        "earlier_body_copied": pair.body.earlier_copied,
        "new_start_copied": pair.body.start_copied,
        "new_title_copied": pair.title.new_copied,
        "earlier_title_copied": pair.title.earlier_copied,
        "title_start_shared": np.log1p(pair.title.start_copied),
        "title_exchange": np.log1p(pair.title.is_exchange.astype(np.float32)),
        "same_title": pair.same_title * np.log(3),
        "same_body": pair.same_body,
        "same_source": pair.same_source,
        "short": np.maximum(pair.new.leads, pair.earlier.leads) < 1.5,
        "korean_headlines": pair.new.no_body & pair.earlier.no_body & pair.is_korean,
        "other_figure": pair.other_figure,
        "stock_phrase": pair.stock_phrase,
        "other_asides": pair.other_labels,
        "new_label": pair.new_label,
        "other_first_sentence": pair.other_first_sentence,
        "other_last_sentence": pair.other_last_sentence,
        "shared_day": pair.shared_day,
        "other_day": pair.new.names_a_day & pair.earlier.names_a_day & ~pair.shared_day,
        "new_day": pair.new_day,
        "growth": pair.growth,
        "next_day": np.clip((pair.hours_apart - 12) / 12, 0, 1),
    }


def _signs_of_an_update(pair: Evidence) -> _Columns:
    """An outlet seldom tells one thing twice, so the same change means more from it than from another."""
    signs = {
        "title_news": pair.title_news,
        "both_bodies_copied": pair.body.both_copied,
        "grown": np.maximum(pair.growth, 0),
        "hours_apart": np.log1p(np.minimum(pair.hours_apart, 400)),
    }
    return {
        **signs,
        **{f"same_source_{name}": pair.same_source * sign for name, sign in signs.items()},
        **{f"title_news_{name}": pair.title_news * signs[name] for name in ("both_bodies_copied", "hours_apart")},
    }
