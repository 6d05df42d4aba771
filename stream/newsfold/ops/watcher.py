"""Keeps the pipeline's status fresh, with no help from any worker."""

import time
from collections import deque
from typing import Self

from newsfold.kafka.viewer import Viewer
from newsfold.ops.probe import Probe
from newsfold.ops.readings import GroupState, probe_index, read_group
from newsfold.ops.status import Status, make_status
from newsfold.settings import Settings

_READINGS_IN_A_RATE = 16  # about half a minute


class Watcher:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._viewer = Viewer(settings)
        self._readings: deque[GroupState] = deque(maxlen=_READINGS_IN_A_RATE)
        self._kafka = Probe("Kafka", self._read_group, self._viewer.close)
        self._redis = probe_index(settings)

    def __enter__(self) -> Self:
        self._kafka.__enter__()
        self._redis.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._kafka.__exit__()
        self._redis.__exit__()

    def wait_for_answers(self) -> None:
        """Wait until each server has answered or failed once, so that one still connecting is not called down."""
        self._kafka.wait()
        self._redis.wait()

    def wait_for_rates(self) -> None:
        """Rates take two readings."""
        self.wait_for_answers()
        if self.status().lag:
            self._kafka.wait(answers=2)

    def status(self) -> Status:
        earlier = self._readings[0] if self._readings else None
        return make_status(self._settings, self._kafka.answer, earlier, self._redis.answer, time.time())

    def _read_group(self) -> GroupState:
        self._readings.append(read_group(self._viewer))
        return self._readings[-1]
