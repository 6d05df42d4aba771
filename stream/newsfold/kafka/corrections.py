"""How a correction travels: as a request to the workers, and back as their answer."""

import time
from contextlib import closing

from confluent_kafka import KafkaError, KafkaException, Message
from msgspec import DecodeError, json

from newsfold.article import Origin, is_event_id
from newsfold.corrections import Corrected, Request
from newsfold.errors import NewsfoldError, Unusable
from newsfold.kafka.clients import find_leaders, kafka_errors, make_admin, make_producer, position_of, refusals
from newsfold.kafka.topics import create_missing
from newsfold.kafka.viewer import Viewer, decoded
from newsfold.settings import Servers

NOT_A_CORRECTION = "not_a_correction"
_SEND_MS = 15_000
_LOOK_SECONDS = 0.05


class Unanswered(NewsfoldError):
    """The request is in Kafka, and a worker will get to it."""


def read_request(value: bytes | None) -> Request:
    """Raises `Unusable` for anything that newsfold's own commands would not write."""
    try:
        request = json.decode(value or b"", type=Request)
        request.correction.require_complete()
    except (DecodeError, UnicodeDecodeError, NewsfoldError) as error:
        raise Unusable(NOT_A_CORRECTION, str(error)) from None
    action = request.correction.action
    if bool(request.dropped) != (action == "release") or bool(request.page) != (action in ("withdraw", "fold")):
        raise Unusable(NOT_A_CORRECTION, f"it does not describe the article as a {action} needs")
    names = (request.correction.id, request.correction.story_id, request.correction.into)
    if action != "withdraw" and not all(is_event_id(name) for name in names if name):
        raise Unusable(NOT_A_CORRECTION, "it does not name articles and stories by their event ids")
    return request


def ask_workers(settings: Servers, requests: list[Request], wait: float) -> list[Corrected]:
    """Write the requests, and wait this many seconds for their answers."""
    with closing(Viewer(settings)) as viewer:
        read = viewer.extents(viewer.partitions([settings.corrected]))
        answers: dict[Origin, Corrected | None] = dict.fromkeys(_send(settings, requests))
        deadline = time.monotonic() + wait
        while True:
            extents = viewer.extents(viewer.partitions([settings.corrected]))
            unread = {at: range(read[at].stop if at in read else 0, extent.stop) for at, extent in extents.items()}
            answers |= {each.origin: each for each in decoded(viewer.read(unread), Corrected) if each.origin in answers}
            if all(answers.values()):
                return list(filter(None, answers.values()))
            if time.monotonic() >= deadline:
                raise Unanswered(
                    f"no worker answered within {wait:g} s. The request waits on {settings.corrections}, and takes "
                    "effect when a worker gets to it. `newsfold status` shows the workers"
                )
            read = extents
            time.sleep(_LOOK_SECONDS)


def _send(settings: Servers, requests: list[Request]) -> list[Origin]:
    """All go to the first partition, so that they are applied in the order in which they were made."""
    reports: list[tuple[KafkaError | None, Message]] = []
    with kafka_errors(settings), refusals(f"Write on the topic {settings.corrections}"):
        create_missing(make_admin(settings), settings, [settings.corrections])
        producer = make_producer(settings, {"message.timeout.ms": _SEND_MS})
        find_leaders(producer, [settings.corrections])
        for request in requests:
            value = json.encode(request)
            producer.produce(settings.corrections, value, partition=0, on_delivery=lambda *each: reports.append(each))
        producer.flush()
        if error := next((error for error, _ in reports if error), None):
            raise KafkaException(error)
    positions = (position_of(message) for _, message in reports)
    return [Origin(topic=topic, partition=partition, offset=offset) for topic, partition, offset in positions]
