"""Reads a corpus folder.

streams/NAME.jsonl.gz   articles in order of arrival
labels/NAME.jsonl       their labels, to which those in refit/labels/ are added
piles/NAME.jsonl        their labels in the form of piles
stories/NAME.jsonl.gz   articles with a `story` field
groups.json             which streams are pooled in the figures: {"GROUP": ["NAME", ...]}. piles/ has one too.
"""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path

from newsfold.evaluation.labels import Label, Stream, labelled_stream
from newsfold.intake.reader import ArticleReader
from newsfold.scorers.terms.fingerprints import Fingerprinter
from newsfold.settings import Settings
from newsfold.text.analyzers import make_analyzers
from newsfold.text.clean import clean
from refit.prior import Tally, make_prior, tally_terms

MORE_LABELS = Path(__file__).with_name("labels")
ANALYZERS = make_analyzers(Settings(), word_by_word=True)


@dataclass
class Source:
    """A labelled stream or a set of stories."""

    stream: Stream
    """With the corpus's own labels, which figures are measured on."""
    more_labels: list[Label]
    """Sampled among hard pairs, and used only for fitting."""
    stories: list[str]
    tally: Tally

    @property
    def settings(self) -> Settings:
        return Settings(window="14d") if self.stories else Settings()


def read_corpus(folder: Path) -> list[Source]:
    return [
        _read(path, folder) for kind in ("streams", "stories") for path in sorted(folder.glob(f"{kind}/*.jsonl.gz"))
    ]


def _read(path: Path, folder: Path) -> Source:
    name = path.name.removesuffix(".jsonl.gz")
    with gzip.open(path) as lines:
        records = [json.loads(line) for line in lines]
    articles = list(map(ArticleReader(Settings()).read, records))
    own = labelled_stream(name, articles, [*folder.glob(f"labels/{name}.jsonl"), *folder.glob(f"piles/{name}.jsonl")])
    more = list(labelled_stream(name, articles, MORE_LABELS.glob(f"{name}.jsonl")).labels)
    stories = [record["story"] for record in records if "story" in record]
    return Source(own, more, stories, tally_terms(list(map(clean, articles)), ANALYZERS))


def unseen_by(source: Source, corpus: list[Source]) -> Fingerprinter:
    """With a prior that knows nothing of this source, as the shipped one knows nothing of a user's stream."""
    return Fingerprinter(ANALYZERS, make_prior(other.tally for other in corpus if other is not source))
