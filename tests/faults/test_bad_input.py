"""Messages that cannot be articles, and articles that are barely text."""

import base64
import json

from confluent_kafka.admin import NewTopic

from dev.articles import make_articles
from dev.topics import partitions_of
from dev.waiting import wait_until
from tests.faults.promise import assert_promise, by_id

UNUSABLE = [
    (b"<html>502 Bad Gateway\x1b[2J</html>", "not_json"),
    (b'["a list"]', "not_object"),
    (None, "tombstone"),
    (b'{"id": "no-text", "title": " "}', "no_text"),
    (b'{"title": "deep", "x": ' + b"[" * 100_000 + b"]" * 100_000 + b"}", "too_deep"),
    (json.dumps({"title": "large", "body": "a " * 1_500_000}).encode(), "too_large"),
    (b"\x00\x00\x00\x00\x07\x0ahello", "avro_or_protobuf"),
]


def create_topic(pipeline, name, most_bytes):
    pipeline.admin.create_topics([NewTopic(name, 1, config={"max.message.bytes": str(most_bytes)})])[name].result()
    wait_until(lambda: partitions_of(pipeline.admin, [name]), "the topic")


def test_unusable_messages_are_dead_lettered_whole_and_the_stream_goes_on(make_pipeline):
    pipeline = make_pipeline(partitions=None)
    create_topic(pipeline, pipeline.topics.raw, 8 << 20)
    positions = pipeline.produce([*(value for value, _ in UNUSABLE), *make_articles(2)])
    pipeline.start_worker()
    assert_promise(pipeline, positions)
    letters = sorted(pipeline.read(pipeline.topics.dead_letter), key=lambda letter: letter.headers["origin.offset"])
    assert [(letter.value, letter.headers["cause"]) for letter in letters] == UNUSABLE

    listing = pipeline.run("dead-letters").stdout
    assert len(listing.splitlines()) == len(UNUSABLE)
    assert "\x1b" not in listing
    one = json.loads(pipeline.run("dead-letters", "--cause", "not_object", "--json").stdout)
    assert base64.b64decode(one["value"]) == b'["a list"]'


def test_dead_letters_are_sent_again_once(pipeline):
    pipeline.produce([{"id": "odd", "data": {"words": "A body that only a mapping finds."}}, b"not json"])
    worker = pipeline.start_worker()
    pipeline.wait_until_done()
    worker.stop()

    pipeline.start_worker("--field", "body=data.words")
    assert "1 sent again" in pipeline.run("dead-letters", "--cause", "no_text", "--resend").stderr
    assert "0 sent again" in pipeline.run("dead-letters", "--cause", "no_text", "--resend").stderr
    assert list(by_id(pipeline)) == ["odd"]
    assert "1 dead letters" in pipeline.run("dead-letters").stderr


def test_an_event_with_no_room_is_refused_before_it_can_hide_a_copy(make_pipeline):
    pipeline = make_pipeline(partitions=None)
    for name, most_bytes in [("raw", 1 << 20), ("unique", 100_000), ("dead_letter", 100_000)]:
        create_topic(pipeline, getattr(pipeline.topics, name), most_bytes)
    [article] = make_articles(1)
    pipeline.produce([article | {"id": "heavy", "attachment": "x" * 200_000}, article])
    worker = pipeline.start_worker()

    assert by_id(pipeline)[article["id"]]["verdict"] == "unique"
    [letter] = pipeline.read(pipeline.topics.dead_letter)
    assert (letter.headers["cause"], letter.headers["origin.offset"]) == ("too_large", "0")
    assert len(letter.value) < 100_000 < int(letter.headers["truncated"])
    assert "has no room for the largest events" in worker.output


def test_a_message_too_large_for_any_record_is_cut_even_where_the_topics_would_take_it(make_pipeline):
    pipeline = make_pipeline(partitions=None)
    for name in (pipeline.topics.raw, pipeline.topics.dead_letter):
        create_topic(pipeline, name, 64 << 20)
    positions = pipeline.produce([b"x" * (17 << 20), *make_articles(1)])
    pipeline.start_worker()
    assert_promise(pipeline, positions)
    [letter] = pipeline.read(pipeline.topics.dead_letter)
    assert int(letter.headers["truncated"]) == 17 << 20


def test_awkward_articles_get_a_verdict_and_arrive_whole(pipeline):
    bodies = {
        "nul": "앞부분\x00뒷부분도 그대로 남는다",
        "unspaced": "".join(chr(0xAC00 + number * 7919 % 11_172) for number in range(100_000)),
        "nearly-too-large": "word " * 209_000,
    }
    articles = [{"id": name, "title": name, "body": body} for name, body in bodies.items()]
    markup = "<p>a &amp; b</p>" * 60_000
    pipeline.produce([*articles, {"id": "markup", "body": markup}, {"id": "surrogate", "title": "반쪽 \ud83d 글자"}])
    pipeline.start_worker()
    events = by_id(pipeline)
    assert {name: events[name]["body"] for name in bodies} == bodies
    assert markup in events["markup"]["extra"].values()
    assert events["surrogate"]["title"] == "반쪽 \ufffd 글자"
