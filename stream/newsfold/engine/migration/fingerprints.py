"""Reads the fingerprints of index format 1."""

import numpy as np

from newsfold.match.scorer import Facts, Fingerprint, Scorer
from newsfold.scorers.cosine import CosineScorer
from newsfold.scorers.terms.buckets import heaviest_terms
from newsfold.scorers.terms.packing import FLAGS, HEAD, TAIL, Unpacked, pack
from newsfold.scorers.terms.signs import title_hash
from newsfold.text.language import LANGUAGES
from newsfold.text.wording import upgraded

_HEAD = np.dtype(
    [
        *((name, "<u2") for name in ("terms", "title_tokens", "body_tokens", "title_length", "body_length", "cues")),
        ("language", "<u2"),
        ("unused", "V30"),
        *((name, "<u4") for name in ("days", "labels", "first_sentence", "source")),
        ("also_unused", "V80"),
    ]
)
_CUES = {"correction": 2, "question": 7, "quotation": 8, "caption": 13}


def converted(old: Fingerprint, scorer: Scorer) -> Fingerprint:
    """Its text is gone, so it keeps its buckets, and gets those of its heaviest terms too."""
    if not isinstance(scorer, CosineScorer):  # the fingerprints of the other scorers have not changed
        return old
    packed = _repacked(old.packed)
    terms = Unpacked([packed])
    heaviest = heaviest_terms(np.array([0, len(terms.slots)]), terms.slots, terms.roles, terms.weights)
    return old._replace(buckets=np.union1d(old.buckets, heaviest[heaviest != 0]), packed=packed)


def _repacked(packed: bytes) -> bytes:
    old = np.frombuffer(packed, _HEAD, 1)
    terms = np.frombuffer(packed, "<u4", int(old["terms"][0]), _HEAD.itemsize).astype(np.intp)
    start, title_tokens = _HEAD.itemsize + 4 * len(terms), int(old["title_tokens"][0])
    end = start + 2 * (title_tokens + int(old["body_tokens"][0]))
    wording = packed[start:end].decode("utf-16-le")
    names, numbers, title = packed[end:].decode().split("\n", 2)

    head = np.zeros(1, HEAD)
    for name in ("title_length", "body_length", "language", "days", "labels", "source"):
        head[name] = old[name]
    head["flags"] = sum((old["cues"] >> bit & 1) << FLAGS.index(name) for name, bit in _CUES.items())
    head["title"] = title_hash(title)
    is_chinese = LANGUAGES[old["language"][0]] == "zh"
    wordings = [upgraded(wording[:title_tokens], False), upgraded(wording[title_tokens:], is_chinese)]
    facts = Facts(names.split(), numbers.split())
    return pack(head, np.zeros(1, TAIL), terms >> 8 & 31, terms >> 13, terms.astype(np.uint8), wordings, [facts])[0]
