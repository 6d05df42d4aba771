"""What operators do to topics and groups."""

from confluent_kafka.admin import NewTopic

from dev.topics import partitions_of
from dev.waiting import wait_until


def create_topic(pipeline, name, partitions=1, config=None):
    pipeline.admin.create_topics([NewTopic(name, partitions, config=config or {})])[name].result()
    wait_until(lambda: partitions_of(pipeline.admin, [name]), "the topic")
    return name


def delete_topic(pipeline, name):
    pipeline.admin.delete_topics([name])[name].result()


def forget_offsets(pipeline, group):
    """As Kafka does once the group has been empty for `offsets.retention.minutes`."""
    wait_until(lambda: not pipeline.members(), "the group to be empty")
    pipeline.admin.delete_consumer_groups([group])[group].result()


def wait_for_events(pipeline, count):
    wait_until(lambda: len(pipeline.events()) >= count, f"{count} verdicts")
    return pipeline.events()
