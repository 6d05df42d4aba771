"""The terms of many passages at once, each with where it stands and what kind of word it belongs to.

A term is a pair of Korean or Chinese characters, the stem of an alphabetic word, or a number with its unit.
In a language without an analyzer, every four letters are a term too.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsfold.text.counts import TERM_BITS, TERM_SLOTS
from newsfold.text.language import LEAD
from newsfold.text.passage import Passage
from newsfold.text.tokens import DIGIT, HANGUL, LETTER, Hashes, Places, Tokens, mix
from newsfold.text.words import Word

MOST_PASSAGES = 64
"""A term's passage, slot and marks are sorted together in 32 bits."""

ZONES = TITLE_ONLY, TITLE_AND_LEAD, TITLE_AND_LATER, IN_LEAD, IN_OPENING, IN_REST = range(6)
KINDS = PLAIN, NOUN, NAME, NUMBER = range(4)
ROLES = len(ZONES) * len(KINDS)
"""A term's role is `zone * len(KINDS) + kind`."""

_TITLE, _LEAD, _OPENING, _REST, _NOUN, _NAME, _NUMBER = (1 << bit for bit in range(7))
_TAG_MARKS = {"noun": bytes([_NOUN]), "predicate": bytes([_NOUN]), "name": bytes([_NAME])}
_STEM = 6
_PRESENT_TENSE = re.compile(r"\b([A-Za-z]{2,5}?)e?s\b")
"""Of a verb that is too short for its two tenses to share a stem."""


class Terms(NamedTuple):
    """The distinct terms of each passage, one passage after another."""

    slots: Places
    repeats: Places
    roles: NDArray[np.uint8]
    owners: Places
    """The passage that each term belongs to."""
    first: Places
    """Each passage's first term, and then the number of terms."""


def find_terms(passages: Sequence[Passage], tokens: Tokens) -> Terms:
    unknown = [2 * number for number, passage in enumerate(passages) if passage.language == "other"]
    starts, slots = term_slots(tokens, [(tokens.part_starts[part], tokens.part_starts[part + 2]) for part in unknown])
    keys = np.sort(_marks(passages, tokens).take(starts) | slots << 8)
    terms = keys >> 8
    bounds = np.flatnonzero(np.concatenate([[True], terms[1:] != terms[:-1], [True]]))[: len(keys) + 1]
    distinct = terms.take(bounds[:-1]).astype(np.intp)
    marks = np.bitwise_or.reduceat(keys, bounds[:-1]) & 0x7F
    owners = distinct >> TERM_BITS
    first = np.searchsorted(owners, np.arange(len(passages) + 1))
    return Terms(distinct & (TERM_SLOTS - 1), bounds[1:] - bounds[:-1], _ROLE_OF_MARKS.take(marks), owners, first)


def term_slots(tokens: Tokens, unknown: Sequence[tuple[int, int]] = ()) -> tuple[Places, Hashes]:
    """Where each term starts, and its slot. `unknown` are the stretches in a language without an analyzer."""
    scripts, starts, ends, kinds = tokens.scripts, tokens.starts, tokens.ends, tokens.kinds
    syllabic = scripts >= HANGUL
    pairs = np.flatnonzero(syllabic[:-1] & syllabic[1:])

    lone = (kinds >= HANGUL) & ~syllabic.take(starts + 1) & (scripts.take(starts - 1) == 0)
    whole = np.flatnonzero((kinds <= LETTER) | lone)
    starts, ends, kinds = starts.take(whole), ends.take(whole), kinds.take(whole)
    plural = (ends - starts > 3) & (tokens.characters.take(ends - 1) == _S)
    ends = np.where(kinds == DIGIT, ends + syllabic.take(ends), np.minimum(ends - plural, starts + _STEM))

    spans = [(pairs, pairs + 2), (starts, ends)]
    for start, end in unknown:
        letters = scripts[start : end + 3] == LETTER
        fours = start + np.flatnonzero(letters[:-3] & letters[1:-2] & letters[2:-1] & letters[3:])
        spans.append((fours[fours < end], fours[fours < end] + 4))
    starts, ends = (np.concatenate(side) for side in zip(*spans, strict=True))
    return starts, tokens.hash(starts, ends) & np.uint32(TERM_SLOTS - 1)


def _marks(passages: Sequence[Passage], tokens: Tokens) -> NDArray[np.uint32]:
    """For each character, the passage, zone and kind of a term that starts there."""
    lengths, zones = [1], [0]
    tagged = bytearray(len(tokens.text))
    for number, (passage, start) in enumerate(zip(passages, tokens.part_starts[::2].tolist(), strict=False)):
        title, body = len(passage.title) + 1, len(passage.body) + 1
        lead, opening = min(body, LEAD[passage.language]), min(body, 3 * LEAD[passage.language])
        lengths += [title, lead, opening - lead, body - opening]
        zones += [number << (TERM_BITS + 8) | zone for zone in (_TITLE, _LEAD, _OPENING, _REST)]
        _tag(tagged, start, passage.title, passage.title_words)
        if passage.language == "en" and body < 2 * LEAD["en"]:
            _note_past_tense(tagged, start, passage)
        _tag(tagged, start + title, passage.body, passage.lead_names)
    size = sum(lengths)
    kinds = np.where(tokens.scripts[:size] == DIGIT, np.uint8(_NUMBER), np.frombuffer(tagged, np.uint8)[:size])
    return np.repeat(np.array(zones, np.uint32), lengths) | kinds


def _tag(tagged: bytearray, offset: int, text: str, words: list[Word]) -> None:
    """Mark the terms that lie wholly inside a word."""
    after = 0
    for word, tag in words:
        at = text.find(word, after)
        if at >= 0 and tag in _TAG_MARKS:
            after = at + len(word)
            marks = _TAG_MARKS[tag] * (len(word) - 1 or 1)
            tagged[offset + at : offset + at + len(marks)] = marks


def _note_past_tense(tagged: bytearray, offset: int, passage: Passage) -> None:
    """A headline says "dies" where its lead says "died". The two are other terms, but the word is in the lead."""
    for verb in _PRESENT_TENSE.finditer(passage.title):
        stem = verb[1].lower()
        if f" {stem}ed" in passage.body or f" {stem}{stem[-1]}ed" in passage.body:
            tagged[offset + verb.start()] |= _LEAD


def _role(marks: int) -> int:
    if marks & _TITLE:
        zone = TITLE_AND_LEAD if marks & _LEAD else TITLE_AND_LATER if marks & (_OPENING | _REST) else TITLE_ONLY
    else:
        zone = IN_LEAD if marks & _LEAD else IN_OPENING if marks & _OPENING else IN_REST
    kind = NUMBER if marks & _NUMBER else NAME if marks & _NAME else NOUN if marks & _NOUN else PLAIN
    return zone * len(KINDS) + kind


_ROLE_OF_MARKS = np.array([_role(marks) for marks in range(128)], np.uint8)
_S = mix(np.array([ord("s") + 1], np.uint32))[0]
