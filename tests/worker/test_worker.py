"""The worker on a good day, and at start on a bad one."""

from collections import Counter

from confluent_kafka import Producer
from confluent_kafka.admin import ConfigResource

from dev.articles import abridged, make_articles
from dev.pipeline import encode
from dev.process import free_port
from dev.topics import partitions_of
from tests.faults.promise import assert_promise, by_id, with_copies

PASSWORD = "s3cret/p@ss"


def test_it_creates_its_topics_publishes_and_stops_cleanly(make_pipeline):
    pipeline = make_pipeline(partitions=None)
    worker = pipeline.start_worker()
    assert pipeline.run("send", str(save(pipeline, with_copies(20)))).returncode == 0
    assert Counter(event["verdict"] for event in by_id(pipeline).values()) == {"unique": 20, "duplicate": 40}
    assert worker.stop() == 0
    assert pipeline.members() == []
    assert "WARNING" not in worker.output

    assert len(partitions_of(pipeline.admin, [*pipeline.topics])) == 12 * 6 + 2
    [answer] = pipeline.admin.describe_configs([ConfigResource("topic", pipeline.topics.clusters)]).values()
    assert answer.result()["cleanup.policy"].value == "compact,delete"
    for record in pipeline.read(pipeline.topics.unique, pipeline.topics.duplicate):
        assert record.key.decode() == record.json()["story_id"]
        assert record.headers["verdict"] == record.json()["verdict"]


def save(pipeline, articles):
    path = pipeline.directory / "articles.jsonl"
    path.write_bytes(b"\n".join(map(encode, articles)))
    return path


def test_related_articles_reach_the_unique_topic_unless_told_not_to(pipeline):
    def publish_flash_and_report(seed, *flags):
        [report] = make_articles(1, seed=seed)
        flash = report | {"id": "flash", "url": None, "body": report["body"].split("\n")[0]}
        worker = pipeline.start_worker(*flags)
        pipeline.produce([flash, report], partition=0)
        pipeline.wait_until_done()
        worker.stop()
        return report["id"]

    both, alone = publish_flash_and_report(1), publish_flash_and_report(2, "--no-related-to-unique")
    assert {event["id"] for event in pipeline.events(pipeline.topics.related)} == {both, alone}
    assert {event["id"] for event in pipeline.events(pipeline.topics.unique)} == {"flash", both}


def test_a_crawlers_aborted_transaction_is_not_read_and_leaves_no_gap(pipeline):
    first, aborted, last = make_articles(3)
    crawler = Producer(pipeline.client_config | {"transactional.id": pipeline.name})
    crawler.init_transactions()
    worker = pipeline.start_worker()
    for article in (first, aborted, last, abridged(first)):
        crawler.begin_transaction()
        crawler.produce(pipeline.topics.raw, encode(article), partition=0)
        crawler.flush()
        crawler.abort_transaction() if article is aborted else crawler.commit_transaction()
    pipeline.produce([abridged(last)], partition=0)
    assert sorted(event["duplicate_of"] or "" for event in by_id(pipeline).values()) == [
        "",
        "",
        first["id"],
        last["id"],
    ]
    assert "rebuilding" not in worker.output


def test_a_worker_that_the_group_refuses_says_why(pipeline):
    worker = pipeline.start_worker("-X", "session.timeout.ms=500", "-X", "heartbeat.interval.ms=100")
    assert worker.wait_for_output("WARNING .*Invalid session timeout")


def test_an_unreachable_server_is_named_without_a_password_or_a_traceback(pipeline):
    nobody = f"127.0.0.1:{free_port()}"
    for flags in (("--redis", f"redis://:hunter2@{nobody}"), ("--kafka", nobody, "-X", "sasl.password=hunter2")):
        done = pipeline.run("worker", *flags)
        assert done.returncode == 1
        assert nobody in done.stderr
        assert "hunter2" not in done.stderr
        assert "Traceback" not in done.stderr


def test_sasl_and_a_redis_password_work_and_are_never_shown(make_pipeline, start_kafka, start_redis):
    kafka = start_kafka(users={"newsfold": PASSWORD})
    pipeline = make_pipeline(kafka=kafka, redis=start_redis(password=PASSWORD))
    options = kafka.sasl_options("newsfold")
    flags = ["--kafka", kafka.sasl_address, *(f"-X{name}={value}" for name, value in options.items())]
    worker = pipeline.start_worker(*flags)
    assert_promise(pipeline, pipeline.produce(with_copies(5)))

    wrong_kafka = pipeline.run("worker", *flags, "-Xsasl.password=s3cret-wrong")
    wrong_redis = pipeline.run("worker", *flags, "--redis", f"redis://:s3cret-wrong@{pipeline.redis.address}")
    unescaped = pipeline.run("worker", *flags, "--redis", f"redis://:{PASSWORD}@{pipeline.redis.address}")
    assert "refused the connection" in wrong_kafka.stderr
    assert "refused the user or the password" in wrong_redis.stderr
    assert "percent-encoded" in unescaped.stderr
    assert "s3cret" not in worker.output + wrong_kafka.stderr + wrong_redis.stderr + unescaped.stderr


def test_tls_settings_reach_the_clients(pipeline):
    done = pipeline.run("worker", "-X", "security.protocol=SSL", "-X", "ssl.ca.location=no-such-file.pem")
    assert done.returncode == 1
    assert "ssl.ca.location" in done.stderr
