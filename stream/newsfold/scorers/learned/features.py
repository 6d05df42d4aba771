"""All that the learned scorer knows about a pair, as named columns."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsfold.scorers.learned.edits import has_other_figure, shares_only_its_end, wording_features
from newsfold.scorers.learned.standing import A_WORD, CLOSE, standing
from newsfold.scorers.terms.overlap import COSINES, Floats, Mask, Overlap, roles, zones
from newsfold.scorers.terms.packing import FLAGS
from newsfold.text.language import LANGUAGES, LEAD

Features = dict[str, Floats]
Heads = NDArray[np.void]

_SHARES = (
    "title_terms_in_text",
    "title_terms_in_top",
    "title_terms_in_title",
    "title_words_in_text",
    "title_words_in_opening",
    "title_words_in_title",
    "title_names_in_text",
    "title_numbers_in_text",
    "echo_terms_in_text",
    "gist_terms_in_top",
    "lead_terms_in_text",
    "lead_terms_in_opening",
    "opening_names_in_text",
    "top_numbers_in_text",
    "opening_terms_in_text",
    "body_terms_in_text",
    "text_numbers_in_text",
)
"""How much of one article's zone and kind of term is found in a zone of the other."""
_PARTS = [share.split("_") for share in _SHARES]
_SHARE_ROLES = np.stack([roles(zone, kind) for zone, kind, _, _ in _PARTS])
_SHARE_CELLS = np.stack([np.outer(roles(zone, kind), zones(other)).ravel() for zone, kind, _, other in _PARTS])
_EVIDENCE = (
    "title_terms_in_title",
    "title_words_in_title",
    "title_numbers_in_text",
    "opening_names_in_text",
    "text_numbers_in_text",
    "top_numbers_in_text",
)
_OWN_ROLES = np.stack([roles("title"), roles("echo"), roles("gist"), roles("text", "numbers"), roles("text")])
_LEADS = np.array([LEAD[language] for language in LANGUAGES], np.float32)
_TOP = 20
"""The words of a body in which a figure counts as one of the main facts."""
_MOST_JUDGED = 4
_WORTH_SCORING = 0.15


def worth_judging(overlap: Overlap) -> Mask:
    """Each article's few closest candidates, if they are at all alike. The others would seldom change its verdict."""
    likeness = overlap.cosine("text") + overlap.cosine("top") + overlap.cosine("title")
    ranks = np.empty(len(likeness), np.intp)
    ranks[np.lexsort((-likeness, overlap.new))] = np.arange(len(ranks)) - np.searchsorted(overlap.new, overlap.new)
    worth: Mask = (ranks < _MOST_JUDGED) & (overlap.cosines.max(1) >= _WORTH_SCORING)
    return worth


def pair_features(overlap: Overlap, times: NDArray[np.int64], chosen: Mask) -> Features:
    """Of the chosen pairs, which are then all that `overlap` has. The rest tell only how these stand among them."""
    features = {name: column[chosen] for name, column in standing(overlap).items()}
    overlap.keep(chosen)
    ours, theirs = overlap.articles.heads.take(overlap.new), overlap.articles.heads.take(overlap.earlier)
    features |= {f"{zone}_cosine": overlap.cosine(zone) for zone in COSINES}
    features |= _side(overlap, ours, of_new=True) | _side(overlap, theirs, of_new=False)
    same_body = _same(ours, theirs, "body")
    features |= wording_features(overlap, features["new_lead_terms_in_text"], same_body)
    hours = np.abs(times.take(overlap.new) - times.take(overlap.earlier)) / 3600
    shared_day, both_dated = ours["days"] & theirs["days"] != 0, (ours["days"] != 0) & (theirs["days"] != 0)
    same_words = features["new_title_copied"] + features["earlier_title_copied"] == 2
    same_title = _same(ours, theirs, "title") | (same_words & (features["new_title_words_in_text_missing"] == 0))
    more: dict[str, NDArray[Any]] = {
        "same_title": same_title * np.log(3),
        "same_body": same_body,
        "same_source": _same(ours, theirs, "source"),
        "short": np.maximum(features["new_leads"], features["earlier_leads"]) < 1.5,
        "korean_headlines": features["new_no_body"]
        * features["earlier_no_body"]
        * (ours["language"] == LANGUAGES.index("ko")),
        "other_figure": _other_figures(overlap, features, ours["language"] == LANGUAGES.index("ko")),
        "stock_phrase": _stock_phrases(overlap, _same(ours, theirs, "last_clause") & ~same_title),
        "other_asides": _differ(ours, theirs, "labels"),
        "new_label": (ours["labels"] != theirs["labels"]) & (ours["labels"] != 0),
        "other_first_sentence": _differ(ours, theirs, "first_sentence"),
        "other_last_sentence": _differ(ours, theirs, "last_sentence"),
        "shared_day": shared_day,
        "other_day": both_dated & ~shared_day,
        "new_day": ours["days"] & ~theirs["days"] != 0,
        "growth": np.clip(np.log((ours["body_length"] + 60.0) / (theirs["body_length"] + 60.0)), -1, 3),
        "hours_apart": np.log1p(np.minimum(hours, 400)),
        "next_day": np.clip((hours - 12) / 12, 0, 1),
        **{language: ours["language"] == number for number, language in enumerate(LANGUAGES)},
    }
    features |= {name: column.astype(np.float32) for name, column in more.items()}
    return features | _signs_of_an_update(features)


def _signs_of_an_update(features: Features) -> Features:
    """An outlet seldom tells one thing twice, so the same change means more from it than from another.

    `title_news` is the weight of the words that the new title and its own body share, and the earlier article lacks.
    """
    news = np.minimum(features["new_echo_terms_in_text_missing"], features["new_title_words_in_text_missing"])
    copied = np.minimum(features["new_body_copied"], features["earlier_body_copied"])
    signs = {"title_news": news, "both_bodies_copied": copied, "grown": np.maximum(features["growth"], 0)}
    own = signs | {"hours_apart": features["hours_apart"]}
    return {
        **signs,
        **{f"same_source_{name}": features["same_source"] * sign for name, sign in own.items()},
        **{f"title_news_{name}": news * own[name] for name in ("both_bodies_copied", "hours_apart")},
    }


def _same(ours: Heads, theirs: Heads, field: str) -> Mask:
    same: Mask = (ours[field] == theirs[field]) & (ours[field] != 0)
    return same


def _differ(ours: Heads, theirs: Heads, field: str) -> Mask:
    differ: Mask = (ours[field] != theirs[field]) & (ours[field] != 0) & (theirs[field] != 0)
    return differ


def _side(overlap: Overlap, heads: Heads, *, of_new: bool) -> Features:
    """One article of the pair: what it is like, and how much of it the other has."""
    totals = overlap.articles.totals.take(overlap.new if of_new else overlap.earlier, 0).T
    found, total = _SHARE_CELLS @ overlap.found(of_new=of_new).T, _SHARE_ROLES @ totals
    title, echo, gist, numbers, text = _OWN_ROLES @ totals
    leads = heads["body_length"] / _LEADS.take(heads["language"])
    own = {
        **dict(zip(_SHARES, (found + 1) / (total + 2), strict=True)),  # a half where there is nothing to find
        **dict(zip((f"{share}_missing" for share in _SHARES), np.log1p((total - found) / A_WORD), strict=True)),
        "body_length": np.log(np.minimum(heads["body_length"], 4000) + np.float32(30)),
        "title_length": np.log(np.minimum(heads["title_length"], 100) + np.float32(10)),
        "leads": np.minimum(leads, 3),
        "no_body": heads["body_tokens"] == 0,
        "no_title": heads["title_tokens"] == 0,
        "title_tied": (echo + 1) / (title + 2),
        "title_echo": np.log1p(echo / A_WORD),
        "title_in_lead": (gist + 1) / (title + 2),
        "numbers": np.sqrt(numbers / (text + 1)),
        "dated": heads["days"] != 0,
        **{flag: heads["flags"] >> bit & 1 for bit, flag in enumerate(FLAGS)},
    }
    side = "new" if of_new else "earlier"
    features = {f"{side}_{name}": column.astype(np.float32, copy=False) for name, column in own.items()}
    return features | {f"shared_{each}": np.log1p(found[_SHARES.index(each)] / A_WORD) for each in _EVIDENCE if of_new}


def _other_figures(overlap: Overlap, features: Features, by_one_word: Mask) -> Mask:
    articles, found = overlap.articles, np.zeros(len(overlap.new), np.bool_)
    both_lack = np.minimum(
        features["new_top_numbers_in_text_missing"], features["earlier_text_numbers_in_text_missing"]
    )
    rows = np.flatnonzero((both_lack > 0) & (features["top_cosine"] >= CLOSE))
    texts = (part(side[rows]) for side in (overlap.new, overlap.earlier) for part in (articles.titles, articles.bodies))
    found[rows] = [
        has_other_figure(title + body, old_title + old_body, len(title) + _TOP, by_one_word=by_one)
        for title, body, old_title, old_body, by_one in zip(*texts, by_one_word[rows].tolist(), strict=True)
    ]
    return found


def _stock_phrases(overlap: Overlap, same_clause: Mask) -> Mask:
    found, titles = same_clause & (overlap.cosine("body") < _WORTH_SCORING), overlap.articles.titles
    found[found] = list(map(shares_only_its_end, titles(overlap.new[found]), titles(overlap.earlier[found])))
    return found
