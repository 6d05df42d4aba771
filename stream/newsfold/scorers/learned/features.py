"""All that the learned scorer knows about a pair, as named columns."""

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq, Prefix

from newsfold.scorers.learned.edits import Edits, edits, is_exchange, is_respelling
from newsfold.scorers.terms.measures import COSINES, SHARE_NAMES, Measures, roles
from newsfold.scorers.terms.overlap import Articles, Floats
from newsfold.scorers.terms.packing import Unpacked
from newsfold.text.cues import CUES
from newsfold.text.language import LANGUAGES
from newsfold.text.qualifiers import Qualified, compare_qualifiers
from newsfold.text.stages import DEATH, FALL, GRAVE, INJURY, RISE
from newsfold.text.weights import STEPS

_SIDES = ("new", "earlier")
_OWN = ("body_length", "title_length", "no_body", "no_title", "title_tied", "title_in_lead", "numbers", *CUES)
_ALIGNED = ("new_body_copied", "earlier_body_copied", "new_title_copied", "earlier_title_copied", "new_start_copied")
_TITLE_EDITS = ("title_changed_figures", "title_negations", "title_swaps")
_FURTHER = ("respelled", "same_title", "title_start_shared", "title_exchange")
_EVIDENCE = ("title_terms_in_title", "opening_names_in_text", "text_numbers_in_text")
_EVIDENCE_COLUMNS = [SHARE_NAMES.index(share) for share in _EVIDENCE]
FEATURES = (
    *(f"{zone}_cosine" for zone in COSINES),
    *(f"{side}_{share}{form}" for side in _SIDES for form in ("", "_missing") for share in SHARE_NAMES),
    *(f"{side}_{name}" for side in _SIDES for name in _OWN),
    *_ALIGNED,
    *_TITLE_EDITS,
    *Edits._fields,
    *_FURTHER,
    *("new_title_turns", "earlier_title_turns", "new_turns", "shared_title_turns", "new_death", "new_toll"),
    *("new_title_death", "higher_toll", "same_toll", "grave_end", "reversed"),
    *("came_true", "lead_came_true", "other_title_province", "other_province", "shared_province", "other_asides"),
    *Qualified._fields,
    *("shared_day", "other_day", "new_day", "new_dated", "earlier_dated"),
    *(f"shared_{share}" for share in _EVIDENCE),
    *("growth", "same_source", "same_page", "hours_apart", "next_day", *LANGUAGES),
)
COLUMN = {name: column for column, name in enumerate(FEATURES)}

_OWN_ROLES = np.stack([roles("title"), roles("echo"), roles("gist"), roles("text", "numbers"), roles("text")], axis=1)
_WORTH_ALIGNING = 0.4
"""The cosine below which two texts are taken to share no wording."""
_NEAR_COPY = 0.68
_NEAR_TITLE = 0.6
_START = 40
_SAME_BACKGROUND = 0.5
BRIEF = 150
"""The characters of a body that tells little more than its title."""

Features = NDArray[np.float32]


def pair_features(articles: Unpacked, times: NDArray[np.int64], new: Articles, earlier: Articles) -> Features:
    measures = Measures(articles, new, earlier)
    ours, theirs = measures.new, measures.earlier
    hours = np.abs(times.take(new) - times.take(earlier)) / 3600
    wording = _wording(articles, measures, new, earlier)
    columns = [
        measures.cosines,
        *_shares(measures.new_found, measures.new_total),
        *_shares(measures.earlier_found, measures.earlier_total),
        *_own(ours),
        *_own(theirs),
        wording,
        *_turns(ours, theirs),
        *_grave_turns(ours, theirs),
        *_subjects(ours, theirs),
        _qualifiers(articles, measures, wording, new, earlier),
        *_days(ours["days"], theirs["days"]),
        np.log1p(measures.new_found[:, _EVIDENCE_COLUMNS] / (4 * STEPS)),
        np.clip(np.log((ours["body_length"] + 60.0) / (theirs["body_length"] + 60.0)), -1, 3),
        _same(ours, theirs, "source"),
        _same(ours, theirs, "id") | _same(ours, theirs, "url"),
        np.log1p(np.minimum(hours, 400)),
        np.clip((hours - 12) / 12, 0, 1),
        ours["language"][:, None] == np.arange(len(LANGUAGES)),
    ]
    return np.column_stack(columns).astype(np.float32)


def _same(ours: NDArray[np.void], theirs: NDArray[np.void], field: str) -> NDArray[np.bool_]:
    same: NDArray[np.bool_] = (ours[field] == theirs[field]) & (ours[field] != 0)
    return same


def _shares(found: Floats, total: Floats) -> list[Floats]:
    """The share that is found, a half where there is nothing to find; and the weight that is missing."""
    return [np.minimum((found + 1) / (total + 2), 1), np.log1p(np.maximum(total - found, 0) / (4 * STEPS))]


def _own(heads: NDArray[np.void]) -> list[NDArray[np.generic]]:
    title, echo, gist, numbers, text = (heads["weights"] @ _OWN_ROLES).T
    return [
        np.log(np.minimum(heads["body_length"], 4000) + 30.0),
        np.log(np.minimum(heads["title_length"], 100) + 10.0),
        heads["body_tokens"] == 0,
        heads["title_tokens"] == 0,
        (echo + 1) / (title + 2),
        (gist + 1) / (title + 2),
        np.sqrt(numbers / (text + 1)),
        heads["cues"][:, None] >> np.arange(len(CUES)) & 1,
    ]


def _turns(ours: NDArray[np.void], theirs: NDArray[np.void]) -> list[NDArray[np.generic]]:
    """Stages of a story that one of the two mentions and the other does not."""
    return [
        ours["title_stages"] & ~theirs["stages"] != 0,
        theirs["title_stages"] & ~ours["stages"] != 0,
        np.sqrt(np.bitwise_count(ours["stages"] & ~theirs["stages"]), dtype=np.float64),
        ours["title_stages"] & theirs["title_stages"] != 0,
        ours["stages"] & ~theirs["stages"] & DEATH != 0,
        ours["title_stages"] & (DEATH | INJURY) != 0,
    ]


def _grave_turns(ours: NDArray[np.void], theirs: NDArray[np.void]) -> list[NDArray[np.generic]]:
    untold = ~(theirs["stages"] | theirs["end_stages"])
    directions = ours["title_stages"] & (RISE | FALL), theirs["title_stages"] & (RISE | FALL)
    ended = theirs["cues"] & ~ours["cues"]
    return [
        ours["title_stages"] & untold & DEATH != 0,
        (ours["toll"] > theirs["toll"]) & (theirs["toll"] > 0),
        (ours["toll"] == theirs["toll"]) & (theirs["toll"] > 0),
        ours["end_stages"] & untold & GRAVE != 0,
        (directions[0] ^ directions[1] == RISE | FALL) & (np.minimum(*directions) > 0),
        *(ended >> CUES.index(cue) & 1 for cue in ("ahead", "lead_ahead")),
    ]


def _subjects(ours: NDArray[np.void], theirs: NDArray[np.void]) -> list[NDArray[np.generic]]:
    """Signs that each of the two is about something that the other is not."""
    shared = ours["provinces"] & theirs["provinces"] != 0

    def both_have(field: str) -> NDArray[np.bool_]:
        both: NDArray[np.bool_] = (ours[field] != 0) & (theirs[field] != 0)
        return both

    crossed = ours["title_provinces"] & theirs["provinces"] | theirs["title_provinces"] & ours["provinces"]
    return [
        both_have("title_provinces") & (crossed == 0),
        both_have("provinces") & ~shared,
        shared,
        both_have("asides") & (ours["asides"] != theirs["asides"]),
    ]


def _qualifiers(articles: Unpacked, measures: Measures, wording: Floats, new: Articles, earlier: Articles) -> Floats:
    """For like headlines over bodies that tell little else: short ones, or two leads over the same background."""
    found = np.zeros((len(new), len(Qualified._fields)))
    is_brief = (measures.new["body_length"] < BRIEF) | (measures.earlier["body_length"] == 0)
    shares_text = wording[:, :2].min(1) >= _SAME_BACKGROUND
    alike = (measures.cosine("title") >= _WORTH_ALIGNING) & ~_same(measures.new, measures.earlier, "first_sentence")
    for row in np.flatnonzero((is_brief | shares_text) & alike).tolist():
        headlines = articles.headline(new[row]), articles.headline(earlier[row])
        if headlines[0] != headlines[1] and not _start_alike(articles.body(new[row]), articles.body(earlier[row])):
            found[row] = compare_qualifiers(*headlines, LANGUAGES[measures.new["language"][row]])
    return found


def _start_alike(first: str, second: str) -> bool:
    """Word for word, but for a byline or a dateline in front of one."""
    return bool(first and second) and (first[:_START] in second[: 2 * _START] or second[:_START] in first[: 2 * _START])


def _days(ours: NDArray[np.uint32], theirs: NDArray[np.uint32]) -> list[NDArray[np.generic]]:
    shared, both_dated = ours & theirs != 0, (ours != 0) & (theirs != 0)
    return [shared, both_dated & ~shared, ours & ~theirs != 0, ours != 0, theirs != 0]


def _wording(articles: Unpacked, measures: Measures, new: Articles, earlier: Articles) -> Floats:
    """How much is the same word for word, and what was changed there. Zeros for the many pairs that are far apart."""
    body_shares, title_shares, start_share = np.zeros((len(new), 2)), np.zeros((len(new), 2)), np.zeros(len(new))
    title_edits, body_edits = np.zeros((len(new), len(_TITLE_EDITS))), np.zeros((len(new), len(Edits._fields)))
    respelled, title_likeness = np.zeros(len(new)), np.zeros((len(new), 3))
    ours, theirs = new.tolist(), earlier.tolist()
    contained = np.maximum(measures.cosine("body"), measures.new_share("lead_terms_in_text") / 2)
    for row in np.flatnonzero(contained >= _WORTH_ALIGNING).tolist():
        body, earlier_body = articles.body(ours[row]), articles.body(theirs[row])
        if body and earlier_body:
            copied = LCSseq.similarity(body, earlier_body)
            start = body[:_START]
            body_shares[row] = copied / len(body), copied / len(earlier_body)
            start_share[row] = LCSseq.similarity(start, earlier_body[: 3 * _START]) / len(start)
            if body != earlier_body and copied >= _NEAR_COPY * min(len(body), len(earlier_body)):
                found = edits(body, earlier_body)
                names = (articles.facts(article).names for article in (ours[row], theirs[row]))
                body_edits[row], respelled[row] = found, found.swaps and is_respelling(*names)
    alike = (measures.cosine("title") >= _WORTH_ALIGNING) | (body_shares[:, 0] >= _NEAR_COPY)
    for row in np.flatnonzero(alike).tolist():
        title, earlier_title = articles.title(ours[row]), articles.title(theirs[row])
        if not (title and earlier_title):
            continue
        copied = LCSseq.similarity(title, earlier_title)
        title_shares[row] = copied / len(title), copied / len(earlier_title)
        shared_start = min(Prefix.similarity(title, earlier_title), 4)
        title_likeness[row] = 2 * (title == earlier_title), shared_start, is_exchange(title, earlier_title)
        if title != earlier_title and copied >= _NEAR_TITLE * min(len(title), len(earlier_title)):
            found = edits(title, earlier_title)
            title_edits[row] = found.changed_figures, found.negations, found.swaps
    counts = np.column_stack([title_edits, body_edits, respelled, title_likeness])
    return np.column_stack([body_shares, title_shares, start_share, np.log1p(counts)])
