"""A broker as a managed service runs it: ACLs, a cap of 8 MiB, and tokens in place of passwords."""

import base64
import json
import os
import time
from contextlib import closing
from dataclasses import replace

import pytest
from confluent_kafka.admin import (
    AclBinding,
    AclOperation,
    AclPermissionType,
    ConfigResource,
    ResourcePatternType,
    ResourceType,
)

from dev import ROOT
from dev.articles import make_articles
from dev.kafka_server import Kafka
from dev.pipeline import encode
from dev.topics import partitions_of
from newsfold.kafka.outgoing import OutputRecord
from newsfold.kafka.send import send_records
from newsfold.kafka.transactions import Publisher
from newsfold.kafka.viewer import read_topics
from tests.faults.promise import by_id
from tests.worker.topics import create_topic

CAP = 8 << 20
USERS = ("worker", "send", "status")


@pytest.fixture(scope="module")
def managed(tmp_path_factory):
    module = "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule"
    config = {
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS;User:role",
        "auto.create.topics.enable": "false",
        "listener.name.sasl.sasl.enabled.mechanisms": "PLAIN,OAUTHBEARER",
        "listener.name.sasl.oauthbearer.sasl.jaas.config": f'{module} required unsecuredLoginStringClaim_sub="broker";',
    }
    with Kafka(tmp_path_factory.mktemp("kafka"), users=dict.fromkeys(USERS, "s3cret"), config=config) as kafka:
        yield kafka


def grant(pipeline, user, kind, name, operations, permission=AclPermissionType.ALLOW):
    pattern = ResourcePatternType.PREFIXED if name.endswith("*") else ResourcePatternType.LITERAL
    name = name.removesuffix("*").replace("NAME", pipeline.name)
    acls = [
        AclBinding(ResourceType[kind], name, pattern, f"User:{user}", "*", AclOperation[operation.upper()], permission)
        for operation in operations
    ]
    for answer in pipeline.admin.create_acls(acls).values():
        answer.result()


def grant_as_documented(pipeline):
    kinds = {"Topic": "TOPIC", "Group": "GROUP", "Transactional id": "TRANSACTIONAL_ID"}
    page = (ROOT / "docs/kafka.md").read_text(encoding="utf-8").partition("## ACLs")[2].partition("\n## ")[0]
    rows = [
        [cell.strip(" `") for cell in line.split("|")[1:-1]] for line in page.splitlines() if line.startswith("| `")
    ]
    for commands, kind, name, operations in rows:
        name = pipeline.topics.raw if name == "Each input" else name
        grant(pipeline, commands.partition("`")[0], kinds[kind], name, operations.split(", "))


def login(pipeline, user):
    options = json.dumps(pipeline.kafka.sasl_options(user))
    return {"NEWSFOLD_KAFKA": pipeline.kafka.sasl_address, "NEWSFOLD_KAFKA_OPTIONS": options}


def test_the_documented_acls_are_enough_also_for_the_topics_of_the_first_release(make_pipeline, managed):
    pipeline = make_pipeline(kafka=managed, partitions=None)
    topics = pipeline.topics
    for topic in (topics.raw, topics.unique, topics.duplicate, topics.related, topics.clusters, topics.dead_letter):
        create_topic(pipeline, topic, config={"max.message.bytes": "500000" if topic == topics.unique else str(CAP)})
    grant_as_documented(pipeline)
    light, heavy = make_articles(2)
    file = pipeline.directory / "articles.jsonl"
    file.write_bytes(b"\n".join(map(encode, [light, heavy | {"attachment": os.urandom(500_000).hex()}])))
    sent = pipeline.run("send", str(file), env=login(pipeline, "send"))
    assert sent.returncode == 0, sent.stderr

    # It cannot read that one topic is small, and learns so from the broker's refusal.
    worker = pipeline.start_worker("--partitions", "2", "--replicas", "1", env=login(pipeline, "worker"))
    assert list(by_id(pipeline)) == [light["id"]]
    assert [letter.headers["cause"] for letter in pipeline.read(topics.dead_letter)] == ["too_large"]
    assert f"{topics.unique} refused a message as too large" in worker.output

    assert len(partitions_of(pipeline.admin, [topics.withdrawn])) == 2
    [answer] = pipeline.admin.describe_configs([ConfigResource("topic", topics.withdrawn)]).values()
    assert int(answer.result()["max.message.bytes"].value) == CAP
    status = pipeline.run("status", "--json", env=login(pipeline, "status"))
    assert (json.loads(status.stdout)["lag"]["messages"], status.returncode) == (0, 0)
    assert pipeline.run("dead-letters", env=login(pipeline, "status")).returncode == 0


@pytest.mark.parametrize(
    ("user", "name", "operation", "said"),
    [
        ("worker", "NAME.stories", "Write", "write to the topic NAME.stories."),
        pytest.param("worker", "NAME.raw", "Read", "read the topic NAME.raw.", marks=pytest.mark.slow),
        pytest.param("worker", "NAME.withdrawn", "All", "create the topic NAME.withdrawn,", marks=pytest.mark.slow),
        ("send", "NAME.raw", "Write", "write to the topic NAME.raw."),
    ],
)
def test_a_refused_operation_is_named_with_its_topic(make_pipeline, managed, user, name, operation, said):
    pipeline = make_pipeline(kafka=managed, partitions=1)
    grant_as_documented(pipeline)
    grant(pipeline, user, "TOPIC", name, [operation], AclPermissionType.DENY)
    [article] = make_articles(1)
    pipeline.produce([article])
    file = pipeline.directory / "article.jsonl"
    file.write_bytes(encode(article))
    done = pipeline.run(user, *[str(file)] * (user == "send"), env=login(pipeline, user), timeout=40)
    assert done.returncode == 1
    assert said.replace("NAME", pipeline.name) in done.stderr.splitlines()[-1]


def test_a_shape_that_the_broker_refuses_names_the_settings(make_pipeline, managed):
    done = make_pipeline(kafka=managed, partitions=None).run("worker", "--replicas", "3")
    assert done.returncode == 1
    assert "--replicas" in done.stderr


def test_msk_iam_logs_in_with_the_signers_token(make_pipeline, managed, monkeypatch):
    """The signer is a stand-in, whose unsigned token this broker takes. Nothing calls AWS."""
    pipeline = make_pipeline(kafka=managed, partitions=1)
    plain = {"security.protocol": "SASL_PLAINTEXT"}
    settings = replace(pipeline.settings, kafka=managed.sasl_address, msk_iam_region="eu-west-1", kafka_options=plain)
    regions = []

    def sign(region, _provider):
        regions.append(region)
        parts = [{"alg": "none"}, {"sub": "role", "iat": time.time() - 1, "exp": time.time() + 900}]
        token = "".join(
            base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") + "." for part in parts
        )
        return token, (time.time() + 900) * 1000

    monkeypatch.setattr(
        "aws_msk_iam_sasl_signer.MSKAuthTokenProvider.generate_auth_token_from_credentials_provider", sign
    )
    assert send_records(settings, make_articles(1)) == 1
    with closing(Publisher(settings, pipeline.name)) as publisher, publisher.transaction():
        publisher.send([OutputRecord(pipeline.topics.raw, None, b"{}", [])])
    assert len(list(read_topics(settings, [pipeline.topics.raw]))) == 2
    assert set(regions) == {"eu-west-1"}
