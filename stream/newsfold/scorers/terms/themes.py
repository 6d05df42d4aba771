"""An article's theme: its heaviest terms, with more weight on those at its top."""

from collections.abc import Sequence

import numpy as np

from newsfold.match.themes import ARTICLE_TERMS, UNIT, Theme
from newsfold.scorers.terms.overlap import roles
from newsfold.scorers.terms.packing import Unpacked
from newsfold.text.language import LANGUAGES, Language

_BY_ROLE = np.select([roles("title") > 0, roles("lead") > 0], [25, 10], 7)
"""A term counts for so much in the title, in the lead, and further down."""
_SCALES: dict[Language, float] = {"ko": 1.0, "zh": 1.45, "en": 0.9, "other": 0.9}
"""A Chinese word makes several terms and an English word makes one, so a theme holds less of a Chinese report."""
_WEIGHT_BITS = 16


def themes_of(packed: Sequence[bytes]) -> list[Theme]:
    articles = Unpacked(packed)
    weights = articles.weights.astype(np.intp) * _BY_ROLE.take(articles.roles)
    owners = np.arange(len(packed)).repeat(articles.sizes)
    heaviest_first = np.argsort((owners << _WEIGHT_BITS) - weights, kind="stable")
    chosen = heaviest_first[np.arange(len(owners)) - articles.starts.take(owners) < ARTICLE_TERMS]
    owners, weights = owners.take(chosen), weights.take(chosen)
    lengths = np.sqrt(np.bincount(owners, weights * weights, len(packed)))
    slots, scaled = articles.slots.take(chosen).tolist(), (weights * UNIT // lengths.take(owners)).astype(int).tolist()
    bounds = np.searchsorted(owners, np.arange(len(packed) + 1)).tolist()
    return [
        Theme(dict(zip(slots[start:end], scaled[start:end], strict=True)), _SCALES[LANGUAGES[language]])
        for start, end, language in zip(bounds, bounds[1:], articles.heads["language"].tolist(), strict=False)
    ]
