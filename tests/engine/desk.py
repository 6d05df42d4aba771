"""An editor at an engine in memory, who keeps all that is published."""

from itertools import count

from msgspec import to_builtins

from newsfold.article import Origin, make_event_id
from newsfold.corrections import Correction, PageNames, Received, Request
from newsfold.engine.corrections import apply_correction
from newsfold.engine.restore import restore
from newsfold.events import Event, Withdrawal
from newsfold.store.memory import MemoryStore
from newsfold.worker.rebuild import is_restored
from tests.engine.feed import NOW, Feed
from tests.faults.promise import Published


class Desk(Feed):
    def __init__(self, **settings):
        super().__init__(MemoryStore(), **settings)
        self.results, self.corrected, self.received = [], [], []
        self._offsets = count()

    def add(self, records, batch=500):
        results = super().add(records, batch, received=NOW + self.offset)
        self.results += results
        return results

    def correct(self, action, article=None, *, story_id=None, into=None):
        """Articles are given as their events."""
        correction = Correction(action, article and article.event_id, story_id, getattr(into, "event_id", into))
        page = PageNames(article.id, article.url, article.source) if action in ("fold", "withdraw") else None
        request, offset = Request(correction, article if action == "release" else None, page), next(self._offsets)
        origin = Origin(topic="corrections", partition=0, offset=offset)
        self.received.append(Received(request, origin, make_event_id("c", offset, b""), NOW + self.offset - 0.5, "c"))
        corrected, results = self.apply(self.received[-1])
        self.corrected.append(corrected)
        self.results += results
        return corrected

    def apply(self, received):
        corrected, effects = apply_correction(self.engine, received, now=NOW)
        self.clusters.update((state.cluster_id, state) for state in effects.clusters)
        self.stories.update((state.story_id, state) for state in effects.stories)
        return corrected, effects.results

    def rebuilt(self):
        """A desk whose index is made from what this one has published."""
        other = Desk()
        other.offset, other._offsets = self.offset, self._offsets
        other.results, other.corrected = list(self.results), list(self.corrected)
        records = sorted(filter(is_restored, self.results + self.corrected), key=lambda each: each.filing.sequence)
        clusters, stories = restore(other.engine, records, epoch=other.engine.judge([], now=NOW).epoch)
        other.clusters = {state.cluster_id: state for state in clusters}
        other.stories = {state.story_id: state for state in stories}
        return other

    def published(self):
        kinds = ([each for each in self.results if isinstance(each, kind)] for kind in (Event, Withdrawal))
        parts = (*kinds, self.corrected, list(self.clusters.values()), list(self.stories.values()))
        return Published(*map(to_builtins, parts))
