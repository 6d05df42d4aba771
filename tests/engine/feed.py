"""Feeds made-up articles to an engine."""

from datetime import timedelta

from dev.articles import START
from newsfold.article import Arrival, Origin, make_event_id
from newsfold.engine.batch import Engine
from newsfold.intake.reader import ArticleReader
from newsfold.settings import Settings
from newsfold.store.memory import MemoryStore

NOW = (START + timedelta(days=400)).timestamp()


class Feed:
    def __init__(self, store=None, **settings):
        self.store = store or MemoryStore(spare=0)
        self.engine = Engine(Settings(**settings), self.store)
        self.reader = ArticleReader(self.engine.settings)
        self.clusters, self.stories = {}, {}
        self.offset = 0

    def arrive(self, record, partition=0, received=NOW):
        self.offset += 1
        return Arrival(
            article=self.reader.read(record),
            origin=Origin(topic="raw", partition=partition, offset=self.offset),
            event_id=make_event_id(str(partition), self.offset, b""),
            received=received,
            lane=str(partition),
            position=self.offset,
        )

    def judge(self, arrivals, batch=500):
        events = []
        for start in range(0, len(arrivals), batch):
            judged = self.engine.judge(arrivals[start : start + batch], now=NOW)
            self.clusters.update((state.cluster_id, state) for state in judged.clusters)
            self.stories.update((state.story_id, state) for state in judged.stories)
            events += judged.results
        return events

    def add(self, records, batch=500, **arrival):
        return self.judge([self.arrive(record, **arrival) for record in records], batch)

    def verdicts(self, *records, **options):
        return [event.verdict for event in self.add(records, **options)]


def on_day(article, day):
    return article | {"published_at": (START + timedelta(days=day)).isoformat()}
