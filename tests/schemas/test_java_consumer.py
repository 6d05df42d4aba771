import json
import re
import subprocess

from confluent_kafka import Producer

from dev import ROOT
from dev.articles import make_articles
from dev.kafka_server import java


def abort_a_batch(pipeline, records):
    """What a worker leaves in the topic when it fails inside its transaction."""
    producer = Producer(pipeline.client_config | {"transactional.id": f"{pipeline.name}.failing"})
    producer.init_transactions()
    producer.begin_transaction()
    for record in records:
        producer.produce(record.topic, record.value, record.key)
    producer.flush()
    producer.abort_transaction()


def console_consumer(pipeline, properties, count):
    """The ids of the first articles that it reads."""
    file = pipeline.directory / "consumer.properties"
    file.write_text(properties)
    command = java(
        "org.apache.kafka.tools.consumer.ConsoleConsumer",
        *("--bootstrap-server", pipeline.kafka.address, "--topic", pipeline.topics.unique),
        *("--consumer.config", str(file), "--max-messages", str(count), "--timeout-ms", "60000"),
    )
    done = subprocess.run(command, capture_output=True, check=True, timeout=120)
    return [json.loads(line)["id"] for line in done.stdout.splitlines()]


def test_set_as_the_docs_say_it_sees_each_article_once(make_pipeline):
    pipeline = make_pipeline(partitions=1)
    articles = list(make_articles(20))
    pipeline.start_worker()
    pipeline.produce(articles[:10])
    pipeline.wait_until_done()
    abort_a_batch(pipeline, pipeline.read(pipeline.topics.unique))
    pipeline.produce(articles[10:])
    pipeline.wait_until_done()

    page = (ROOT / "docs/events.md").read_text(encoding="utf-8")
    documented = re.search(r"```properties\n(.*?)```", page, re.DOTALL)[1]
    ids = [article["id"] for article in articles]
    assert console_consumer(pipeline, documented, 20) == ids
    assert console_consumer(pipeline, "auto.offset.reset=earliest", 20) == ids[:10] * 2
