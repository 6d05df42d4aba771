"""`newsfold diff`: where two pipelines on one input gave different verdicts."""

from collections.abc import Iterator
from contextlib import closing

from msgspec import DecodeError, Struct, json

from newsfold.errors import NewsfoldError
from newsfold.kafka.checkpoints import last_checkpoint
from newsfold.kafka.viewer import Viewer, read_topics
from newsfold.settings import Servers
from newsfold.settings.servers import Topics


class SeenVerdict(Struct, gc=False):
    verdict: str
    reason: str
    duplicate_of: str | None
    related_to: str | None

    def __str__(self) -> str:
        match = self.related_to if self.duplicate_of is None else self.duplicate_of
        return f"{self.verdict} ({self.reason})" + ("" if match is None else f" of {match!r}")


class VerdictChange(Struct):
    event_id: str
    id: str
    title: str
    ours: SeenVerdict
    theirs: SeenVerdict


class _Verdict(Struct):
    event_id: str
    id: str
    title: str
    verdict: str
    reason: str
    duplicate_of: str | None
    related_to: str | None

    @property
    def outcome(self) -> SeenVerdict:
        return SeenVerdict(self.verdict, self.reason, self.duplicate_of, self.related_to)


class PipelineDiff:
    """One message has the same `event_id` in every pipeline."""

    def __init__(self, settings: Servers, other: str) -> None:
        if other == settings.name:
            raise NewsfoldError(f"{other} is this pipeline's own name: give the other's, or another --name")
        self._settings = settings
        with closing(Viewer(settings)) as viewer:
            self._ours, self._theirs = _topics_of(viewer, settings), _topics_of(viewer, Servers(name=other))
        self.compared = 0
        """How many articles both have judged, once `changes` has ended."""

    def changes(self) -> Iterator[VerdictChange]:
        theirs = {each.event_id: each.outcome for each in self._verdicts(self._theirs)}
        for each in self._verdicts(self._ours):
            if outcome := theirs.pop(each.event_id, None):
                self.compared += 1
                if outcome.verdict != each.verdict:
                    yield VerdictChange(each.event_id, each.id, each.title, each.outcome, outcome)

    def _verdicts(self, topics: Topics) -> Iterator[_Verdict]:
        decode = json.Decoder(_Verdict).decode
        for message in read_topics(self._settings, [topics.unique, topics.related, topics.duplicate]):
            try:
                yield decode(message.value() or b"")
            except DecodeError:
                continue


def _topics_of(viewer: Viewer, pipeline: Servers) -> Topics:
    """Those that its workers last wrote, whatever this command's own settings say."""
    checkpoint = last_checkpoint(viewer, pipeline.checkpoints)
    topics = checkpoint.topics if checkpoint else pipeline.topics
    if not viewer.partitions([topics.unique]):
        raise NewsfoldError(f"there is no pipeline {pipeline.name}: the topic {topics.unique} is missing")
    return topics
