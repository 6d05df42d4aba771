"""Has the texts of a long run cleaned and analysed in other processes, while the engine judges earlier batches.

The engine gets exactly what it would have worked out itself, so no verdict depends on the number of cores.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import chain

import numpy as np
from msgspec import Struct, msgpack

from newsfold.article import Arrival
from newsfold.engine.pool import Helper, process_count, start_pool
from newsfold.index.entry import Entry, add_fingerprints, outline_all
from newsfold.match.scorer import Scorer
from newsfold.scorers.cosine import CosineScorer
from newsfold.scorers.terms.analysis import Analysis
from newsfold.settings import Settings
from newsfold.text.clean import Gist
from newsfold.text.counts import TermCounts

LEAST_ARTICLES, _LEAST_CHARACTERS = 3_000, 20_000_000
"""A shorter run would be over before the processes have started."""


class Prepared(Struct, array_like=True, gc=False):
    """What another process has read from one article's text."""

    key: str
    checksums: str
    gist: Gist
    analysis: Analysis | None
    """None where the scorer makes its fingerprints in one step."""


PreparedTexts = Mapping[str, Prepared]
"""By event id."""

_decode = msgpack.Decoder(dict[str, Prepared]).decode


def prepare_ahead(
    batches: Iterable[list[Arrival]], settings: Settings
) -> Iterator[tuple[list[Arrival], PreparedTexts]]:
    """Gives each batch with what is prepared for it. That is nothing in a short run, or until the pool has started."""
    is_long, batches = _is_long(iter(batches))
    pool = start_pool(settings, process_count(settings) - 1) if is_long else None
    if pool is None:
        yield from ((batch, {}) for batch in batches)
        return
    sent: set[int] = set()
    with closing(pool):
        while not pool.has_started and (batch := next(batches, [])):
            yield batch, {}
        for batch, answer in pool.work_ahead(_prepare, batches, lambda batch: _new_texts(batch, sent)):
            yield batch, _decode(answer) if answer else {}


def adopt_prepared(entries: Iterable[Entry], prepared: PreparedTexts) -> None:
    for entry in entries:
        if own := prepared.get(entry.arrival.event_id):
            entry.adopt(own.key, own.checksums)
            entry.gist = own.gist


def fingerprint_entries(entries: Sequence[Entry], prepared: PreparedTexts, scorer: Scorer, counts: TermCounts) -> None:
    """Fingerprints those that have none yet, from their analyses where they have them."""
    lacking = [entry for entry in entries if entry.fingerprint is None]
    if not (lacking and prepared and isinstance(scorer, CosineScorer)):
        add_fingerprints(lacking, scorer, counts)
        return
    given = [own.analysis if (own := prepared.get(entry.arrival.event_id)) else None for entry in lacking]
    missing = [entry.text for entry, analysis in zip(lacking, given, strict=True) if analysis is None]
    late = iter(scorer.fingerprinter.analyse(missing, counts.trial()))
    analyses = [analysis or next(late) for analysis in given]
    fingerprints = scorer.fingerprinter.complete(analyses, lambda number: lacking[number].text, counts)
    for entry, fingerprint in zip(lacking, fingerprints, strict=True):
        entry.fingerprint = fingerprint


def _is_long(batches: Iterator[list[Arrival]]) -> tuple[bool, Iterator[list[Arrival]]]:
    """Reads far enough to tell, and gives all the batches back. The pool can then start while the engine loads."""
    first, articles, characters = [], 0, 0
    for batch in batches:
        first.append(batch)
        articles += len(batch)
        characters += sum(len(arrival.article.body) for arrival in batch)
        if articles >= LEAST_ARTICLES or characters >= _LEAST_CHARACTERS:
            return True, chain(iter(first), batches)
    return False, iter(first)


def _new_texts(batch: list[Arrival], sent: set[int]) -> list[Arrival]:
    """A text that comes again is a re-crawl or an exact copy, which the engine judges with no analysis.

    Only the engine knows the text of a database's update that left its body out.
    """
    new = []
    for arrival in batch:
        text = hash((arrival.article.title, arrival.article.body))
        if not (text in sent or arrival.article.deleted or arrival.article.body_left_out):
            sent.add(text)
            new.append(arrival)
    return new


def _prepare(helper: Helper, arrivals: list[Arrival]) -> bytes:
    """MessagePack is several times quicker than the pool's own pickling."""
    entries = [Entry(arrival, helper.settings.key) for arrival in arrivals]
    analyses: Sequence[Analysis | None] = [None] * len(entries)
    if isinstance(helper.scorer, CosineScorer):
        analyses = helper.scorer.fingerprinter.analyse([entry.text for entry in entries], helper.counts.trial())
        helper.counts.add([np.frombuffer(each.sentence_slots, np.intp).astype(np.uint32) for each in analyses])
    outline_all(entries)
    return msgpack.encode(
        {
            entry.arrival.event_id: Prepared(entry.key, entry.checksums(), entry.gist, analysis)
            for entry, analysis in zip(entries, analyses, strict=True)
        }
    )
