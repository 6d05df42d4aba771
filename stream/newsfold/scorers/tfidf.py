"""TF-IDF cosine of segmented words, with more weight on names and event words."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from newsfold.match.scorer import Fingerprint, Policy, Score
from newsfold.scorers.words.bags import Bag, read_bags
from newsfold.scorers.words.base import Method, WordFingerprint, banded, facts_in, filled
from newsfold.scorers.words.vectors import Vector
from newsfold.settings import Settings
from newsfold.text.clean import Text
from newsfold.text.counts import TermCounts
from newsfold.text.language import Language, language_of
from newsfold.text.word_lists import digest_of, read_list

POLICY = Policy(duplicate=0.5, related=0.25, copy=0.9, against="kept")
SHIPPED_EVENT_WORDS = Path(__file__).with_name("event_words.txt")


class TfidfScorer(Method):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.policy = POLICY.with_thresholds(settings)
        self._name_weight, self._event_weight = settings.name_weight, settings.event_weight
        self._event_words = read_list(settings.event_words or SHIPPED_EVENT_WORDS)
        self._split_event_words = cache(self._split)
        self.shape |= {
            "name_weight": f"{settings.name_weight:g}",
            "event_weight": f"{settings.event_weight:g}",
            "event_words": digest_of(self._event_words),
        }

    def fingerprint(self, texts: Sequence[Text], counts: TermCounts) -> list[Fingerprint]:
        bags = read_bags(texts, counts, self.analyzers)
        vectors = [self._vector(bag) for bag in bags]
        titles = [bag.vector(bag.passage.title_words) for bag in bags]
        # A few heavy words make most of a cosine, so the sets are of those.
        buckets = filled(
            banded([vector.heaviest(6) for vector in vectors], count=10, rows=1, seed=1),
            banded([vector.heaviest(20) for vector in vectors], count=16, rows=1, seed=2),
            banded([title.hashes for title in titles], count=6, rows=2, seed=3),
        )
        fingerprints = []
        for bag, vector, title, own_buckets in zip(bags, vectors, titles, buckets, strict=True):
            record = WordFingerprint(facts=facts_in(bag.words), title_words=title.pack(), words=vector.pack())
            fingerprints.append(Fingerprint(own_buckets, record.pack(), bag.counted))
        return fingerprints

    def compare(self, new: WordFingerprint, earlier: WordFingerprint) -> Score:
        ours, theirs = Vector.unpack(new.words), Vector.unpack(earlier.words)
        cosine = ours.cosine(theirs)
        title = Vector.unpack(new.title_words).cosine(Vector.unpack(earlier.title_words))
        return Score(match=cosine, story=cosine, copy=ours.share_in(theirs), title=title, body=cosine)

    def _vector(self, bag: Bag) -> Vector:
        events = set(self._event_words.intersection(bag.rarity))
        for parts in self._split_event_words(bag.passage.language):
            if parts <= bag.rarity.keys():
                events |= parts
        names = {word.lower() for word, tag in bag.words if tag == "name"}
        # An event word at the start of an English sentence only looks like a name.
        boosts = dict.fromkeys(names, self._name_weight) | dict.fromkeys(events, self._event_weight)
        return bag.vector(bag.words, lambda word: boosts.get(word, 1))

    def _split(self, language: Language) -> list[set[str]]:
        """An event word that the analyzer cuts up counts in an article that has all of its parts."""
        own = [entry for entry in self._event_words if language_of(entry) == language]
        return [{word.lower() for word, _ in self.analyzers[language].words(entry)} for entry in own]
