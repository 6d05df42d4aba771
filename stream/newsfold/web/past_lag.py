"""Nobody recorded the lag before the page's server started, but the timestamps in Kafka tell of it."""

import time
from collections.abc import Callable

from newsfold.events import Event
from newsfold.kafka.viewer import Partition, Viewer, time_of
from newsfold.web.history import SPAN_SECONDS, Wait

_SAMPLE_SECONDS = 15


class PastLag:
    """Picks the first event of each quarter of a minute, and finds how long its input had waited."""

    def __init__(self, is_input: Callable[[str], bool]) -> None:
        self._is_input = is_input
        self._started = time.time()
        self._samples: dict[float, tuple[float, Partition, int]] = {}

    def sample(self, event: Event, published: float) -> None:
        origin = event.origin
        if origin.topic is None or origin.partition is None or origin.offset is None:
            return
        if 0 <= self._started - published <= SPAN_SECONDS and self._is_input(origin.topic):
            sample, period = (published, (origin.topic, origin.partition), origin.offset), published // _SAMPLE_SECONDS
            self._samples[period] = min(sample, self._samples.get(period, sample))

    def waits(self, viewer: Viewer) -> list[Wait]:
        extents = viewer.extents(viewer.inputs())
        waits = []
        for published, partition, offset in self._samples.values():
            if offset in extents.get(partition, ()):
                waits += [Wait(time_of(m), published) for m in viewer.read({partition: range(offset, offset + 1)})]
        return [wait for wait in waits if wait.arrived > 0]
